// Functions that make a date or a time from its fields, from a number, or from another type.
#include "sql/functions/declare.h"
#include "sql/functions/time/arguments.h"
#include "sql/functions/time/calendar.h"
#include "types/text_form.h"

namespace nq::sql::time_construction_family {
namespace {

using Text = std::string_view;
using MaybeDate = std::optional<int32_t>;
using MaybeMicros = std::optional<int64_t>;

MaybeMicros DatetimeInZone(Fail fail, int64_t timestamp, Text zone) {
  return CheckedMicros(fail, ZoneNamed(zone).ToDatetime(timestamp));
}

MaybeDate DateInZone(Fail fail, int64_t timestamp, Text zone) {
  return CheckedDate(fail, DateOf(ZoneNamed(zone).ToDatetime(timestamp)));
}

int64_t TimeInZone(int64_t timestamp, Text zone) { return TimeOf(ZoneNamed(zone).ToDatetime(timestamp)); }

MaybeMicros TimestampOf(Fail fail, int64_t datetime, Text zone) {
  return CheckedMicros(fail, ZoneNamed(zone).ToTimestamp(datetime));
}

MaybeMicros TimestampFromText(Fail fail, Text text, Text zone) {
  if (const auto timestamp = ParseTimestamp(text, ZoneNamed(zone))) {
    const bool has_zone =
        !ParseDatetime(text) && ParseTimestamp(text) == ParseTimestamp(text, ZoneNamed("+1"));
    return has_zone ? fail("Timezone is not allowed in \"{}\"", text) : timestamp;
  }
  return fail("Invalid timestamp: '{}'", text);
}

bool IsValidTime(int64_t hour, int64_t minute, int64_t second) {
  return hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60;
}

MaybeDate DateFromFields(Fail fail, int64_t year, int64_t month, int64_t day) {
  if (const auto date = DateFromCivil(year, month, day)) return date;
  return fail("Input calculates to invalid date: {:04}-{:02}-{:02}", year, month, day);
}

MaybeMicros CheckedTimeFromFields(Fail fail, int64_t hour, int64_t minute, int64_t second) {
  if (IsValidTime(hour, minute, second)) return TimeOf(TimeFromFields(hour, minute, second));
  return fail("Input calculates to invalid time: {:02}:{:02}:{:02}", hour, minute, second);
}

MaybeMicros DatetimeFromFields(Fail fail, int64_t year, int64_t month, int64_t day, int64_t hour,
                               int64_t minute, int64_t second) {
  const auto date = DateFromCivil(year, month, day);
  if (date && IsValidTime(hour, minute, second)) {
    return CheckedMicros(fail, *date * kMicrosPerDay + TimeFromFields(hour, minute, second));
  }
  return fail("Input calculates to invalid datetime: {:04}-{:02}-{:02} {:02}:{:02}:{:02}", year, month, day,
              hour, minute, second);
}

template <int64_t kUnit>
MaybeMicros TimestampFromCount(Fail fail, int64_t count) {
  int64_t micros = 0;
  if (!__builtin_mul_overflow(count, kUnit, &micros) && IsValidTimestamp(micros)) return micros;
  return fail(
      "Input value {} cannot be converted into a TIMESTAMP, whose range is from 0001-01-01 to 9999-12-31",
      count);
}

template <int64_t kUnit>
int64_t CountSinceEpoch(int64_t timestamp) {
  return FloorDiv(timestamp, kUnit);
}

std::string Cast(const Call& call) {
  return LowerCast(call.arguments[0], call.result, call.context, {.safe = call.safe});
}

// The kernel of a TIMESTAMP and a zone, or the engine's own cast if the zone is UTC.
Lowering InZone(std::string_view name, TypeKind result, KernelBody body) {
  const Kernel kernel(name, {kTimestamp, kString}, result, std::move(body));
  return [kernel](const Call& call) {
    if (call.arguments[1].value != Value::String("UTC")) return kernel(SqlOf(call.arguments), call.safe);
    if (call.result.is(kDatetime)) return call.sql(0);
    return Substitute(call.result.is(kDate) ? "CAST($1 AS DATE)" : "CAST($1 AS TIME)", {call.sql(0)});
  };
}

Argument Now(const Context& context) { return Argument::Constant(Value(kTimestamp, context.start_micros)); }

Argument DefaultZone(const Context& context) { return Argument::Constant(Value::String(context.time_zone)); }

// The signatures from a TIMESTAMP that DATE, DATETIME and TIME have in common, and their CURRENT_ functions.
void DeclareCivil(TypeKind kind, KernelBody from_timestamp) {
  const std::string name(KindName(kind));
  const Lowering in_zone = InZone(name + "_in_zone", kind, std::move(from_timestamp));
  Scalar(name, Fails::kBySettings).Takes({kTimestamp, OptionalTimeZone()}, kind).LowersSafely(in_zone);
  Scalar("CURRENT_" + name, Fails::kBySettings)
      .With(kStable | kNoParentheses)
      .Takes({OptionalTimeZone()}, kind)
      .LowersSafely([in_zone](const Call& call) {
        return in_zone({call.context, {Now(call.context), call.arguments[0]}, call.result, call.safe});
      });
  if (kind != kDate) return;
  Scalar(name)
      .Takes({kString}, kind)
      .When([](auto operands) { return operands[0].type.is(kString); })
      .Lowers([in_zone](const Call& call) {
        const Argument timestamp{LowerCast(call.arguments[0], kTimestamp, call.context), kTimestamp};
        return in_zone({call.context, {timestamp, DefaultZone(call.context)}, call.result});
      });
}

bool IsComputedString(std::span<const Operand> operands) {
  return operands.size() == 1 && operands[0].type.is(kString) &&
         operands[0].form == Operand::Form::kExpression;
}

void Declare() {
  Scalar("DATE").Takes({kInt64, kInt64, kInt64}, kDate).Runs(DateFromFields);
  DeclareCivil(kDate, EachRow(DateInZone));
  Scalar("DATE", Fails::kNever).Takes({kDatetime}, kDate).Takes({kDate}, kDate).LowersSafely(Cast);

  Scalar("DATETIME")
      .Takes({kInt64, kInt64, kInt64, kInt64, kInt64, kInt64}, kDatetime)
      .Runs(DatetimeFromFields)
      .Takes({kDate, kTime}, kDatetime)
      .Native("($1 + $2)");
  DeclareCivil(kDatetime, EachRow(DatetimeInZone));
  Scalar("DATETIME", Fails::kNever)
      .Takes({kDate}, kDatetime)
      .When(HasTypedTime)
      .Takes({kDatetime}, kDatetime)
      .When(HasTypedTime)
      .LowersSafely(Cast);
  Scalar("DATETIME").Takes({kString}, kDatetime).When(IsComputedString).LowersSafely(Cast);

  Scalar("TIME").Takes({kInt64, kInt64, kInt64}, kTime).Runs(CheckedTimeFromFields);
  DeclareCivil(kTime, EachRow(TimeInZone));
  Scalar("TIME")
      .Takes({kDatetime}, kTime)
      .When(HasTypedTime)
      .Takes({kTime}, kTime)
      .When(HasTypedTime)
      .Takes({kString}, kTime)
      .When([](std::span<const Operand> operands) {
        if (operands.size() != 1 || !operands[0].type.is(kString)) return false;
        const auto& text = operands[0].value;
        return !text || text->is_null() || ParseTime(text->string());
      })
      .LowersSafely(Cast);

  Scalar("TIMESTAMP")
      .Takes({kString}, kTimestamp)
      .LowersSafely(Cast)
      .Takes({kString, kString}, kTimestamp)
      .Runs(TimestampFromText);
  Scalar("TIMESTAMP", Fails::kPastRange)
      .Takes({kDate, OptionalTimeZone()}, kTimestamp)
      .Runs([](Fail fail, int32_t date, Text zone) { return TimestampOf(fail, date * kMicrosPerDay, zone); })
      .Takes({kDatetime, OptionalTimeZone()}, kTimestamp)
      .Runs(TimestampOf)
      .Takes({kTimestamp}, kTimestamp)
      .Native("$1");
  Scalar("CURRENT_TIMESTAMP", Fails::kNever)
      .With(kStable | kNoParentheses)
      .Takes({}, kTimestamp)
      .LowersSafely([](const Call& call) { return Now(call.context).sql; });

  Scalar("STRING", Fails::kBySettings)
      .Takes({kTimestamp, OptionalTimeZone()}, kString)
      .Runs([](int64_t timestamp, Text zone) { return Spell(WriteTimestamp, timestamp, ZoneNamed(zone)); })
      .Takes({kDate}, kString)
      .When(HasTypedTime)
      .Takes({kDatetime}, kString)
      .When(HasTypedTime)
      .Takes({kTime}, kString)
      .When(HasTypedTime)
      .LowersSafely(Cast);

  Scalar("DATE_FROM_UNIX_DATE", Fails::kPastRange).Takes({kInt64}, kDate).Runs(CheckedDate);
  Scalar("UNIX_DATE", Fails::kNever).Takes({kDate}, kInt64).Native("($1 - DATE '1970-01-01')");
  Scalar("TIMESTAMP_SECONDS", Fails::kPastRange)
      .Takes({kInt64}, kTimestamp)
      .Runs(TimestampFromCount<kMicrosPerSecond>);
  Scalar("TIMESTAMP_MILLIS", Fails::kPastRange).Takes({kInt64}, kTimestamp).Runs(TimestampFromCount<1000>);
  Scalar("TIMESTAMP_MICROS", Fails::kPastRange).Takes({kInt64}, kTimestamp).Runs(TimestampFromCount<1>);
  Scalar("UNIX_SECONDS", Fails::kNever).Takes({kTimestamp}, kInt64).Runs(CountSinceEpoch<kMicrosPerSecond>);
  Scalar("UNIX_MILLIS", Fails::kNever).Takes({kTimestamp}, kInt64).Runs(CountSinceEpoch<1000>);
  Scalar("UNIX_MICROS", Fails::kNever).Takes({kTimestamp}, kInt64).Native("epoch_us($1)");
}

const Family family("date and time", Declare);

}  // namespace
}  // namespace nq::sql::time_construction_family
