#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/kernel.h"
#include "sql/functions/call.h"
#include "sql/functions/operand.h"

// The built-in functions, as data. Families fill the registry before main(); it is read-only afterwards.
namespace nq::sql {

// One parameter of a signature, or its result.
struct Parameter {
  enum class Shape {
    kFixed,
    kT,  // T and U are each the supertype of their arguments
    kU,
    kArrayOfT,
    kRangeOfT,
    kAny,  // takes every argument as it is
    kAnyArray,
    kKeyword,
  };
  enum class Count { kRequired, kOptional, kRepeated };

  Parameter(TypeKind kind) : type(kind) {}
  Parameter(Type fixed) : type(std::move(fixed)) {}
  Parameter(Shape templated) : shape(templated) {}

  Parameter Named(std::string argument_name) const;      // given by position or by name
  Parameter NamedOnly(std::string argument_name) const;  // given by name
  Parameter Constant() const;                            // the same for every row
  Parameter Exact() const;                               // takes no other type by coercion, but takes NULL

  Shape shape = Shape::kFixed;
  Type type;
  Count count = Count::kRequired;
  std::string name;
  bool named_only = false;
  bool constant = false;
  bool exact = false;
  bool interval_count = false;  // the n of `INTERVAL n PART`, whose PART is the next parameter
  bool defaults_to_time_zone = false;
  std::optional<Value> default_value;
  std::string label;  // what messages call it, if not by its type
};

// When a call can fail. Lowering keeps a call that can behind the tests that precede it, at some cost in
// speed.
enum class Fails {
  kOnData,      // for all that is known: the default
  kByDivisor,   // as kPastRange if its second argument is a literal other than zero
  kPastRange,   // only if its result is past the range of its type, given constant text for a zone or a part
  kBySettings,  // only for what the arguments after the first say, such as a pattern or a zone
  kNever,
};

struct Function;
using Lowering = std::function<std::string(const Call&)>;

struct Signature {
  const Function* function = nullptr;
  std::vector<Parameter> parameters;
  Parameter result = TypeKind::kInt64;
  // Replaces `result`. Takes the types that the arguments are coerced to.
  std::function<Type(std::span<const Type>)> compute_result;
  // Runs once the signature is chosen, on the arguments in the order of its parameters. Throws QueryError.
  std::function<void(std::span<const Operand>, Position)> check;
  // Passes the signature over unless it holds for the arguments as written.
  std::function<bool(std::span<const Operand>)> applies;
  Lowering lower;
  Fails fails = Fails::kOnData;
  bool is_kernel = false;     // `lower` gives one call of a kernel, whose type the engine never loses
  bool is_expanded = false;   // the analyzer puts another expression in the call's place
  bool hidden = false;        // left out of messages
  bool handles_safe = false;  // `lower` honours Call::safe, and needs no TRY around it
};

enum class FunctionKind { kScalar, kAggregate, kAnalytic };

// What a function allows or does, as bits.
enum Trait : unsigned {
  kDistinct = 1U << 0,
  kNullHandling = 1U << 1,  // IGNORE NULLS, RESPECT NULLS
  kOrderBy = 1U << 2,
  kLimit = 1U << 3,
  kNoOver = 1U << 4,  // an aggregate that is no window function
  kNeedsWindowOrder = 1U << 5,
  kNoWindowOrder = 1U << 6,
  kNoWindowFrame = 1U << 7,
  kVolatile = 1U << 8,  // differs between calls: RAND
  kStable = 1U << 9,    // differs between queries: CURRENT_DATE, SESSION_USER
  kNoSafe = 1U << 10,   // refuses SAFE.
  kLazy = 1U << 11,     // evaluates only some of its arguments: IF
  // A STRING in the result is case-insensitive if one in the arguments is. T and U always keep theirs.
  kKeepsCollation = 1U << 12,
  kNoParentheses = 1U << 13,  // may be called by its bare name: CURRENT_DATE
};

struct Function {
  bool has(Trait trait) const { return (traits & trait) != 0; }
  // Whether the argument, counted as Resolve counts them, is a keyword rather than an expression.
  bool TakesKeywordAt(size_t index) const;
  // Whether `INTERVAL n PART` here is two arguments: n, and the keyword PART.
  bool SplitsIntervalAt(size_t index) const;

  std::string name;     // in capitals, as "NET.HOST"; operators as in operator_names.h
  std::string display;  // in messages: "function SUBSTR", "operator +"
  std::string family;
  FunctionKind kind = FunctionKind::kScalar;
  unsigned traits = 0;
  std::string refusal;  // why it is not supported, if so; Resolve throws then
  std::deque<Signature> signatures;
};

// By name in any case, without "SAFE."; null if there is none.
const Function* FindFunction(std::string_view name);
// By name.
std::vector<const Function*> AllFunctions();
// What the engine must know before it runs any SQL from this layer.
engine::Kernels AllKernels();

// The signature that a call means.
struct Resolution {
  struct Binding {
    std::optional<size_t> operand;  // nothing if the argument was left out, and is `default_value`
    Type type;                      // to coerce the operand to
    Value default_value;
  };

  const Signature* signature = nullptr;
  // In the order of the parameters. Optional ones that have no default are NULL, or missing if last.
  std::vector<Binding> arguments;
  Type result;
};

// Named operands follow the others. Throws BigQuery's "No matching signature ..." and the like.
Resolution Resolve(const Function& function, std::span<const Operand> operands, Position position,
                   const Context& context);

// The call in the engine's SQL. That of an aggregate or analytic function is an expression around one or
// more of the engine's, each with the OVER clause if there is one.
std::string LowerCall(const Signature& signature, const Call& call);
// Resolves and lowers a call of a scalar built-in that the arguments are known to suit.
Argument CallFunction(std::string_view name, const std::vector<Argument>& arguments, const Context& context);

}  // namespace nq::sql
