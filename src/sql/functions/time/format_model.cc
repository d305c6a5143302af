#include "sql/functions/time/format_model.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "sql/functions/text/fields_text.h"
#include "sql/functions/time/calendar.h"
#include "types/decimal.h"

namespace nq::sql {

// In the order: literals, date, time of day, zone.
enum class TimeFormatModel::Field : uint8_t {
  kLiteral,
  kSpace,
  kYear,
  kYearWithComma,
  kRoundedYear,
  kMonth,
  kMonthAbbreviation,
  kMonthName,
  kDay,
  kDayOfYear,
  kWeekday,
  kWeekdayAbbreviation,
  kWeekdayName,
  kHour12,
  kHour24,
  kMinute,
  kSecond,
  kSecondOfDay,
  kFraction,
  kMeridian,
  kDottedMeridian,
  kZoneHour,
  kZoneMinute,
};

namespace {

using Element = TimeFormatModel::Element;
using Field = TimeFormatModel::Field;
using enum Field;

struct Spelling {
  std::string_view text;
  Field field;
  int digits = 0;
};

// A spelling stands before those that it starts with.
constexpr Spelling kSpellings[] = {
    {"YYYY", kYear, 4},        {"YYY", kYear, 3},
    {"YY", kYear, 2},          {"Y,YYY", kYearWithComma, 4},
    {"Y", kYear, 1},           {"RRRR", kYear, 4},
    {"RR", kRoundedYear, 2},   {"MONTH", kMonthName},
    {"MM", kMonth, 2},         {"MON", kMonthAbbreviation},
    {"DDD", kDayOfYear, 3},    {"DD", kDay, 2},
    {"DAY", kWeekdayName},     {"DY", kWeekdayAbbreviation},
    {"D", kWeekday, 1},        {"HH24", kHour24, 2},
    {"HH12", kHour12, 2},      {"HH", kHour12, 2},
    {"MI", kMinute, 2},        {"SSSSS", kSecondOfDay, 5},
    {"SS", kSecond, 2},        {"AM", kMeridian},
    {"PM", kMeridian},         {"A.M.", kDottedMeridian},
    {"P.M.", kDottedMeridian}, {"TZH", kZoneHour, 2},
    {"TZM", kZoneMinute, 2},
};

std::string_view Category(Field field) {
  if (field <= kSpace) return "LITERAL";
  if (field <= kRoundedYear) return "YEAR";
  if (field <= kMonthName) return "MONTH";
  if (field <= kWeekdayName) return "DAY";
  if (field <= kHour24) return "HOUR";
  if (field == kMinute) return "MINUTE";
  if (field <= kFraction) return "SECOND";
  return field <= kDottedMeridian ? "MERIDIAN_INDICATOR" : "TIME_ZONE";
}

std::string TakeQuoted(std::string_view& rest) {
  std::string text;
  for (size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == '"') {
      rest.remove_prefix(i + 1);
      return text;
    }
    if (rest[i] == '\\' && ++i < rest.size() && rest[i] != '"' && rest[i] != '\\') {
      throw QueryError("Unsupported escape sequence in the text of a format");
    }
    if (i < rest.size()) text += rest[i];
  }
  throw QueryError("Cannot find matching \" for quoted literal");
}

Element TakeElement(std::string_view& rest, size_t offset) {
  const auto take = [&rest](Field field, size_t length, int digits) {
    Element element{field, digits, std::string(rest.substr(0, length))};
    rest.remove_prefix(element.text.size());
    return element;
  };
  if (rest[0] == '"') return {kLiteral, 0, TakeQuoted(rest)};
  if (rest[0] == ' ') return take(kSpace, rest.find_first_not_of(' '), 0);
  if (std::string_view("-./,';:").find(rest[0]) != std::string_view::npos) return take(kLiteral, 1, 0);
  if (rest.size() > 2 && EqualsIgnoreCase(rest.substr(0, 2), "FF") && rest[2] >= '1' && rest[2] <= '9') {
    return take(kFraction, 3, rest[2] - '0');
  }
  for (const Spelling& spelling : kSpellings) {
    if (EqualsIgnoreCase(rest.substr(0, spelling.text.size()), spelling.text)) {
      return take(spelling.field, spelling.text.size(), spelling.digits);
    }
  }
  throw QueryError(fmt::format("Cannot find matched format element at {}", offset));
}

bool Suits(Field field, TypeKind kind) {
  if (field <= kSpace) return true;
  if (field <= kWeekdayName) return kind != TypeKind::kTime;
  return field <= kDottedMeridian ? kind != TypeKind::kDate : kind == TypeKind::kTimestamp;
}

// Text may give each part of a value in one way only.
void CheckReadable(const std::vector<Element>& elements) {
  const auto has = [&](Field first, Field last) {
    return std::ranges::any_of(elements,
                               [&](const Element& e) { return e.field >= first && e.field <= last; });
  };
  std::vector<const Element*> seen;
  for (const Element& element : elements) {
    if (element.field <= kSpace) continue;
    const std::string_view category = Category(element.field);
    if (element.field >= kDayOfYear && element.field <= kWeekdayName) {
      throw QueryError(
          fmt::format("Format element '{}' is not supported for parsing", AsciiUpper(element.text)));
    }
    const bool shared = category == "SECOND" || category == "TIME_ZONE";
    for (const Element* other : seen) {
      if (shared ? other->field == element.field : Category(other->field) == category) {
        throw QueryError(fmt::format("More than one format element in category {} exist: '{}' and '{}'",
                                     category, AsciiUpper(other->text), AsciiUpper(element.text)));
      }
    }
    seen.push_back(&element);
  }
  if (has(kHour12, kHour12) != has(kMeridian, kDottedMeridian)) {
    throw QueryError(
        "Format element in category MERIDIAN_INDICATOR and format element HH/HH12 require each other");
  }
  if (has(kSecondOfDay, kSecondOfDay) && has(kHour12, kSecond)) {
    throw QueryError("Format element 'SSSSS' cannot be combined with an hour, a minute or 'SS'");
  }
}

// In the case of the element's first two letters: "MON", "Mon" or "mon".
void AppendCased(std::string_view word, const Element& element, std::string& out) {
  const bool first_upper = absl::ascii_isupper(element.text[0]);
  const bool all_upper = first_upper && (element.field >= kMeridian || absl::ascii_isupper(element.text[1]));
  for (size_t i = 0; i < word.size(); ++i) {
    out += all_upper || (first_upper && i == 0) ? absl::ascii_toupper(word[i]) : absl::ascii_tolower(word[i]);
  }
}

void WriteElement(const Element& element, const DatetimeFields& at, int offset_minutes, std::string& out) {
  const auto number = [&](int64_t value) { AppendPadded(value, element.digits, '0', out); };
  const auto word = [&](std::string_view text) { AppendCased(text, element, out); };
  switch (element.field) {
    case kLiteral:
    case kSpace:
      out += element.text;
      return;
    case kYear:
    case kRoundedYear:
      return number(element.digits == 4 ? at.date.year
                                        : at.date.year % static_cast<int>(PowerOfTen(element.digits)));
    case kYearWithComma:
      out += fmt::format("{},{:03}", at.date.year / 1000, at.date.year % 1000);
      return;
    case kMonth:
      return number(at.date.month);
    case kMonthAbbreviation:
      return word(kMonthNames[at.date.month - 1].substr(0, 3));
    case kMonthName:
      return word(kMonthNames[at.date.month - 1]);
    case kDay:
      return number(at.date.day);
    case kDayOfYear:
      return number(DayOfYear(at.days));
    case kWeekday:
      return number(Weekday(at.days) + 1);
    case kWeekdayAbbreviation:
      return word(kWeekdayNames[Weekday(at.days)].substr(0, 3));
    case kWeekdayName:
      return word(kWeekdayNames[Weekday(at.days)]);
    case kHour12:
      return number(at.hour12());
    case kHour24:
      return number(at.hour);
    case kMinute:
      return number(at.minute);
    case kSecond:
      return number(at.second);
    case kSecondOfDay:
      return number(at.hour * 3600 + at.minute * 60 + at.second);
    case kFraction:
      return AppendFraction(at.micros, element.digits, out);
    case kMeridian:
      return word(at.hour < 12 ? "AM" : "PM");
    case kDottedMeridian:
      return word(at.hour < 12 ? "A.M." : "P.M.");
    case kZoneHour:
      out += offset_minutes < 0 ? '-' : '+';
      return number(std::abs(offset_minutes) / 60);
    case kZoneMinute:
      return number(std::abs(offset_minutes) % 60);
  }
}

// The fields that text has given so far.
struct Reading {
  // `exact`: a digit follows the element, so it must have all of its own.
  bool Take(const Element& element, bool exact, std::string_view& text);
  bool TakeYear(const Element& element, int min_digits, std::string_view& text);

