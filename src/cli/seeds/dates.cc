#include "cli/seeds/dates.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>

#include "base/text.h"
#include "types/civil.h"

namespace nq::cli {
namespace {

constexpr std::string_view kClock = R"((\d{1,2}):(\d\d)(:\d\d(?:\.\d+)?)?(?:[ \x{202F}]?([AaPp])[Mm])?)";

// 0 for a word that is no month's English name, or the start of one.
int MonthNamed(const std::string& word) {
  constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                        "may",       "june",     "july",     "august",
                                                        "september", "october",  "november", "december"};
  for (size_t i = 0; i < kMonths.size(); ++i) {
    if (kMonths[i].starts_with(AsciiLower(word))) return static_cast<int>(i) + 1;
  }
  return 0;
}

std::string IsoDate(int year, int month, int day) {
  return DateFromCivil(year, month, day) ? fmt::format("{:04}-{:02}-{:02}", year, month, day) : "";
}

// Takes the date from the start of the text.
WrittenDate TakeDate(std::string_view& text) {
  static const RE2 kYearFirst(R"((\d{4})[-/.](\d\d?)[-/.](\d\d?))");
  static const RE2 kYearLast(R"((\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d))");
  static const RE2 kDayThenName(R"((\d\d?)(?:st|nd|rd|th|\.)?[- /]([A-Za-z]{3,9})\.?,?[- /](\d{4}|\d\d))");
  static const RE2 kNameThenDay(R"(([A-Za-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4}))");
  int month = 0;
  int day = 0;
  std::string year;
  std::string name;
  std::string mark;
  const size_t length = text.size();
  const bool year_first = RE2::Consume(&text, kYearFirst, &year, &month, &day);
  const bool year_last = !year_first && RE2::Consume(&text, kYearLast, &day, &mark, &month, &year);
  if (!year_first && !year_last) {
    if (!RE2::Consume(&text, kDayThenName, &day, &name, &year) &&
        !RE2::Consume(&text, kNameThenDay, &name, &day, &year))
      return {};
    month = MonthNamed(name);
  }
  WrittenDate date{.short_year = year.size() == 2};
  // "1.2.10" is a version.
  if (date.short_year && year_last && mark != "/" &&
      length - text.size() < std::string_view("01.02.10").size())
    return {};
  const int full_year = std::stoi(year) + (date.short_year ? 2000 : 0);
  date.day_first = IsoDate(full_year, month, day);
  // Nobody who writes points puts the month first.
  date.month_first = year_last && mark != "." ? IsoDate(full_year, day, month) : date.day_first;
  return date;
}

std::string TakeTime(std::string_view& text) {
  static const RE2 kTime(kClock);
  int hour = 0;
  std::string minutes;
  std::string seconds;
  std::string half;
  if (!RE2::Consume(&text, kTime, &hour, &minutes, &seconds, &half) || (!half.empty() && hour > 12))
    return "";
  if (!half.empty()) hour = hour % 12 + (EqualsIgnoreCase(half, "p") ? 12 : 0);
  std::string time = fmt::format("{:02}:{}{}", hour, minutes, seconds.empty() ? ":00" : seconds);
  return ParseTime(time) ? time : "";
}

}  // namespace

std::optional<WrittenDate> WrittenDate::Read(std::string_view text) {
  static const RE2 kGap(",? +|T");
  WrittenDate date = TakeDate(text);
  if (date.day_first.empty() && date.month_first.empty()) return std::nullopt;
  if (text.empty()) return date;
  if (RE2::Consume(&text, kGap)) date.time = TakeTime(text);
  if (date.time.empty() || !ParseTimestamp("2000-01-01 " + date.time.append(text))) return std::nullopt;
  return date;
}

std::optional<std::string> PlainTime(std::string_view text) {
  // Without seconds, "1:30" may as well be a duration or a ratio.
  const bool is_clock = text.find(':') != text.rfind(':') ||
                        text.find_first_of("Mm") != std::string_view::npos || text.find(':') == 2;
  std::string time = is_clock ? TakeTime(text) : "";
  if (time.empty() || !text.empty()) return std::nullopt;
  return time;
}

}  // namespace nq::cli
