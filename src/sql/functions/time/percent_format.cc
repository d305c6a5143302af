#include "sql/functions/time/percent_format.h"

#include <cstdlib>

#include "base/text.h"
#include "sql/functions/text/fields_text.h"
#include "sql/functions/text/units.h"
#include "sql/functions/time/calendar.h"

namespace nq::sql {
namespace {

class Formatter {
 public:
  Formatter(TypeKind kind, int64_t micros, int offset_minutes, std::string& out)
      : kind_(kind),
        micros_(micros),
        offset_minutes_(offset_minutes),
        at_(micros + offset_minutes * kMicrosPerMinute),
        out_(out) {}

  void Write(std::string_view format) {
    while (!format.empty()) {
      if (format[0] != '%') {
        out_ += format[0];
        format.remove_prefix(1);
        continue;
      }
      CheckResultSize("a FORMAT_ function", out_.size());
      element_ = PercentElement::Take(format);
      if (const std::string_view text = element_.text;
          !HasElement(kind_, element_.letter) || !WriteElement()) {
        out_ += text;
      }
    }
  }

 private:
  bool Number(int64_t value, int width, char fill = '0') {
    if (element_.flag == '_' || element_.flag == '0') fill = element_.flag == '_' ? ' ' : '0';
    AppendPadded(value, element_.flag == '-' ? 0 : width, fill, out_);
    return true;
  }

  bool Word(std::string_view word) {
    out_ += element_.flag == '^' ? AsciiUpper(word) : word;
    return true;
  }

  bool Seconds() {
    Number(at_.second, 2);
    if (element_.digits > 0) {
      out_ += '.';
      AppendFraction(at_.micros, element_.digits, out_);
    } else if (element_.digits == PercentElement::kAllDigits && at_.micros != 0) {
      out_ += '.';
      AppendFraction(at_.micros, 6, out_);
      out_.resize(out_.find_last_not_of('0') + 1);
    }
    return true;
  }

  bool Offset(std::string_view separator) {
    out_ += offset_minutes_ < 0 ? '-' : '+';
    Number(std::abs(offset_minutes_) / 60, 2);
    out_ += separator;
    return Number(std::abs(offset_minutes_) % 60, 2);
  }

  // "UTC", "UTC-8", "UTC+0530".
  bool ZoneName() {
    out_ += "UTC";
    if (offset_minutes_ % 60 != 0) return Offset("");
    if (offset_minutes_ > 0) out_ += '+';
    return offset_minutes_ == 0 || Number(offset_minutes_ / 60, 0);
  }

  bool WriteElement() {
    switch (element_.letter) {
      case 'A':
        return Word(kWeekdayNames[Weekday(at_.days)]);
      case 'a':
        return Word(kWeekdayNames[Weekday(at_.days)].substr(0, 3));
      case 'B':
        return Word(kMonthNames[at_.date.month - 1]);
      case 'b':
      case 'h':
        return Word(kMonthNames[at_.date.month - 1].substr(0, 3));
      case 'C':
        return Number(at_.date.year / 100, 2);
      case 'd':
        return Number(at_.date.day, 2);
      case 'e':
        return Number(at_.date.day, 2, ' ');
      case 'G':
        return Number(IsoYear(at_.days), 0);
      case 'g':
        return Number(IsoYear(at_.days) % 100, 2);
      case 'H':
        return Number(at_.hour, 2);
      case 'I':
        return Number(at_.hour12(), 2);
      case 'J':
        return Number(DayOfIsoYear(at_.days), 3);
      case 'j':
        return Number(DayOfYear(at_.days), 3);
      case 'k':
        return Number(at_.hour, 2, ' ');
      case 'l':
        return Number(at_.hour12(), 2, ' ');
      case 'M':
        return Number(at_.minute, 2);
      case 'm':
        return Number(at_.date.month, 2);
      case 'n':
        return Word("\n");
      case 'P':
        return Word(at_.hour < 12 ? "am" : "pm");
      case 'p':
        return Word(at_.hour < 12 ? "AM" : "PM");
      case 'Q':
        return Number((at_.date.month + 2) / 3, 0);
      case 'S':
        return Seconds();
      case 's':
        return Number(FloorDiv(micros_, kMicrosPerSecond), 0);
      case 't':
        return Word("\t");
      case 'U':
        return Number(WeekOfYear(at_.days, kSunday), 2);
      case 'u':
        return Number((Weekday(at_.days) + 6) % 7 + 1, 0);
      case 'V':
        return Number(IsoWeek(at_.days), 2);
      case 'W':
        return Number(WeekOfYear(at_.days, kMonday), 2);
      case 'w':
        return Number(Weekday(at_.days), 0);
      case 'Y':
        return Number(at_.date.year, element_.digits == 4 ? 4 : 0);
      case 'y':
        return Number(at_.date.year % 100, 2);
      case 'Z':
        return ZoneName();
      case 'z':
        return Offset(element_.extended ? ":" : "");
      case '%':
        return Word("%");
      default:
        const std::string_view expansion = Expansion(element_.letter);
        Write(expansion);
        return !expansion.empty();
    }
  }

  TypeKind kind_;
  int64_t micros_;
  int offset_minutes_;
  DatetimeFields at_;
  PercentElement element_;
  std::string& out_;
};

}  // namespace

PercentElement PercentElement::Take(std::string_view& format) {
  PercentElement element;
  std::string_view rest = format.substr(1);
  const auto take = [&rest](std::string_view choices) {
    if (rest.empty() || choices.find(rest[0]) == std::string_view::npos) return '\0';
    const char taken = rest[0];
    rest.remove_prefix(1);
    return taken;
  };
  element.flag = take("-_0^");
  element.extended = take("EO") == 'E';
  if (element.extended) {
    element.digits =
        take("*") != 0 ? kAllDigits : static_cast<int>(TakeNumber(rest, {1, 3, 0, 999}).value_or(-1));
  }
  if (!rest.empty()) element.letter = take(rest.substr(0, 1));
  element.text = format.substr(0, format.size() - rest.size());
  format = rest;
  return element;
}

void FormatTime(std::string_view format, TypeKind kind, int64_t value, const TimeZone& zone,
                std::string& out) {
  // Old local mean times have offsets with seconds, which BigQuery drops.
  const int offset_minutes = kind == TypeKind::kTimestamp ? zone.OffsetSeconds(value) / 60 : 0;
  Formatter(kind, kind == TypeKind::kDate ? value * kMicrosPerDay : value, offset_minutes, out).Write(format);
}

}  // namespace nq::sql
