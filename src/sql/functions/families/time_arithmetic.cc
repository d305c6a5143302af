// The _ADD, _SUB, _DIFF, _TRUNC and _BUCKET functions, LAST_DAY, and days added to a date.
#include "base/text.h"
#include "sql/functions/declare.h"
#include "sql/functions/time/arguments.h"
#include "sql/functions/time/calendar.h"
#include "types/text_form.h"

namespace nq::sql::time_arithmetic_family {
namespace {

using Text = std::string_view;
using MaybeDate = std::optional<int32_t>;
using MaybeMicros = std::optional<int64_t>;

MaybeDate AsDate(MaybeMicros midnight) { return midnight ? MaybeDate(DateOf(*midnight)) : std::nullopt; }

template <TypeKind kKind, int kSign>
MaybeMicros Shift(Fail fail, int64_t micros, int64_t count, Text keyword) {
  if (const auto sum = AddParts(micros, Int128{count} * kSign, DatePart::Named(keyword).part)) return sum;
  return fail("{} {} {} {} {} {} causes overflow", kSign > 0 ? "Adding" : "Subtracting", count, keyword,
              kSign > 0 ? "to" : "from", AsciiLower(KindName(kKind)),
              ToText(Value(kKind, kKind == kDate ? int64_t{DateOf(micros)} : micros)));
}

template <int kSign>
MaybeDate ShiftDate(Fail fail, int32_t date, int64_t count, Text keyword) {
  return AsDate(Shift<kDate, kSign>(fail, date * kMicrosPerDay, count, keyword));
}

template <int kSign>
MaybeDate ShiftDays(Fail fail, int32_t date, int64_t count) {
  return ShiftDate<kSign>(fail, date, count, "DAY");
}

template <int kSign>
int64_t ShiftTime(int64_t time, int64_t count, Text keyword) {
  const int64_t unit = PartMicros(DatePart::Named(keyword).part);
  return TimeOf(time + kSign * (count % (kMicrosPerDay / unit)) * unit);
}

int64_t CivilDifference(int64_t later, int64_t earlier, Text keyword) {
  return PartsBetween(later, earlier, DatePart::Named(keyword));
}

int64_t DateDifference(int32_t later, int32_t earlier, Text keyword) {
  return CivilDifference(later * kMicrosPerDay, earlier * kMicrosPerDay, keyword);
}

int64_t TimestampDifference(int64_t later, int64_t earlier, Text keyword) {
  return (later - earlier) / PartMicros(DatePart::Named(keyword).part);
}

MaybeMicros TruncateCivil(Fail fail, int64_t datetime, Text keyword) {
  return CheckedMicros(fail, Truncate(datetime, DatePart::Named(keyword)));
}

MaybeDate TruncateDate(Fail fail, int32_t date, Text keyword) {
  return CheckedDate(fail, DateOf(Truncate(date * kMicrosPerDay, DatePart::Named(keyword))));
}

MaybeMicros TruncateTimestamp(Fail fail, int64_t timestamp, Text keyword, Text zone_name) {
  const DatePart part = DatePart::Named(keyword);
  const TimeZone zone = ZoneNamed(zone_name);
  const int64_t local = zone.ToDatetime(timestamp);
  const int64_t start = Truncate(local, part);
  // Within a day the offset stays, so that a repeated hour is two hours.
  return CheckedMicros(fail, part.part < Part::kDay ? timestamp - (local - start) : zone.ToTimestamp(start));
}

MaybeDate LastDayOf(Fail fail, int64_t datetime, std::optional<Text> keyword) {
  return CheckedDate(fail, LastDay(DateOf(datetime), DatePart::Named(keyword.value_or("MONTH"))));
}

template <TypeKind kKind>
MaybeMicros Bucket(Fail fail, int64_t value, Interval width, int64_t origin) {
  const Text name = KindName(kKind);
  if (kKind == kTimestamp && width.months != 0) {
    return fail("TIMESTAMP_BUCKET doesn't support bucket width INTERVAL with non-zero MONTH part");
  }
  if (kKind == kDate && width.micros != 0) {
    return fail("DATE_BUCKET only supports bucket width INTERVAL with MONTH and DAY parts");
  }
  if (width.months < 0 || width.days < 0 || width.micros < 0) {
    return fail("{}_BUCKET doesn't support negative bucket width INTERVAL", name);
  }
  if (int{width.months != 0} + int{width.days != 0} + int{width.micros != 0} != 1) {
    return fail("{}_BUCKET requires exactly one non-zero INTERVAL part in bucket width", name);
  }
  if (width.months == 0) {
    return CheckedMicros(fail, value - FloorMod(value - origin, width.days * kMicrosPerDay + width.micros));
  }
  const int64_t months = FloorDiv(PartsBetween(value, origin, {Part::kMonth}), width.months) * width.months;
  MaybeMicros start = AddParts(origin, months, Part::kMonth);
  if (start > value) start = AddParts(origin, months - width.months, Part::kMonth);
  return start ? start : fail("Bucket for the {} is outside of its range", name);
}

MaybeDate DateBucket(Fail fail, int32_t date, Interval width, int32_t origin) {
  return AsDate(Bucket<kDate>(fail, date * kMicrosPerDay, width, origin * kMicrosPerDay));
}

bool IsTimePart(DatePart part) { return part.part < Part::kDay; }
bool HasFixedLength(DatePart part) { return part.part <= Part::kDay; }
bool IsPeriod(DatePart part) { return part.part <= Part::kIsoYear; }
bool IsDatePeriod(DatePart part) { return IsPeriod(part) && !IsTimePart(part); }
bool IsLongPeriod(DatePart part) { return IsPeriod(part) && !HasFixedLength(part); }
bool IsStep(DatePart part) { return part.part <= Part::kYear && part.first_weekday == kSunday; }
bool IsDateStep(DatePart part) { return IsStep(part) && !IsTimePart(part); }

// What one type's functions allow and do.
struct Arithmetic {
  TypeKind kind;
  bool (*steps)(DatePart);
  KernelBody add;
  KernelBody subtract;
  bool (*differences)(DatePart);
  KernelBody difference;
  bool (*periods)(DatePart);
  KernelBody truncate;
};

// Gives the functions that are named for `owner` their signatures for one type.
void DeclareArithmetic(TypeKind owner, const Arithmetic& of) {
  const auto declare = [&](Text suffix, std::vector<Parameter> parameters, TypeKind result, size_t keyword,
                           bool (*allowed)(DatePart), const KernelBody& body) {
    const std::string name = std::string(KindName(owner)).append(suffix);
    Declaration function = Scalar(name, Fails::kPastRange);
    function.Takes(std::move(parameters), result).Checks(AllowParts(name, keyword, allowed));
    if (of.kind != owner) function.When(HasTypedTime).Hidden();
    function.RunsVectors(body);
  };
  declare("_ADD", {of.kind, IntervalCount(), Keyword()}, of.kind, 2, of.steps, of.add);
  declare("_SUB", {of.kind, IntervalCount(), Keyword()}, of.kind, 2, of.steps, of.subtract);
  declare("_DIFF", {of.kind, of.kind, Keyword()}, kInt64, 2, of.differences, of.difference);
  std::vector<Parameter> truncated = {of.kind, Keyword()};
  if (of.kind == kTimestamp) truncated.push_back(OptionalTimeZone());
  declare("_TRUNC", std::move(truncated), of.kind, 1, of.periods, of.truncate);
}

void DeclareBuckets() {
  static constexpr int64_t kOrigin = -7305;  // 1950-01-01
  const Kernel timestamp_bucket("timestamp_bucket", {kTimestamp, kInterval, kTimestamp}, kTimestamp,
                                EachRow(Bucket<kTimestamp>));
  const auto declare = [&](Text name, TypeKind kind) {
    Declaration function = Scalar(name, Fails::kPastRange);
    if (kind == kDate) {
      function.Takes({kind, kInterval, Optional(kind, Value(kind, kOrigin))}, kind).Runs(DateBucket);
    } else if (kind == kDatetime) {
      function.Takes({kind, kInterval, Optional(kind, Value(kind, kOrigin * kMicrosPerDay))}, kind)
          .Runs(Bucket<kDatetime>);
    } else {
      function.Takes({kind, kInterval, Optional(kind)}, kind)
          .LowersSafely([timestamp_bucket](const Call& call) {
            const Value origin(kTimestamp,
                               ZoneNamed(call.context.time_zone).ToTimestamp(kOrigin * kMicrosPerDay));
            return timestamp_bucket(
                {call.sql(0), call.sql(1), call.size() > 2 ? call.sql(2) : Argument::Constant(origin).sql},
                call.safe);
          });
    }
  };
  for (const TypeKind owner : {kDate, kDatetime, kTimestamp}) {
    const std::string name = std::string(KindName(owner)) + "_BUCKET";
    declare(name, owner);
    for (const TypeKind kind : {kDate, kDatetime, kTimestamp}) {
      if (kind != owner) declare(name, kind);
    }
  }
}

void Declare() {
  const Arithmetic date{kDate,
                        IsDateStep,
                        EachRow(ShiftDate<1>),
                        EachRow(ShiftDate<-1>),
                        IsDatePeriod,
                        EachRow(DateDifference),
                        IsDatePeriod,
                        EachRow(TruncateDate)};
  const Arithmetic datetime{kDatetime,
                            IsStep,
                            EachRow(Shift<kDatetime, 1>),
                            EachRow(Shift<kDatetime, -1>),
                            IsPeriod,
                            EachRow(CivilDifference),
                            IsPeriod,
                            EachRow(TruncateCivil)};
  const Arithmetic timestamp{kTimestamp,
                             HasFixedLength,
                             EachRow(Shift<kTimestamp, 1>),
                             EachRow(Shift<kTimestamp, -1>),
                             HasFixedLength,
                             EachRow(TimestampDifference),
                             IsPeriod,
                             EachRow(TruncateTimestamp)};
  for (const Arithmetic* of : {&date, &datetime, &timestamp}) DeclareArithmetic(kDate, *of);
  for (const Arithmetic* of : {&datetime, &timestamp}) DeclareArithmetic(kDatetime, *of);
  for (const Arithmetic* of : {&timestamp, &datetime}) DeclareArithmetic(kTimestamp, *of);
  DeclareArithmetic(kTime, {kTime, IsTimePart, EachRow(ShiftTime<1>), EachRow(ShiftTime<-1>), IsTimePart,
                            datetime.difference, IsTimePart, datetime.truncate});
  DeclareBuckets();

  const auto periods = AllowParts("LAST_DAY", 1, IsLongPeriod);
  Scalar("LAST_DAY", Fails::kPastRange)
      .Takes({kDate, Optional(Keyword())}, kDate)
      .Checks(periods)
      .Runs([](Fail fail, int32_t day, std::optional<Text> keyword) {
        return LastDayOf(fail, day * kMicrosPerDay, keyword);
      })
      .Takes({kDatetime, Optional(Keyword())}, kDate)
      .Checks(periods)
      .Runs(LastDayOf);

  Scalar(op::kAdd, Fails::kPastRange)
      .Takes({kDate, kInt64}, kDate)
      .Runs(ShiftDays<1>)
      .Takes({kInt64, kDate}, kDate)
      .Runs([](Fail fail, int64_t count, int32_t day) { return ShiftDays<1>(fail, day, count); });
  Scalar(op::kSubtract, Fails::kPastRange).Takes({kDate, kInt64}, kDate).Runs(ShiftDays<-1>);
}

const Family family("date and time", Declare);

}  // namespace
}  // namespace nq::sql::time_arithmetic_family
