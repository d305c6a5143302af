#include "cli/seeds/column.h"

#include <fmt/format.h>

#include <bit>

#include "base/error.h"
#include "base/text.h"
#include "cli/seeds/dates.h"
#include "formats/cells/cell_parser.h"

namespace nq::cli {
namespace {

bool IsNonFinite(std::string_view value) {
  if (value.starts_with('-')) value.remove_prefix(1);
  return EqualsIgnoreCase(value, "nan") || EqualsIgnoreCase(value, "inf") ||
         EqualsIgnoreCase(value, "infinity");
}

bool IsCivil(TypeKind kind) {
  return kind == TypeKind::kDate || kind == TypeKind::kDatetime || kind == TypeKind::kTimestamp;
}

Error Doubt(int64_t line, const std::string& column, const std::string& value, std::string_view doubt,
            std::string_view cure) {
  return Invalid(
      fmt::format("line {}: '{}' in the column {} {}. {}, or make the column a STRING in an earlier seed.",
                  line, value, column, doubt, cure));
}

}  // namespace

void SeedColumn::Example::Keep(std::string_view text, int64_t at) {
  if (line == 0) *this = {std::string(text), at};
}

void SeedColumn::See(std::string_view value, int64_t line) {
  if (value.empty() || formats::LooksLikeNull(value)) return;
  if (EqualsIgnoreCase(value, "true") || EqualsIgnoreCase(value, "false")) {
    families_ |= kBool;
  } else if (IsNonFinite(value)) {
    has_non_finite_ = true;
  } else if (value.find_first_of("0123456789") == std::string_view::npos) {
    families_ |= kText;
  } else if (SeeNumber(value, line)) {
    families_ |= kNumber;
  } else if (SeeDate(value, line)) {
    families_ |= kDate;
  } else {
    families_ |= PlainTime(value) ? kTime : kText;
  }
}

bool SeedColumn::SeeNumber(std::string_view value, int64_t line) {
  const std::optional<std::string> with_point = PlainNumber(value, '.');
  const std::optional<std::string> with_comma = PlainNumber(value, ',');
  if (!with_point && !with_comma) return false;
  point_.fits = point_.fits && with_point;
  comma_.fits = comma_.fits && with_comma;
  if (point_.fits) point_.type.See(*with_point);
  if (comma_.fits) comma_.type.See(*with_comma);
  if (value.find(',') != std::string_view::npos) with_comma_.Keep(value, line);
  if (value.find('.') != std::string_view::npos) with_point_.Keep(value, line);
  return true;
}

bool SeedColumn::SeeDate(std::string_view value, int64_t line) {
  const std::optional<WrittenDate> date = WrittenDate::Read(value);
  if (!date) return false;
  has_time_ = has_time_ || !date->time.empty();
  if (date->short_year) short_year_.Keep(value, line);
  if (date->day_first == date->month_first) return true;
  (date->month_first.empty() ? only_day_first_
   : date->day_first.empty() ? only_month_first_
                             : either_order_)
      .Keep(value, line);
  return true;
}

bool SeedColumn::is_typed() const {
  return std::has_single_bit(families_) && families_ != kText && (families_ == kNumber || !has_non_finite_);
}

bool SeedColumn::Takes(std::string_view value) const {
  SeedColumn with_value = *this;
  with_value.See(value, 1);
  return is_typed() && with_value.is_typed();
}

TypeKind SeedColumn::SettleNumbers(const std::string& name, Hints hints) {
  const bool has_comma = with_comma_.line != 0;
  // "1,234" and "1.234" can be read either way.
  const bool either = point_.fits && comma_.fits;
  const bool reads_comma = comma_.fits && (either ? hints.decimal_comma : has_comma || hints.decimal_comma);
  const bool unsettled = either && hints.decimal_comma == hints.decimal_point;
  // Where commas separate, "1,5" may also be a list.
  if (has_comma && (unsettled || (reads_comma && hints.separator == ','))) {
    throw Doubt(with_comma_.line, name, with_comma_.value, "may or may not have a decimal comma",
                "Write numbers with a decimal point and no other marks");
  }
  // Semicolons are the habit of those who group thousands with points.
  if (unsettled && with_point_.line != 0 && hints.separator == ';') {
    throw Doubt(with_point_.line, name, with_point_.value, "may or may not have a decimal point",
                "Leave out marks between thousands, or separate the cells with commas");
  }
  if (!point_.fits && !reads_comma) return TypeKind::kString;
  decimal_mark_ = reads_comma ? ',' : '.';
  const TypeKind kind = (reads_comma ? comma_ : point_).type.kind();
  if (!has_non_finite_) return kind;
  return kind == TypeKind::kInt64 || kind == TypeKind::kFloat64 ? TypeKind::kFloat64 : TypeKind::kString;
}

TypeKind SeedColumn::SettleDates(const std::string& name) const {
  constexpr std::string_view kCure = "Write dates as YYYY-MM-DD";
  if (short_year_.line != 0)
    throw Doubt(short_year_.line, name, short_year_.value, "is a date whose year has two digits", kCure);
  if (only_day_first_.line != 0 && only_month_first_.line != 0) {
    throw Doubt(only_month_first_.line, name, only_month_first_.value,
                fmt::format("is a date with the month first, and '{}' on line {} has the day first",
                            only_day_first_.value, only_day_first_.line),
                kCure);
  }
  if (either_order_.line != 0 && only_day_first_.line == 0 && only_month_first_.line == 0)
    throw Doubt(either_order_.line, name, either_order_.value,
                "is an ambiguous date, with either the day or the month first", kCure);
  return has_time_ ? TypeKind::kTimestamp : TypeKind::kDate;
}

TypeKind SeedColumn::Settle(const std::string& name, std::optional<TypeKind> declared, Hints hints) {
  if (declared) {
    if (Type(*declared).is_number()) SettleNumbers(name, hints);
    if (IsCivil(*declared)) SettleDates(name);
    return kind_ = *declared;
  }
  if (!is_typed()) return kind_ = TypeKind::kString;
  if (families_ == kNumber) return kind_ = SettleNumbers(name, hints);
  if (families_ == kDate) return kind_ = SettleDates(name);
  return kind_ = families_ == kBool ? TypeKind::kBool : TypeKind::kTime;
}

std::string SeedColumn::Respell(std::string_view value) const {
  const bool is_number = Type(kind_).is_number();
  const bool has_null_words =
      is_number || IsCivil(kind_) || kind_ == TypeKind::kBool || kind_ == TypeKind::kTime;
  if (has_null_words && formats::LooksLikeNull(value)) return "";
  if (is_number) return PlainNumber(value, decimal_mark_).value_or(std::string(value));
  if (kind_ == TypeKind::kTime) return PlainTime(value).value_or(std::string(value));
  const std::optional<WrittenDate> date = IsCivil(kind_) ? WrittenDate::Read(value) : std::nullopt;
  if (!date) return std::string(value);
  const std::string& day = only_month_first_.line != 0 ? date->month_first : date->day_first;
  if (kind_ == TypeKind::kDate && (date->time.empty() || date->time == "00:00:00")) return day;
  return day + ' ' + (date->time.empty() ? "00:00:00" : date->time);
}

}  // namespace nq::cli
