// INTERVAL values: making them, and the operators that take or give them.
#include "sql/functions/declare.h"
#include "sql/functions/text/fields_text.h"
#include "sql/functions/time/arguments.h"
#include "sql/functions/time/calendar.h"
#include "types/text_form.h"

namespace nq::sql::interval_family {
namespace {

using Text = std::string_view;
using MaybeInterval = std::optional<Interval>;
using MaybeMicros = std::optional<int64_t>;

constexpr int kDaysPerMonth = 30;

// An interval that may yet be out of range.
struct Sum {
  Sum& Add(Int128 count, Part part) {
    if (part < Part::kDay) {
      micros += count * PartMicros(part);
    } else if (part <= Part::kWeek) {
      days += count * (part == Part::kWeek ? 7 : 1);
    } else {
      months += count * PartMonths(part);
    }
    return *this;
  }

  MaybeInterval Checked(Fail fail) const {
    if (const auto interval = Interval::Make(months, days, micros)) return interval;
    if (!Interval::Make(months, 0, 0))
      return fail("Interval field months '{}' is out of range -120000 to 120000", months);
    if (!Interval::Make(0, days, 0))
      return fail("Interval field days '{}' is out of range -3660000 to 3660000", days);
    return fail("Interval field hours '{}' is out of range -87840000 to 87840000", micros / kMicrosPerHour);
  }

