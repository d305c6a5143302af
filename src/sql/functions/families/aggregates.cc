// The aggregates that count, pick or collect. Sums are in sums.cc.
#include <fmt/format.h>

#include "sql/functions/checks.h"
#include "sql/functions/coercion.h"
#include "sql/functions/declare.h"

namespace nq::sql::aggregates_family {
namespace {

Call WithoutDistinct(const Call& call) {
  Call plain = call;
  plain.modifiers.distinct = false;
  return plain;
}

// A NaN among the values is both their least and their greatest.
std::string Extreme(const Call& original, const std::string& native) {
  const Call call = WithoutDistinct(original);
  const std::string key = Sortable(call.arguments[0]);
  if (call.result.is(kFloat64) && native == "min") {
    return Substitute("(CASE WHEN isnan($1) THEN $1 ELSE $2 END)",
                      {call.Aggregate("max", {call.sql(0)}), call.Aggregate("min", {call.sql(0)})});
  }
  if (call.result.is(kFloat64) || key == call.sql(0)) return call.Aggregate(native, {call.sql(0)});
  return call.Aggregate("arg_" + native, {call.sql(0), key});
}

// Every row gets a copy of its frame, and the engine makes those of a batch in one step that it neither
// bounds nor stops.
Call WithBoundedFrame(Call call) {
  // Limit: values in a window's frame, for `ARRAY_AGG`, `ARRAY_CONCAT_AGG` and `STRING_AGG`
  constexpr int64_t kFramedValues = 10'000;
  if (!call.modifiers.over) return call;
  const Argument count{call.modifiers.over->precompute(call.Aggregate("count", {call.sql(0)})), kInt64};
  const std::string counted =
      RequireWithin(count, 0, kFramedValues, "The number of values that a window collects");
  call.modifiers.filter += (call.modifiers.filter.empty() ? "" : " AND ") + counted + " >= 0";
  return call;
}

std::string StringAgg(const Call& given) {
  const Call call = WithBoundedFrame(given);
  const Argument& input = call.arguments[0];
  const Argument& separator = call.arguments[1];
  if (separator.value && separator.value->is_null()) throw QueryError("Illegal NULL separator in STRING_AGG");
  if (input.type.is(kString) && separator.value && !call.modifiers.limit && !HasCollation(input.type)) {
    return call.Aggregate("string_agg", {input.sql, separator.sql});
  }
  const Argument list{call.Collect(input), Type::Array(input.type)};
  return CallFunction("ARRAY_TO_STRING", {list, separator}, call.context).sql;
}

void CheckSeparator(std::span<const Operand> operands, Position /*position*/) {
  const Operand& separator = operands[1];
  if (separator.form == Operand::Form::kUntypedNull) {
    throw QueryError("Argument 2 to STRING_AGG must be non-NULL", separator.position)
        .With(Error::Code::kNullArgument);
  }
}

void DeclareCounts() {
  Aggregate(op::kCountStar)
      .Displayed("aggregate function COUNT(*)")
      .Takes({}, kInt64)
      .Lowers([](const Call& call) { return call.Aggregate("count", {"*"}); });
  Aggregate("COUNT").With(kDistinct).Takes({kAny}, kInt64).Lowers([](const Call& call) {
    return call.Aggregate("count", {call.modifiers.distinct ? GroupingKey(call.arguments[0]) : call.sql(0)});
  });
  Aggregate("COUNTIF").With(kDistinct).Takes({kBool}, kInt64).Lowers([](const Call& call) {
    return call.Aggregate("count", {fmt::format("CASE WHEN {} THEN true END", call.sql(0))});
  });
}

void DeclarePicks() {
  Aggregate("ANY_VALUE").With(kDistinct).Takes({kT}, kT).Lowers([](const Call& call) {
    return WithoutDistinct(call).Pick("any_value", call.arguments[0]);
  });
  for (const auto& [name, native] : {std::pair<std::string, std::string>("MIN", "min"), {"MAX", "max"}}) {
    Aggregate(name)
        .With(kDistinct)
        .Takes({kT}, kT)
        .Checks(NeedsOrdering(name))
        .Lowers([native](const Call& call) { return Extreme(call, native); });
    Aggregate(name + "_BY")
        .Takes({kT, kU}, kT)
        .Checks(NeedsOrdering(name + "_BY", 1))
        .Lowers([native](const Call& call) {
          return call.Pick("arg_" + native + "_null", call.arguments[0], {Sortable(call.arguments[1])});
        });
  }
}

void DeclareCollections() {
  Aggregate("ARRAY_AGG")
      .With(kDistinct | kNullHandling | kOrderBy | kLimit)
      .Takes({kT}, kArrayOfT)
      .Checks([](std::span<const Operand> operands, Position position) {
        if (!operands[0].type.is(kArray)) return;
        throw QueryError(fmt::format("The argument to ARRAY_AGG must not be an array type but was {}",
                                     operands[0].type.ToString()),
                         position);
      })
      .Lowers([](const Call& call) { return WithBoundedFrame(call).Collect(call.arguments[0], true); });
  Aggregate("ARRAY_CONCAT_AGG")
      .With(kOrderBy | kLimit | kNoOver)
      .Takes({kArrayOfT}, kArrayOfT)
      .Lowers([](const Call& call) {
        return Apply("flatten", {WithBoundedFrame(call).Collect(call.arguments[0])});
      });
  for (const TypeKind kind : {kString, kBytes}) {
    Aggregate("STRING_AGG")
        .With(kDistinct | kOrderBy | kLimit | kKeepsCollation)
        .Takes({kind, Optional(Parameter(kind).Constant(), Value(kind, std::string(",")))}, kind)
        .Checks(CheckSeparator)
        .Lowers(StringAgg);
  }
}

void Declare() {
  DeclareCounts();
  DeclarePicks();
  DeclareCollections();
  for (const char* name : {"BIT_AND", "BIT_OR", "BIT_XOR"})
    Aggregate(name).With(kDistinct).Takes({kInt64}, kInt64).Native(name);
  Aggregate("LOGICAL_AND").With(kDistinct).Takes({kBool}, kBool).Native("bool_and");
  Aggregate("LOGICAL_OR").With(kDistinct).Takes({kBool}, kBool).Native("bool_or");
}

const Family family("aggregate", Declare);

}  // namespace
}  // namespace nq::sql::aggregates_family
