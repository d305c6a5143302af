// Comparisons, IN, BETWEEN, logic, GREATEST, LEAST and RANGE_BUCKET.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "sql/functions/checks.h"
#include "sql/functions/coercion.h"
#include "sql/functions/declare.h"

namespace nq::sql::comparison_family {
namespace {

using Arguments = std::vector<Argument>;

const Kernel kFloatLess("float_less", {kFloat64, kFloat64}, kBool,
                        EachRow([](double a, double b) { return a < b; }));
const Kernel kFloatLessOrEqual("float_less_or_equal", {kFloat64, kFloat64}, kBool,
                               EachRow([](double a, double b) { return a <= b; }));

bool IsKnownNumber(const Argument& argument) {
  return argument.value && !argument.value->is_null() && !std::isnan(argument.value->float64());
}

// The engine has NaN above every number, so only a NaN on the greater side misleads it.
std::string Less(const Argument& a, const Argument& b, bool or_equal) {
  const char* symbol = or_equal ? "<=" : "<";
  if (!a.type.is(kFloat64)) {
    const Arguments pair = ShareCollation({a, b});
    return fmt::format("({} {} {})", Sortable(pair[0]), symbol, Sortable(pair[1]));
  }
  const std::string native = fmt::format("{} {} {}", a.sql, symbol, b.sql);
  if (IsKnownNumber(b)) return '(' + native + ')';
  if (!IsCheap(a) || !IsCheap(b)) return (or_equal ? kFloatLessOrEqual : kFloatLess)({a.sql, b.sql});
  // This form lets the engine skip blocks of a table, and join on the inequality.
  return fmt::format("({} AND (NOT isnan({}) OR {} IS NULL))", native, b.sql, a.sql);
}

bool HasNativeOrder(const Argument& value) { return Sortable(value) == value.sql; }

std::string Between(const Call& call) {
  const Arguments arguments = ShareCollation(call.arguments);
  if (HasNativeOrder(arguments[0]) ||
      (call.type(0).is(kFloat64) && IsKnownNumber(arguments[1]) && IsKnownNumber(arguments[2]))) {
    return Substitute("($1 BETWEEN $2 AND $3)", SqlOf(arguments));
  }
  return Let(arguments, [](const Arguments& x) {
    return fmt::format("({} AND {})", Less(x[1], x[0], true), Less(x[0], x[2], true));
  });
}

std::string In(Arguments arguments) {
  arguments = ShareCollation(std::move(arguments));
  const Type& type = arguments[0].type;
  // The engine may rewrite IN as several comparisons, each with its own copy of the value.
  if (type.is(kStruct) || arguments[0].is_volatile ||
      (type.is(kFloat64) && !std::all_of(arguments.begin() + 1, arguments.end(), IsKnownNumber))) {
    return Let(arguments, [](const Arguments& bound) {
      std::vector<std::string> terms;
      for (size_t i = 1; i < bound.size(); ++i) terms.push_back(Equal(bound[0], bound[i]));
      return '(' + Join(terms, " OR ") + ')';
    });
  }
  std::vector<std::string> items;
  for (size_t i = 1; i < arguments.size(); ++i) items.push_back(GroupingKey(arguments[i]));
  return fmt::format("({} IN ({}))", GroupingKey(arguments[0]), Join(items, ", "));
}

std::string InArray(const Call& call) {
  const Argument& array = call.arguments[1];
  if (array.value && !array.value->is_null() && !array.value->items().empty()) {
    Arguments list = {call.arguments[0]};
    list[0].type = MergeCollation(list[0].type, array.type.element());
    for (const Value& item : array.value->items()) list.push_back(Argument::Constant(item));
    return In(std::move(list));
  }
  if (HasNativeEquality(call.type(0)) && HasNativeEquality(array.type.element())) {
    return Let(call.arguments, [](const Arguments& bound) {
      return Substitute(
          "(CASE WHEN coalesce(len($2), 0) = 0 THEN false WHEN list_contains($2, $1) THEN true "
          "WHEN $1 IS NOT NULL AND list_count($2) = len($2) THEN false END)",
          SqlOf(bound));
    });
  }
  return Bind(call.arguments, [](const Arguments& bound) {
    return AnyIsTrue(Transform(bound[1], [&](const Argument& element) { return Equal(bound[0], element); }));
  });
}

void CheckInArray(std::span<const Operand> operands, Position position) {
  const bool untyped = operands[0].form == Operand::Form::kUntypedNull && operands[1].type.is(kArray);
  NeedsEquality("IN UNNEST")({{untyped ? Operand::Of(operands[1].type.element()) : operands[0]}}, position);
}

// NULL if any argument is, and otherwise NaN if any is.
std::string Extreme(const Call& call, std::string_view native) {
  return Let(ShareCollation(call.arguments), [&](const Arguments& bound) {
    std::string pick = Apply(native, SqlOf(bound));
    if (call.result.is(kFloat64)) {
      pick = Substitute("CASE WHEN isnan($1) THEN $1 ELSE $2 END", {Apply("greatest", SqlOf(bound)), pick});
    } else if (!HasNativeOrder(bound[0])) {
      std::vector<std::string> keyed;
      for (const Argument& argument : bound) keyed.push_back(StructSql({Sortable(argument), argument.sql}));
      pick = '(' + Apply(native, keyed) + ").f2";
    }
    return fmt::format("(CASE WHEN {} IS NOT NULL THEN {} END)", Join(SqlOf(bound), " IS NOT NULL AND "),
                       pick);
  });
}

std::string RangeBucket(const Call& call) {
  return Bind(call.arguments, [&](const Arguments& bound) {
    const Argument point{bound[0].sql, MergeCollation(bound[0].type, bound[1].type.element())};
    const Argument array{bound[1].sql, Type::Array(point.type)};
    const auto raise = [](const char* message) {
      return Raise(Argument::Constant(Value::String(message)).sql, kInt64);
    };
    std::string sql = fmt::format("(CASE WHEN {} IS NULL OR {} IS NULL THEN NULL", point.sql, array.sql);
    if (point.type.is(kFloat64)) {
      sql += fmt::format(" WHEN isnan({}) THEN NULL WHEN isnan(list_max({})) THEN {}", point.sql, array.sql,
                         raise("Elements in input array to RANGE_BUCKET cannot be NaN."));
    }
    const std::string keys = Transform(array, Sortable);
    const std::string key = FreshVariable();
    return sql + fmt::format(
                     " WHEN list_count({0}) < len({0}) THEN {1} WHEN {2} <> list_sort({2}) THEN {3} "
                     "ELSE len(list_filter({2}, lambda {4}: {4} <= {5})) END)",
                     array.sql, raise("Elements in input array to RANGE_BUCKET cannot be NULL."), keys,
                     raise("Elements in input array to RANGE_BUCKET must be in ascending order."), key,
                     Sortable(point));
  });
}

Declaration Operator(std::string_view name, const std::string& symbol) {
  return Scalar(name, Fails::kNever).Displayed("operator " + symbol);
}

void DeclareInequality(std::string_view name, const char* symbol, const char* words) {
  const bool swapped = symbol[0] == '>';
  const bool or_equal = symbol[1] == '=';
  Operator(name, symbol).Takes({kT, kT}, kBool).Checks(NeedsOrdering(words)).Lowers([=](const Call& call) {
    return Less(call.arguments[swapped ? 1 : 0], call.arguments[swapped ? 0 : 1], or_equal);
  });
}

void DeclareComparisons() {
  Operator(op::kEqual, "=")
      .Takes({kT, kT}, kBool)
      .Checks(NeedsEquality("Equality"))
      .Lowers([](const Call& call) { return Equal(call.arguments[0], call.arguments[1]); });
  Operator(op::kNotEqual, "!=")
      .Takes({kT, kT}, kBool)
      .Checks(NeedsEquality("Inequality"))
      .Lowers([](const Call& call) { return "(NOT " + Equal(call.arguments[0], call.arguments[1]) + ')'; });
  DeclareInequality(op::kLess, "<", "Less than");
  DeclareInequality(op::kLessOrEqual, "<=", "Less than");
  DeclareInequality(op::kGreater, ">", "Greater than");
  DeclareInequality(op::kGreaterOrEqual, ">=", "Greater than");
  Operator(op::kIsDistinctFrom, "IS DISTINCT FROM")
      .Takes({kT, kT}, kBool)
      .Checks(NeedsGrouping("IS DISTINCT FROM"))
      .Lowers([](const Call& call) {
        const Arguments pair = ShareCollation(call.arguments);
        return fmt::format("({} IS DISTINCT FROM {})", GroupingKey(pair[0]), GroupingKey(pair[1]));
      });
  Operator(op::kBetween, "BETWEEN")
      .Takes({kT, kT, kT}, kBool)
      .Checks(NeedsOrdering("BETWEEN"))
      .Lowers(Between);
  Operator(op::kIn, "IN")
      .Takes({kT, kT, Repeated(kT)}, kBool)
      .Checks(NeedsEquality("IN"))
      .Lowers([](const Call& call) { return In(call.arguments); });
  Operator(op::kInArray, "IN UNNEST").Takes({kT, kArrayOfT}, kBool).Checks(CheckInArray).Lowers(InArray);
}

void DeclareLogic() {
  for (const auto& [name, word] : {std::pair(op::kAnd, "AND"), {op::kOr, "OR"}}) {
    Operator(name, word).Takes({kBool, kBool, Repeated(kBool)}, kBool).Lowers([word](const Call& call) {
      return '(' + Join(SqlOf(call.arguments), fmt::format(" {} ", word)) + ')';
    });
  }
  Operator(op::kNot, "NOT").Takes({kBool}, kBool).Native("NOT $1");
  Operator(op::kIsNull, "IS NULL").Takes({kAny}, kBool).Native("$1 IS NULL");
  Operator(op::kIsUnknown, "IS UNKNOWN").Takes({kBool}, kBool).Native("$1 IS NULL");
  Operator(op::kIsTrue, "IS TRUE").Takes({kBool}, kBool).Native("$1 IS TRUE");
  Operator(op::kIsFalse, "IS FALSE").Takes({kBool}, kBool).Native("$1 IS FALSE");
}

void Declare() {
  DeclareComparisons();
  DeclareLogic();
  for (const char* name : {"GREATEST", "LEAST"}) {
    Scalar(name, Fails::kNever)
        .Takes({kT, Repeated(kT)}, kT)
        .Checks(NeedsOrdering(name))
        .LowersSafely([name](const Call& call) { return Extreme(call, name); });
  }
  Scalar("RANGE_BUCKET")
      .Takes({kT, kArrayOfT}, kInt64)
      .Checks([](std::span<const Operand> operands, Position position) {
        const Type& array = operands[1].type;
        NeedsOrdering("RANGE_BUCKET")({{array.is(kArray) ? Operand::Of(array.element()) : operands[0]}},
                                      position);
      })
      .Lowers(RangeBucket);
}

const Family family("mathematical", Declare);

}  // namespace
}  // namespace nq::sql::comparison_family