  int64_t year;
  int64_t month;
  int64_t day = 1;
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  int64_t micros = 0;
  bool afternoon = false;
  bool has_offset = false;
  bool west = false;
  int64_t zone_hour = 0;
  int64_t zone_minute = 0;
};

bool Reading::TakeYear(const Element& element, int min_digits, std::string_view& text) {
  const auto modulus = static_cast<int64_t>(PowerOfTen(element.digits));
  const auto value = TakeNumber(text, {min_digits, element.digits, 0, modulus - 1});
  if (!value) return false;
  const int64_t current = year % 100;
  year += *value - year % modulus;
  if (element.field == kRoundedYear && (*value < 50) != (current < 50)) year += *value < 50 ? 100 : -100;
  return true;
}

bool Reading::Take(const Element& element, bool exact, std::string_view& text) {
  const int min_digits = exact ? element.digits : 1;
  const auto into = [](int64_t& field, const auto& value, int plus = 0) {
    field = value.value_or(0) + plus;
    return value.has_value();
  };
  const auto number = [&](int64_t& field, int64_t min, int64_t max) {
    return into(field, TakeNumber(text, {min_digits, element.digits, min, max}));
  };
  const auto meridian = [&](std::string_view am, std::string_view pm) {
    afternoon = TakeWord(text, pm);
    return afternoon || TakeWord(text, am);
  };
  switch (element.field) {
    case kLiteral:
      return text.starts_with(element.text) && TakeWord(text, element.text);
    case kSpace:
      if (text.empty() || !absl::ascii_isspace(text[0])) return false;
      text = absl::StripLeadingAsciiWhitespace(text);
      return true;
    case kYear:
    case kRoundedYear:
      return TakeYear(element, min_digits, text);
    case kYearWithComma: {
      const auto thousands = TakeNumber(text, {1, 2, 0, 10});
      return thousands && TakeWord(text, ",") &&
             into(year, TakeNumber(text, {3, 3, 0, 999}), static_cast<int>(*thousands * 1000));
    }
    case kMonth:
      return number(month, 1, 12);
    case kMonthAbbreviation:
      return into(month, TakeName(text, kMonthNames, 3), 1);
    case kMonthName:
      return into(month, TakeName(text, kMonthNames), 1);
    case kDay:
      return number(day, 1, 31);
    case kHour12:
      if (!number(hour, 1, 12)) return false;
      hour %= 12;
      return true;
    case kHour24:
      return number(hour, 0, 23);
    case kMinute:
      return number(minute, 0, 59);
    case kSecond:
      return number(second, 0, 59);
    case kSecondOfDay:
      return number(second, 0, 86'399);
    case kFraction:
      return into(micros, TakeFraction(text, min_digits, element.digits));
    case kMeridian:
      return meridian("AM", "PM");
    case kDottedMeridian:
      return meridian("A.M.", "P.M.");
    case kZoneHour:
      has_offset = true;
      west = TakeWord(text, "-");
      if (!west && !TakeWord(text, "+")) TakeWord(text, " ");
      return number(zone_hour, 0, 14);
    case kZoneMinute:
      has_offset = true;
      return number(zone_minute, 0, 59);
    default:
      return false;
  }
}

bool StartsWithDigit(const Element& element) {
  if (element.field == kLiteral) return !element.text.empty() && absl::ascii_isdigit(element.text[0]);
  return element.digits > 0 && element.field != kZoneHour;
}

}  // namespace

TimeFormatModel::TimeFormatModel(std::string_view format, TypeKind kind, Use use) : kind_(kind) {
  if (use == Use::kRead) format = TrimSpace(format);
  for (std::string_view rest = format; !rest.empty();) {
    const Element& element = elements_.emplace_back(TakeElement(rest, format.size() - rest.size()));
    if (Suits(element.field, kind)) continue;
    const std::string name = AsciiUpper(element.text);
    if (use == Use::kWrite) throw QueryError(fmt::format("{} does not support '{}'", KindName(kind), name));
    throw QueryError(fmt::format("Format element in category {} ('{}') is not allowed for output type {}",
                                 Category(element.field), name, KindName(kind)));
  }
  if (use == Use::kRead) CheckReadable(elements_);
}

std::optional<int64_t> TimeFormatModel::Read(std::string_view text, const TimeZone& zone, int64_t now) const {
  const CivilDate today = ToCivil(DateOf(zone.ToDatetime(now)));
  Reading read{today.year, today.month};
  text = TrimSpace(text);
  for (size_t i = 0; i < elements_.size(); ++i) {
    const bool exact = i + 1 < elements_.size() && StartsWithDigit(elements_[i + 1]);
    if (!read.Take(elements_[i], exact, text)) return std::nullopt;
  }
  if (!text.empty()) return std::nullopt;

  const int64_t time =
      TimeFromFields(read.hour + (read.afternoon ? 12 : 0), read.minute, read.second) + read.micros;
  if (kind_ == TypeKind::kTime) return time;
  const auto date = DateFromCivil(read.year, read.month, read.day);
  if (!date) return std::nullopt;
  if (kind_ == TypeKind::kDate) return *date;
  const int64_t datetime = *date * kMicrosPerDay + time;
  if (kind_ == TypeKind::kDatetime) return datetime;
  const int64_t offset = TimeFromFields(read.zone_hour, read.zone_minute, 0) * (read.west ? -1 : 1);
  const int64_t timestamp = read.has_offset ? datetime - offset : zone.ToTimestamp(datetime);
  return IsValidTimestamp(timestamp) ? std::optional(timestamp) : std::nullopt;
}

void TimeFormatModel::Write(int64_t value, const TimeZone& zone, std::string& out) const {
  const int offset_minutes = kind_ == TypeKind::kTimestamp ? zone.OffsetSeconds(value) / 60 : 0;
  const DatetimeFields at(kind_ == TypeKind::kDate ? value * kMicrosPerDay
                                                   : value + offset_minutes * kMicrosPerMinute);
  for (const Element& element : elements_) WriteElement(element, at, offset_minutes, out);
}

}  // namespace nq::sql
