// EXTRACT, from dates, times and intervals.
#include "sql/functions/declare.h"
#include "sql/functions/time/arguments.h"
#include "sql/functions/time/calendar.h"

namespace nq::sql::time_extract_family {
namespace {

// The engine's SQL for a part of a DATE, TIME or DATETIME. It has no weeks like BigQuery's.
std::string_view NativePart(Part part) {
  switch (part) {
    case Part::kMicrosecond:
      return "(microsecond($1) % 1000000)";
    case Part::kMillisecond:
      return "(millisecond($1) % 1000)";
    case Part::kSecond:
      return "second($1)";
    case Part::kMinute:
      return "minute($1)";
    case Part::kHour:
      return "hour($1)";
    case Part::kDay:
      return "day($1)";
    case Part::kMonth:
      return "month($1)";
    case Part::kQuarter:
      return "quarter($1)";
    case Part::kYear:
      return "year($1)";
    case Part::kIsoWeek:
      return "week($1)";
    case Part::kIsoYear:
      return "isoyear($1)";
    case Part::kDayOfWeek:
      return "(dayofweek($1) + 1)";
    case Part::kDayOfYear:
      return "dayofyear($1)";
    case Part::kDate:
      return "CAST($1 AS DATE)";
    case Part::kTime:
      return "CAST($1 AS TIME)";
    default:
      return "$1";
  }
}

int64_t IntervalPart(Interval interval, std::string_view keyword) {
  switch (DatePart::Named(keyword).part) {
    case Part::kYear:
      return interval.months / 12;
    case Part::kMonth:
      return interval.months % 12;
    case Part::kDay:
      return interval.days;
    case Part::kHour:
      return interval.micros / kMicrosPerHour;
    case Part::kMinute:
      return interval.micros / kMicrosPerMinute % 60;
    case Part::kSecond:
      return interval.micros / kMicrosPerSecond % 60;
    case Part::kMillisecond:
      return interval.micros / 1000 % 1000;
    default:
      return interval.micros % kMicrosPerSecond;
  }
}

std::optional<int64_t> LocalTime(Fail fail, int64_t timestamp, std::string_view zone, bool check_range) {
  const int64_t datetime = ZoneNamed(zone).ToDatetime(timestamp);
  return check_range ? CheckedMicros(fail, datetime) : datetime;
}

// For the keywords DATE, TIME and DATETIME, or for all that give a number.
decltype(Signature::applies) Gives(TypeKind result) {
  return [result](std::span<const Operand> operands) {
    if (operands.size() < 2 || operands[1].form != Operand::Form::kKeyword) return false;
    const std::string& keyword = operands[1].value->string();
    const bool is_type = keyword == "DATE" || keyword == "TIME" || keyword == "DATETIME";
    return is_type ? keyword == KindName(result) : result == kInt64;
  };
}

void Declare() {
  const Kernel week("week_of_year", {kDate, kInt64}, kInt64, EachRow([](int32_t date, int64_t first_weekday) {
                      return int64_t{WeekOfYear(date, static_cast<int>(first_weekday))};
                    }));
  const Kernel local("local_time", {kTimestamp, kString, kBool}, kDatetime, EachRow(LocalTime));
  const auto lower = [week, local](const Call& call) {
    const DatePart part = DatePart::Named(call.keyword(1));
    std::string value = call.sql(0);
    if (call.type(0).is(kTimestamp) && call.arguments[2].value != Value::String("UTC")) {
      value =
          local({value, call.sql(2), call.result.is(kDate) || call.result.is(kDatetime) ? "true" : "false"});
    }
    if (part.part != Part::kWeek) return Substitute(NativePart(part.part), {value});
    return week({Substitute(NativePart(Part::kDate), {value}), std::to_string(part.first_weekday)});
  };

  Declaration extract = Scalar(op::kExtract, Fails::kBySettings);
  const auto from = [&extract](TypeKind kind, TypeKind result, bool (*allowed)(DatePart)) {
    std::vector<Parameter> parameters = {kind, Keyword()};
    if (kind == kTimestamp) parameters.push_back(OptionalTimeZone());
    extract.Takes(std::move(parameters), result)
        .When(Gives(result))
        .Checks(AllowParts("EXTRACT from " + std::string(KindName(kind)), 1, allowed));
  };
  extract.Displayed("function EXTRACT");
  from(kDate, kInt64, [](DatePart part) { return part.part >= Part::kDay; });
  for (const TypeKind result : {kInt64, kDate, kTime, kDatetime}) {
    from(kTimestamp, result, [](DatePart) { return true; });
    if (result != kDatetime) from(kDatetime, result, [](DatePart) { return true; });
  }
  from(kTime, kInt64, [](DatePart part) { return part.part < Part::kDay; });
  extract.Lowers(lower);
  from(kInterval, kInt64, [](DatePart part) {
    return part.part <= Part::kDay || part.part == Part::kMonth || part.part == Part::kYear;
  });
  extract.Runs(IntervalPart);
}

const Family family("date and time", Declare);

}  // namespace
}  // namespace nq::sql::time_extract_family
