#include "sql/functions/time/date_part.h"

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "sql/functions/cached.h"
#include "sql/functions/time/calendar.h"

namespace nq::sql {
namespace {

// In the order of Part.
constexpr std::string_view kKeywords[] = {
    "MICROSECOND", "MILLISECOND", "SECOND",  "MINUTE",    "HOUR",      "DAY",  "WEEK", "MONTH",   "QUARTER",
    "YEAR",        "ISOWEEK",     "ISOYEAR", "DAYOFWEEK", "DAYOFYEAR", "DATE", "TIME", "DATETIME"};

int64_t MonthNumber(const CivilDate& date) { return int64_t{date.year} * 12 + date.month - 1; }

// Counts days, weeks, months, quarters or years from some origin.
int64_t PeriodNumber(int32_t date, DatePart part) {
  if (part.part == Part::kDay) return date;
  if (part.part == Part::kWeek || part.part == Part::kIsoWeek)
    return FloorDiv(WeekStart(date, part.first_weekday), 7);
  if (part.part == Part::kIsoYear) return IsoYear(date);
  return MonthNumber(ToCivil(date)) / PartMonths(part.part);
}

int32_t PeriodStart(int32_t date, DatePart part) {
  if (part.part == Part::kWeek || part.part == Part::kIsoWeek) return WeekStart(date, part.first_weekday);
  if (part.part == Part::kIsoYear) return IsoYearStart(IsoYear(date));
  const CivilDate civil = ToCivil(date);
  int32_t start = date - civil.day + 1;
  for (int month = civil.month; (month - 1) % PartMonths(part.part) != 0;)
    start -= DaysInMonth(civil.year, --month);
  return start;
}

}  // namespace

std::optional<DatePart> DatePart::Find(std::string_view keyword) {
  if (const auto* found = std::ranges::find(kKeywords, keyword); found != std::end(kKeywords)) {
    const auto part = static_cast<Part>(found - kKeywords);
    return DatePart{part, part == Part::kIsoWeek ? kMonday : kSunday};
  }
  for (int weekday = 0; weekday < 7; ++weekday) {
    if (keyword == "WEEK(" + AsciiUpper(kWeekdayNames[weekday]) + ")") return DatePart{Part::kWeek, weekday};
  }
  return std::nullopt;
}

DatePart DatePart::Named(std::string_view keyword) { return Cached<Find>(keyword).value(); }

int64_t PartMicros(Part part) {
  constexpr int64_t kLengths[] = {
      1, 1000, kMicrosPerSecond, kMicrosPerMinute, kMicrosPerHour, kMicrosPerDay, 7 * kMicrosPerDay};
  return kLengths[static_cast<int>(part)];
}

int PartMonths(Part part) { return part == Part::kMonth ? 1 : part == Part::kQuarter ? 3 : 12; }

std::optional<int64_t> AddParts(int64_t datetime, __int128 count, Part part) {
  if (part <= Part::kWeek) {
    const __int128 sum = datetime + count * PartMicros(part);
    const auto narrow = static_cast<int64_t>(sum);
    return narrow == sum && IsValidTimestamp(narrow) ? std::optional(narrow) : std::nullopt;
  }
  const CivilDate from = ToCivil(DateOf(datetime));
  const __int128 months = MonthNumber(from) + count * PartMonths(part);
  if (months < 12 || months >= 10'000 * 12) return std::nullopt;
  const int year = static_cast<int>(months) / 12;
  const int month = static_cast<int>(months) % 12 + 1;
  return *DateFromCivil(year, month, std::min(from.day, DaysInMonth(year, month))) * kMicrosPerDay +
         TimeOf(datetime);
}

int64_t Truncate(int64_t datetime, DatePart part) {
  if (part.part <= Part::kDay) return datetime - FloorMod(datetime, PartMicros(part.part));
  return PeriodStart(DateOf(datetime), part) * kMicrosPerDay;
}

int64_t PartsBetween(int64_t later, int64_t earlier, DatePart part) {
  if (part.part < Part::kDay)
    return FloorDiv(later, PartMicros(part.part)) - FloorDiv(earlier, PartMicros(part.part));
  return PeriodNumber(DateOf(later), part) - PeriodNumber(DateOf(earlier), part);
}

int32_t LastDay(int32_t date, DatePart part) {
  // A day that is surely in the next period.
  const int length = part.part == Part::kWeek || part.part == Part::kIsoWeek ? 7 : 31 * PartMonths(part.part);
  return PeriodStart(PeriodStart(date, part) + length, part) - 1;
}

}  // namespace nq::sql