  Int128 months = 0;
  Int128 days = 0;
  Int128 micros = 0;
};

MaybeInterval FromCount(Fail fail, int64_t count, Text keyword) {
  return Sum().Add(count, DatePart::Named(keyword).part).Checked(fail);
}

MaybeInterval FromFields(Fail fail, int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute,
                         int64_t second) {
  return Sum()
      .Add(year, Part::kYear)
      .Add(month, Part::kMonth)
      .Add(day, Part::kDay)
      .Add(hour, Part::kHour)
      .Add(minute, Part::kMinute)
      .Add(second, Part::kSecond)
      .Checked(fail);
}

// Reads the fields from `first` to `last` of "[-]Y-M [-]D [-]H:M:S.F".
std::optional<Sum> ReadFields(Text text, Part first, Part last) {
  constexpr std::pair<Part, Text> kFields[] = {
      {Part::kYear, ""},        {Part::kQuarter, ""},    {Part::kMonth, "-"},  {Part::kWeek, ""},
      {Part::kDay, " "},        {Part::kHour, " "},      {Part::kMinute, ":"}, {Part::kSecond, ":"},
      {Part::kMillisecond, ""}, {Part::kMicrosecond, ""}};
  Sum sum;
  int sign = 1;
  for (const auto& [part, separator] : kFields) {
    if (part > first || part < last || (part != first && separator.empty())) continue;
    if (part != first && !TakeWord(text, separator)) return std::nullopt;
    if (part == first || separator == " ") {
      sign = TakeWord(text, "-") ? -1 : 1;
      if (sign > 0) TakeWord(text, "+");
    }
    const bool bare_fraction = first == Part::kSecond && text.starts_with('.');
    const auto count = TakeNumber(text, {bare_fraction ? 0 : 1, 18, 0, INT64_MAX});
    if (!count) return std::nullopt;
    sum.Add(sign * *count, part);
  }
  if (last == Part::kSecond && TakeWord(text, ".")) {
    const auto fraction = TakeFraction(text, 1, 9);
    if (!fraction) return std::nullopt;
    sum.micros += sign * *fraction;
  }
  return text.empty() ? std::optional(sum) : std::nullopt;
}

MaybeInterval FromText(Fail fail, Text text, Text first, std::optional<Text> last) {
  const auto sum = ReadFields(text, DatePart::Named(first).part, DatePart::Named(last.value_or(first)).part);
  return sum ? sum->Checked(fail) : fail("Invalid INTERVAL value '{}'", text);
}

bool IsUnit(DatePart part) { return part.part <= Part::kYear && part.first_weekday == kSunday; }

bool IsField(DatePart part) {
  return part.part >= Part::kSecond && part.part <= Part::kYear && part.part != Part::kWeek &&
         part.part != Part::kQuarter;
}

void CheckLiteral(std::span<const Operand> operands, Position position) {
  const bool is_range = operands.size() > 2;
  AllowParts("INTERVAL", 1, is_range ? IsField : IsUnit)(operands, position);
  AllowParts("INTERVAL", 2, IsField)(operands, position);
  const std::string& first = operands[1].value->string();
  const std::string& last = operands.back().value->string();
  if (is_range && DatePart::Named(first).part <= DatePart::Named(last).part) {
    throw QueryError("Invalid interval datetime fields: " + first + " TO " + last, position);
  }
  const auto& text = operands[0].value;
  if (text && !text->is_null() && !FromText(Fail(true), text->string(), first, last)) {
    throw QueryError("Invalid INTERVAL value '" + text->string() + "'", position);
  }
}

template <int kSign>
MaybeInterval Combine(Fail fail, Interval a, Interval b) {
  return Sum{a.months + kSign * b.months, a.days + kSign * b.days, a.micros + kSign * b.micros}.Checked(fail);
}

MaybeInterval Multiply(Fail fail, Interval interval, int64_t factor) {
  const Int128 wide = factor;
  return Sum{interval.months * wide, interval.days * wide, interval.micros * wide}.Checked(fail);
}

// What is left of the months goes to the days, and so on down.
MaybeInterval Divide(Fail fail, Interval interval, int64_t divisor) {
  if (divisor == 0) return fail("Interval division by zero");
  const Int128 days = interval.days + interval.months % divisor * kDaysPerMonth;
  const Int128 micros = interval.micros + days % divisor * kMicrosPerDay;
  return Sum{interval.months / divisor, days / divisor, micros / divisor}.Checked(fail);
}

template <int kSign>
MaybeMicros ShiftDatetime(Fail fail, int64_t datetime, Interval interval) {
  MaybeMicros sum =
      interval.months == 0 ? datetime : AddParts(datetime, kSign * interval.months, Part::kMonth);
  if (sum)
    sum = AddParts(*sum, kSign * (interval.days * kMicrosPerDay + interval.micros), Part::kMicrosecond);
  if (sum) return sum;
  return fail("{} {} {} causes overflow", Spell(WriteDatetime, datetime, ' '), kSign > 0 ? '+' : '-',
              Spell(WriteInterval, interval));
}

template <int kSign>
MaybeMicros ShiftDate(Fail fail, int32_t date, Interval interval) {
  return ShiftDatetime<kSign>(fail, date * kMicrosPerDay, interval);
}

template <int kSign>
MaybeMicros ShiftTimestamp(Fail fail, int64_t timestamp, Interval interval) {
  if (interval.months == 0) return ShiftDatetime<kSign>(fail, timestamp, interval);
  return fail("TIMESTAMP +/- INTERVAL is not supported for intervals with non-zero MONTH or YEAR part.");
}

Interval Elapsed(int64_t later, int64_t earlier) { return {.micros = later - earlier}; }

Interval ElapsedDaysAndTime(int64_t later, int64_t earlier) {
  return {.days = static_cast<int32_t>((later - earlier) / kMicrosPerDay),
          .micros = (later - earlier) % kMicrosPerDay};
}

MaybeInterval JustifyHours(Fail fail, Interval interval) {
  const int64_t micros = interval.days * kMicrosPerDay + interval.micros;
  return Sum{interval.months, micros / kMicrosPerDay, micros % kMicrosPerDay}.Checked(fail);
}

MaybeInterval JustifyDays(Fail fail, Interval interval) {
  const int days = interval.months * kDaysPerMonth + interval.days;
  return Sum{days / kDaysPerMonth, days % kDaysPerMonth, interval.micros}.Checked(fail);
}

MaybeInterval Justify(Fail fail, Interval interval) {
  const int64_t micros = (interval.months * kDaysPerMonth + interval.days) * kMicrosPerDay + interval.micros;
  const int64_t days = micros / kMicrosPerDay;
  return Sum{days / kDaysPerMonth, days % kDaysPerMonth, micros % kMicrosPerDay}.Checked(fail);
}

// An operator that takes its two operands in either order.
void DeclareCommutative(Text name, TypeKind left, TypeKind right, TypeKind result, KernelBody body) {
  const Kernel kernel(std::string(KindName(left)) + "_with_" + std::string(KindName(right)), {left, right},
                      result, std::move(body));
  Scalar(name, Fails::kPastRange)
      .Takes({left, right}, result)
      .Takes({right, left}, result)
      .LowersSafely([kernel, left](const Call& call) {
        const size_t first = call.type(0).is(left) ? 0 : 1;
        return kernel({call.sql(first), call.sql(1 - first)}, call.safe);
      });
}

void Declare() {
  Scalar(op::kInterval)
      .Displayed("INTERVAL")
      .Takes({kInt64, Keyword()}, kInterval)
      .Checks(AllowParts("INTERVAL", 1, IsUnit))
      .Runs(FromCount)
      .Takes({Parameter(kString).Constant(), Keyword(), Optional(Keyword())}, kInterval)
      .Checks(CheckLiteral)
      .Runs(FromText);
  std::vector<Parameter> fields;
  for (const char* name : {"year", "month", "day", "hour", "minute", "second"}) {
    fields.push_back(Optional(Parameter(kInt64).Named(name), Value::Int64(0)));
  }
  Scalar("MAKE_INTERVAL", Fails::kPastRange).Takes(fields, kInterval).Runs(FromFields);
  Scalar("JUSTIFY_HOURS").Takes({kInterval}, kInterval).Runs(JustifyHours);
  Scalar("JUSTIFY_DAYS").Takes({kInterval}, kInterval).Runs(JustifyDays);
  Scalar("JUSTIFY_INTERVAL").Takes({kInterval}, kInterval).Runs(Justify);

  DeclareCommutative(op::kAdd, kTimestamp, kInterval, kTimestamp, EachRow(ShiftTimestamp<1>));
  DeclareCommutative(op::kAdd, kDate, kInterval, kDatetime, EachRow(ShiftDate<1>));
  DeclareCommutative(op::kAdd, kDatetime, kInterval, kDatetime, EachRow(ShiftDatetime<1>));
  DeclareCommutative(op::kMultiply, kInterval, kInt64, kInterval, EachRow(Multiply));
  Scalar(op::kAdd, Fails::kPastRange).Takes({kInterval, kInterval}, kInterval).Runs(Combine<1>);
  Scalar(op::kSubtract, Fails::kPastRange)
      .Takes({kDate, kDate}, kInterval)
      .When(HasTypedTime)
      .Runs([](int32_t later, int32_t earlier) { return Interval{.days = later - earlier}; })
      .Takes({kTimestamp, kTimestamp}, kInterval)
      .When(HasTypedTime)
      .Takes({kTime, kTime}, kInterval)
      .When(HasTypedTime)
      .Runs(Elapsed)
      .Takes({kDatetime, kDatetime}, kInterval)
      .When(HasTypedTime)
      .Runs(ElapsedDaysAndTime)
      .Takes({kTimestamp, kInterval}, kTimestamp)
      .Runs(ShiftTimestamp<-1>)
      .Takes({kDate, kInterval}, kDatetime)
      .Runs(ShiftDate<-1>)
      .Takes({kDatetime, kInterval}, kDatetime)
      .Runs(ShiftDatetime<-1>)
      .Takes({kInterval, kInterval}, kInterval)
      .Runs(Combine<-1>);
  Scalar(op::kDivide)
      .Takes({kInterval, kInt64}, kInterval)
      .When([](std::span<const Operand> operands) { return operands[0].type.is(kInterval); })  // not NULL / 2
      .Runs(Divide);
  Scalar(op::kNegate, Fails::kPastRange).Takes({kInterval}, kInterval).Native("(- $1)");
}

const Family family("interval", Declare);

}  // namespace
}  // namespace nq::sql::interval_family
