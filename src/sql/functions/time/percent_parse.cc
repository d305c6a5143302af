#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <optional>

#include "base/error.h"
#include "sql/functions/text/fields_text.h"
#include "sql/functions/time/arguments.h"
#include "sql/functions/time/calendar.h"
#include "sql/functions/time/percent_format.h"

namespace nq::sql {
namespace {

// Where elements overlap, the last one wins.
class Parser {
 public:
  Parser(TypeKind kind, std::string_view text, const TimeZone& zone, Fail fail)
      : fail_(fail), kind_(kind), whole_(text), text_(text), zone_(zone) {}

  std::optional<int64_t> Parse(std::string_view format) {
    SkipSpace();
    Match(format);
    SkipSpace();
    if (failed_ || !text_.empty()) return fail_("Failed to parse input string \"{}\"", whole_);
    const auto micros = Micros();
    if (!micros || !IsValidTimestamp(*micros)) return fail_("Invalid result from parsing function");
    return kind_ == TypeKind::kDate ? DateOf(*micros) : *micros;
  }

 private:
  // How the day within the calendar year was last given. That within an ISO year is kept apart.
  enum class DayForm { kMonthAndDay, kDayOfYear, kSundayWeek, kMondayWeek };

  std::optional<int64_t> Micros() const {
    if (epoch_seconds_) return *epoch_seconds_ * kMicrosPerSecond;
    const int64_t hour = twelve_hours_ ? hour_ % 12 + (afternoon_ ? 12 : 0) : hour_;
    const int64_t time = TimeFromFields(hour, minute_, second_) + (second_ == 60 ? 0 : micros_);
    if (kind_ == TypeKind::kTime) return TimeOf(time);
    const auto date = Date();
    if (!date) return std::nullopt;
    const int64_t datetime = *date * kMicrosPerDay + time;
    if (kind_ != TypeKind::kTimestamp) return datetime;
    return offset_ ? datetime - *offset_ : zone_.ToTimestamp(datetime);
  }

  void SkipSpace() { text_ = absl::StripLeadingAsciiWhitespace(text_); }

  template <typename T>
  T Required(const std::optional<T>& value) {
    failed_ |= !value;
    return value.value_or(0);
  }
  int Number(int digits, int min, int max) {
    return static_cast<int>(Required(TakeNumber(text_, {1, digits, min, max})));
  }
  int Name(std::span<const std::string_view> names) {
    const auto full = TakeName(text_, names);
    return full ? *full : Required(TakeName(text_, names, 3));
  }
  static int FromTwoDigits(int year) { return year + (year < 69 ? 2000 : 1900); }

  void Match(std::string_view format) {
    while (!format.empty() && !failed_) {
      if (format[0] == '%') {
        const PercentElement element = PercentElement::Take(format);
        if (element.letter == 0) throw QueryError("Format string cannot end with a single '%'");
        if (!HasElement(kind_, element.letter)) {
          throw QueryError(fmt::format("Invalid format: {} is not allowed for the {} type.", element.text,
                                       KindName(kind_)));
        }
        MatchElement(element, format.starts_with('%'));
        continue;
      }
      if (absl::ascii_isspace(format[0])) {
        SkipSpace();
      } else if (text_.starts_with(format[0])) {
        text_.remove_prefix(1);
      } else if (text_.empty() || !absl::ascii_isascii(format[0]) || !absl::ascii_isascii(text_[0])) {
        failed_ = true;
      } else {
        fail_("Mismatch between format character '{}' and string character '{}'", format[0], text_[0]);
        failed_ = true;
      }
      format.remove_prefix(1);
    }
  }

  void MatchElement(const PercentElement& element, bool before_element) {
    const char letter = element.letter;
    if (letter == 'e' || letter == 'k' || letter == 'l') TakeWord(text_, " ");
    if (MatchYear(element, before_element) || MatchDay(letter) || MatchTime(element)) return;
    if (letter == 'n' || letter == 't') return SkipSpace();
    if (letter == '%' && TakeWord(text_, "%")) return;
    failed_ |= Expansion(letter).empty();
    Match(Expansion(letter));
  }

