#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/functions/expressions.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/functions/row_kernel.h"

// How a file in families/ declares its functions, in a namespace of its own such as nq::sql::bits_family:
//
//   void Declare() {
//     Scalar("STARTS_WITH").Takes({kString, kString}, kBool).Native("starts_with($1, $2)")
//         .Takes({kBytes, kBytes}, kBool).Runs([](std::string_view a, std::string_view b) { ... });
//   }
//   const Family family("string", Declare);
//
// Families run in no fixed order, and several may add signatures to one function. Resolution picks the
// signature with the cheapest coercions, and the first declared among equals.
namespace nq::sql {

using enum TypeKind;
inline constexpr auto kT = Parameter::Shape::kT;
inline constexpr auto kU = Parameter::Shape::kU;
inline constexpr auto kArrayOfT = Parameter::Shape::kArrayOfT;
inline constexpr auto kRangeOfT = Parameter::Shape::kRangeOfT;
inline constexpr auto kAny = Parameter::Shape::kAny;
inline constexpr auto kAnyArray = Parameter::Shape::kAnyArray;

Parameter Optional(Parameter parameter);
Parameter Optional(Parameter parameter, Value default_value);
// Zero or more times. Repeated parameters are adjacent, and repeat as a group.
Parameter Repeated(Parameter parameter);
// Arrives as a constant STRING; refuse the wrong ones in Checks.
Parameter Keyword(std::string label = "DATE_TIME_PART");
// The INT64 of `INTERVAL n PART`. A Keyword follows it.
Parameter IntervalCount();
// An optional STRING that defaults to the query's time zone.
Parameter OptionalTimeZone();

// A kernel for lowerings to call. Make it while declaring, and capture it by value.
class Kernel {
 public:
  // A parameter that is nothing takes any type: pass Type::Serialize() beside it. If `variadic`, the last
  // parameter repeats zero or more times. `body` is EachRow(...) or a loop of one's own.
  Kernel(std::string_view name, std::vector<std::optional<Type>> parameters, Type result, KernelBody body,
         bool variadic = false, bool is_volatile = false);
  // The SQL that calls it. If `safe`, a row that fails is NULL.
  std::string operator()(const std::vector<std::string>& arguments, bool safe = false) const;

 private:
  std::string name_;
};

// Adds to one function. Native, Lowers, Runs and RunsVectors serve every signature since the last of them;
// Returns, Checks, When and Hidden serve the latest signature only.
class Declaration {
 public:
  explicit Declaration(Function& function, Fails fails = Fails::kOnData)
      : function_(function), fails_(fails), unlowered_(function.signatures.size()) {}

  Declaration& With(unsigned traits);
  // For an operator, in place of "function NAME": "operator +".
  Declaration& Displayed(std::string display);
  Declaration& Takes(std::vector<Parameter> parameters, Parameter result);
  Declaration& Returns(decltype(Signature::compute_result) compute);
  Declaration& Checks(decltype(Signature::check) check);
  Declaration& When(decltype(Signature::applies) applies);
  Declaration& Hidden();
  // In place of a lowering, for a function whose type depends on the values of its arguments. See
  // analyzer/expanded_call.cc. Its result is kAny unless it is always the same.
  Declaration& Expands();

  // The engine's SQL, as for Substitute. An argument that it repeats is evaluated once. For an aggregate or
  // analytic function, just the name of the engine's.
  Declaration& Native(std::string pattern);
  // Under SAFE. the arguments are bound first, and a scalar's result is put in TRY.
  Declaration& Lowers(Lowering lower);
  // For a lowering that honours Call::safe itself, or cannot fail.
  Declaration& LowersSafely(Lowering lower);
  // A kernel with the signature's own types, which are fixed, keywords or kAny (the result fixed). It gets
  // every parameter: one that was left out and has no default is NULL.
  template <typename F>
  Declaration& Runs(F row_function) {
    return RunsVectors(EachRow(std::move(row_function)));
  }
  // The same for a loop of one's own. The last parameter may be Repeated.
  Declaration& RunsVectors(const KernelBody& body);
  // Another name for all that is declared so far.
  Declaration& Alias(std::string_view name);

 private:
  Function& function_;
  Fails fails_;
  size_t unlowered_;
};

// `fails` holds for the signatures that this declaration adds.
Declaration Scalar(std::string_view name, Fails fails = Fails::kOnData);
Declaration Aggregate(std::string_view name);
Declaration Analytic(std::string_view name);
// A function of BigQuery's that fails by name. `reason` completes "It ...": "needs Cloud KMS".
void Refuse(std::string_view name, std::string reason);
// Returns the name to call it by, through Call::Aggregate. Simpler, where memory allows, is a scalar kernel
// over Call::Collect.
std::string AddAggregateKernel(engine::AggregateKernel kernel);

// Runs `declare` before the registry is first read. `name` groups the functions in the docs.
struct Family {
  Family(std::string_view name, void (*declare)());
};

}  // namespace nq::sql
