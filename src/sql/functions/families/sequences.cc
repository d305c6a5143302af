// The GENERATE_ functions.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"
#include "sql/functions/time/arguments.h"
#include "types/text_form.h"

namespace nq::sql::sequences_family {
namespace {

void CheckLength(UInt128 count) {
  if (count <= limits::kGeneratedArrayElements) return;
  throw QueryError(
      fmt::format("Cannot generate arrays with more than {} elements.", limits::kGeneratedArrayElements));
}

// `next` gives nothing once it leaves the type's range.
template <typename T, typename Next>
std::vector<T> Walk(const T& start, const T& end, int direction, Next next) {
  if (direction == 0) throw QueryError("Sequence step cannot be 0.");
  std::vector<T> elements;
  for (std::optional<T> at = start; at && (direction > 0 ? *at <= end : *at >= end); at = next(*at)) {
    ThreadContext::CheckCancelled();
    CheckLength(elements.size() + 1);
    elements.push_back(*at);
  }
  return elements;
}

template <typename Step>
std::vector<int64_t> Integers(int64_t start, int64_t end, Step step) {
  if (step == 0) throw QueryError("Sequence step cannot be 0.");
  if (step > 0 ? start > end : start < end) return {};
  const Int128 count = (Int128{end} - start) / step + 1;
  ThreadContext::CheckCancelled();
  CheckLength(count);
  std::vector<int64_t> elements(static_cast<size_t>(count));
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = static_cast<int64_t>(start + Int128{step} * i);
  return elements;
}

std::vector<double> Floats(double start, double end, double step) {
  if (std::isnan(start) || std::isnan(end)) throw QueryError("Sequence start and end cannot be NaN.");
  if (!std::isfinite(step))
    throw QueryError(std::isnan(step) ? "Sequence step cannot be NaN." : "Sequence step cannot be +/-inf.");
  return Walk(start, end, SignOf(step),
              [&](double at) { return at == end ? std::nullopt : std::optional(at + step); });
}

template <typename D>
std::vector<D> Decimals(const D& start, const D& end, const D& step) {
  return Walk(start, end, SignOf(step), [&](const D& at) { return Add(at, step); });
}

std::vector<int32_t> Dates(int32_t start, int32_t end, int64_t count, std::string_view keyword) {
  const Part part = DatePart::Named(keyword).part;
  return Walk(start, end, SignOf(count), [&](int32_t at) -> std::optional<int32_t> {
    const std::optional<int64_t> next = AddParts(at * kMicrosPerDay, count, part);
    if (!next) return std::nullopt;
    return *next / kMicrosPerDay;
  });
}

std::vector<int64_t> Timestamps(int64_t start, int64_t end, int64_t count, std::string_view keyword) {
  return Integers(start, end, Int128{count} * PartMicros(DatePart::Named(keyword).part));
}

void CheckRangeStep(TypeKind kind, Interval step) {
  const char* fault = nullptr;
  if (step.months < 0 || step.days < 0 || step.micros < 0) {
    fault = "cannot be negative";
  } else if (step == Interval()) {
    fault = "cannot be 0";
  } else if (step.months != 0 && (step.days != 0 || step.micros != 0)) {
    fault = "should either have the Y-M part or the D (H:M:S[.F]) part";
  } else if (kind == kDate && step.micros != 0) {
    fault = "with non-zero (H:M:S[.F]) part is not allowed for RANGE<DATE>";
  } else if (kind == kTimestamp && step.months != 0) {
    fault = "with non-zero Y-M part is not allowed for RANGE<TIMESTAMP>";
  }
  if (fault != nullptr) throw QueryError(fmt::format("step {}", fault));
}

// The ends of the pieces of a range. Each is the start of the next piece too.
template <TypeKind kKind, typename T>
std::vector<T> Boundaries(std::optional<T> start, std::optional<T> end, Interval step, bool partial) {
  constexpr int64_t kUnit = kKind == kDate ? kMicrosPerDay : 1;
  CheckRangeStep(kKind, step);
  if (!start || !end) throw QueryError("input RANGE cannot have UNBOUNDED endpoints");
  std::vector<T> ends = Walk(*start, *end, 1, [&](T at) -> std::optional<T> {
    const auto next = step.months != 0 ? AddParts(at * kUnit, step.months, Part::kMonth)
                                       : AddParts(at * kUnit, Int128{step.days} * kMicrosPerDay + step.micros,
                                                  Part::kMicrosecond);
    if (!next) return std::nullopt;
    return *next / kUnit;
  });
  if (partial && ends.back() != *end) ends.push_back(*end);
  return ends;
}

template <TypeKind kKind, typename T>
void DeclareRangeArray() {
  const Type range = Type::Range(kKind);
  const Kernel kernel("range_boundaries", {kKind, kKind, kInterval, kBool}, Type::Array(kKind),
                      EachRow(Boundaries<kKind, T>));
  Scalar("GENERATE_RANGE_ARRAY")
      .Takes({range, kInterval,
              Optional(Parameter(kBool).Named("include_last_partial_range"), Value::Bool(true))},
             Type::Array(range))
      .LowersSafely([kernel](const Call& call) {
        return Let(call.arguments, [&](const std::vector<Argument>& x) {
          const Argument ends{
              fmt::format(
                  "(CASE WHEN {} IS NOT NULL THEN {} END)", x[0].sql,
                  kernel({FieldOf(x[0], 0).sql, FieldOf(x[0], 1).sql, x[1].sql, x[2].sql}, call.safe)),
              Type::Array(kKind)};
          return Bind({ends}, [](const std::vector<Argument>& list) {
            const Argument positions{fmt::format("range(1, len({}))", list[0].sql), Type::Array(kInt64)};
            return Transform(positions, [&](const Argument& i) {
              return StructSql({Apply("list_extract", {list[0].sql, i.sql}),
                                Apply("list_extract", {list[0].sql, i.sql + " + 1"})});
            });
          });
        });
      });
}

// The engine turns a constant into one boxed value for each element, which is slow, large and deaf to
// cancelling. So a long sequence between literals gets a volatile kernel, whose rows share one array.
Lowering IntegersOrTimestamps(TypeKind kind, const KernelBody& body,
                              std::vector<std::optional<Type>> parameters) {
  const Kernel each("sequence", parameters, Type::Array(kind), body);
  const auto once = [body](Rows& run) {
    const size_t first = run.row;
    Rows head{run.arguments, run.result, first, first + 1, run.fail};
    body(head);
    const auto entry = static_cast<const engine::ListEntry*>(run.result.data())[first];
    for (; run.row < run.rows; ++run.row) run.result.Set(run.row, entry);
  };
  const Kernel shared("sequence", std::move(parameters), Type::Array(kind), once, /*variadic=*/false,
                      /*is_volatile=*/true);
  return [=](const Call& call) {
    constexpr int64_t kLong = 100'000;
    const auto is_known = [](const Argument& argument) {
      return argument.value && !argument.value->is_null();
    };
    if (!std::ranges::all_of(call.arguments, is_known)) return each(SqlOf(call.arguments), call.safe);
    const auto number = [&](size_t index) { return Int128{call.arguments[index].value->int64()}; };
    const Int128 step =
        number(2) * (kind == kTimestamp ? PartMicros(DatePart::Named(call.keyword(3)).part) : 1);
    const bool is_long = step != 0 && (number(1) - number(0)) / step > kLong;
    return (is_long ? shared : each)(SqlOf(call.arguments), call.safe);
  };
}

template <typename T, typename A>
void DeclareNumbers(std::vector<T> (*generate)(A, A, A)) {
  constexpr TypeKind kKind = kKindOf<T>;
  Scalar("GENERATE_ARRAY")
      .Takes({kKind, kKind, Optional(kKind, FromText(kKind, "1"))}, Type::Array(kKind))
      .Runs(generate);
}

void Declare() {
  Scalar("GENERATE_ARRAY")
      .Takes({kInt64, kInt64, Optional(kInt64, Value::Int64(1))}, Type::Array(kInt64))
      .LowersSafely(IntegersOrTimestamps(kInt64, EachRow(Integers<int64_t>), {kInt64, kInt64, kInt64}));
  DeclareNumbers(Floats);
  DeclareNumbers(Decimals<Numeric>);
  DeclareNumbers(Decimals<BigNumeric>);
  Scalar("GENERATE_DATE_ARRAY")
      .Takes({kDate, kDate, Optional(IntervalCount(), Value::Int64(1)),
              Optional(Keyword(), Value::String("DAY"))},
             Type::Array(kDate))
      .Checks(AllowParts("GENERATE_DATE_ARRAY", 3,
                         [](DatePart step) {
                           return step.part >= Part::kDay && step.part <= Part::kYear &&
                                  step.first_weekday == 0;
                         }))
      .Runs(Dates);
  Scalar("GENERATE_TIMESTAMP_ARRAY")
      .Takes({kTimestamp, kTimestamp, IntervalCount(), Keyword()}, Type::Array(kTimestamp))
      .Checks(
          AllowParts("GENERATE_TIMESTAMP_ARRAY", 3, [](DatePart step) { return step.part <= Part::kDay; }))
      .LowersSafely(
          IntegersOrTimestamps(kTimestamp, EachRow(Timestamps), {kTimestamp, kTimestamp, kInt64, kString}));
}

void DeclareForRanges() {
  DeclareRangeArray<kDate, int32_t>();
  DeclareRangeArray<kDatetime, int64_t>();
  DeclareRangeArray<kTimestamp, int64_t>();
}

const Family arrays("array", Declare);
const Family ranges("range", DeclareForRanges);

}  // namespace
}  // namespace nq::sql::sequences_family