  bool MatchYear(const PercentElement& element, bool before_element) {
    const FieldRange full{element.digits == 4 ? 4 : 1, before_element || element.digits == 4 ? 4 : 5, 0,
                          10'000};
    switch (element.letter) {
      case 'Y':
        year_ = static_cast<int>(Required(TakeNumber(text_, full)));
        century_.reset();
        year_in_century_ = year_ % 100;
        break;
      case 'y':
        year_in_century_ = Number(2, 0, 99);
        year_ = century_ ? *century_ * 100 + year_in_century_ : FromTwoDigits(year_in_century_);
        break;
      case 'C':
        century_ = Number(2, 0, 99);
        year_ = *century_ * 100 + year_in_century_;
        break;
      case 'G':
      case 'g':
        iso_year_ = element.letter == 'G' ? static_cast<int>(Required(TakeNumber(text_, full)))
                                          : FromTwoDigits(Number(2, 0, 99));
        return true;
      default:
        return false;
    }
    iso_year_.reset();
    return true;
  }

  bool MatchDay(char letter) {
    const auto set = [this](int& field, int value, DayForm form) {
      field = value;
      form_ = form;
      return true;
    };
    switch (letter) {
      case 'B':
      case 'b':
      case 'h':
        return set(month_, Name(kMonthNames) + 1, DayForm::kMonthAndDay);
      case 'm':
        return set(month_, Number(2, 1, 12), DayForm::kMonthAndDay);
      case 'Q':
        day_ = 1;
        return set(month_, Number(1, 1, 4) * 3 - 2, DayForm::kMonthAndDay);
      case 'd':
      case 'e':
        return set(day_, Number(2, 1, 31), DayForm::kMonthAndDay);
      case 'j':
        return set(ordinal_, Number(3, 1, 366), DayForm::kDayOfYear);
      case 'J':
        return set(iso_day_, Number(3, 1, 371), form_);
      case 'U':
        return set(ordinal_, Number(2, 0, 53), DayForm::kSundayWeek);
      case 'W':
        return set(ordinal_, Number(2, 0, 53), DayForm::kMondayWeek);
      case 'V':
        iso_day_ = 0;
        return set(iso_week_, Number(2, 1, 53), form_);
      case 'A':
      case 'a':
        return set(weekday_, Name(kWeekdayNames), form_);
      case 'u':
        return set(weekday_, Number(1, 1, 7) % 7, form_);
      case 'w':
        return set(weekday_, Number(1, 0, 6), form_);
      default:
        return false;
    }
  }

  bool MatchTime(const PercentElement& element) {
    switch (element.letter) {
      case 'H':
      case 'k':
      case 'I':
      case 'l':
        twelve_hours_ = element.letter == 'I' || element.letter == 'l';
        hour_ = twelve_hours_ ? Number(2, 1, 12) : Number(2, 0, 23);
        return true;
      case 'M':
        minute_ = Number(2, 0, 59);
        return true;
      case 'S':
        second_ = Number(2, 0, 60);
        if (element.digits != -1 && element.digits != 0 && TakeWord(text_, ".")) {
          micros_ = Required(TakeFraction(text_, 1, element.digits > 0 ? element.digits : INT32_MAX));
        }
        return true;
      case 'p':
        afternoon_ = TakeWord(text_, "PM");
        failed_ |= !afternoon_ && !TakeWord(text_, "AM");
        return true;
      case 's': {
        const int sign = TakeWord(text_, "-") ? -1 : 1;
        epoch_seconds_ = sign * Required(TakeNumber(text_, {1, 12, 0, INT64_MAX}));
        return true;
      }
      case 'Z': {
        const std::string_view name = text_.substr(0, text_.find_first_of(" \t\n\r"));
        failed_ |= name.empty();
        if (!failed_) zone_ = ZoneNamed(name);
        offset_.reset();
        text_.remove_prefix(name.size());
        return true;
      }
      case 'z':
        offset_ = Offset(element.extended);
        return true;
      default:
        return false;
    }
  }

  int64_t Offset(bool with_colon) {
    if (TakeWord(text_, "Z")) return 0;
    const int sign = TakeWord(text_, "-") ? -1 : 1;
    failed_ |= sign > 0 && !TakeWord(text_, "+");
    const int hours = Number(2, 0, 14);
    const bool has_minutes =
        (with_colon && TakeWord(text_, ":")) || (!text_.empty() && absl::ascii_isdigit(text_[0]));
    return sign * TimeFromFields(hours, has_minutes ? Number(2, 0, 59) : 0, 0);
  }

  int32_t InWeek(int32_t first_week_start, int first_weekday, int week) const {
    return first_week_start + (week - 1) * 7 + (weekday_ < 0 ? 0 : (weekday_ - first_weekday + 7) % 7);
  }

  std::optional<int32_t> IsoDate(int year) const {
    const int32_t start = IsoYearStart(year);
    const int32_t date = iso_day_ > 0 ? start + iso_day_ - 1 : InWeek(start, kMonday, iso_week_);
    return date < IsoYearStart(year + 1) ? std::optional(date) : std::nullopt;
  }

  std::optional<int32_t> Date() const {
    if (iso_year_) return IsoDate(*iso_year_);
    if (form_ == DayForm::kMonthAndDay) return DateFromCivil(year_, month_, day_);
    const int32_t start = YearStart(year_);
    const int first_weekday = form_ == DayForm::kSundayWeek ? kSunday : kMonday;
    const int32_t date = form_ == DayForm::kDayOfYear
                             ? start + ordinal_ - 1
                             : InWeek(WeekStart(start + 6, first_weekday), first_weekday, ordinal_);
    return form_ != DayForm::kDayOfYear || date < YearStart(year_ + 1) ? std::optional(date) : std::nullopt;
  }

  Fail fail_;
  bool failed_ = false;
  TypeKind kind_;
  std::string_view whole_;
  std::string_view text_;
  TimeZone zone_;

  int year_ = 1970;
  int year_in_century_ = 0;
  std::optional<int> century_;
  std::optional<int> iso_year_;
  int iso_week_ = 1;
  int iso_day_ = 0;  // of the ISO year, if that came after the week
  DayForm form_ = DayForm::kMonthAndDay;
  int month_ = 1;
  int day_ = 1;
  int ordinal_ = 1;  // of the day or the week, as form_ says
  int weekday_ = -1;
  int hour_ = 0;
  bool twelve_hours_ = false;
  bool afternoon_ = false;
  int minute_ = 0;
  int second_ = 0;
  int micros_ = 0;
  std::optional<int64_t> offset_;
  std::optional<int64_t> epoch_seconds_;
};

}  // namespace

std::optional<int64_t> ParseFormattedTime(std::string_view format, TypeKind kind, std::string_view text,
                                          const TimeZone& zone, Fail fail) {
  return Parser(kind, text, zone, fail).Parse(format);
}

}  // namespace nq::sql
