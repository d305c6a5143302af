#include "sql/functions/text/number_format.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "sql/functions/text/digits.h"
#include "sql/functions/text/fields_text.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

constexpr size_t kHexadecimalDigits = 16;
constexpr size_t kRomanWidth = 15;

std::string Roman(const Digits& digits) {
  constexpr std::pair<int, std::string_view> kNumerals[] = {
      {1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"},
      {40, "XL"},  {10, "X"},   {9, "IX"},  {5, "V"},    {4, "IV"},  {1, "I"}};
  int64_t rest = ParseInt64(digits.Integer()).value_or(0);
  std::string out;
  if (digits.negative() || rest < 1 || rest > 3999) return out.append(kRomanWidth, '#');
  for (const auto& [value, numeral] : kNumerals) {
    for (; rest >= value; rest -= value) out += numeral;
  }
  return out;
}

// Too long for any format if the number passes 64 bits.
std::string Hexadecimal(const std::string& decimal) {
  UInt128 value = 0;
  for (const char digit : decimal.substr(0, 30)) value = value * 10 + (digit - '0');
  return decimal.empty() ? "" : fmt::format("{:X}", value);
}

std::string ShortestScientific(Digits digits, bool is_float) {
  constexpr int kAllDigits = 80;
  digits.RoundToSignificant(is_float ? 15 : kAllDigits);
  const int exponent = digits.exponent();
  digits.MultiplyByPowerOfTen(-exponent);
  std::string text =
      fmt::format("{}{:0>1}.{}", digits.negative() ? "-" : "", digits.Integer(), digits.Fraction(kAllDigits));
  text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + fmt::format("E{:+03}", exponent);
}

}  // namespace

NumberFormatModel NumberFormatModel::Compile(std::string_view format) {
  const auto invalid = [format](std::string_view why) {
    return QueryError(fmt::format("Error in format string \"{}\": {}", format, why));
  };
  NumberFormatModel model;
  for (std::string_view rest = format; !rest.empty();) {
    const size_t offset = format.size() - rest.size();
    if (!model.TakeElement(rest))
      throw invalid(fmt::format("invalid or misplaced format element at {}", offset));
  }
  const bool has_digits = !model.integer_.empty() || !model.fraction_.empty();
  const bool has_groups = model.integer_.find(',') != std::string::npos;
  const bool has_decimal_parts =
      model.has_point_ || model.scaled_ || model.scientific_ || model.blank_zero_ || !model.currency_.empty();
  if (model.style_ >= Style::kRoman) {
    if (has_digits || has_decimal_parts || model.sign_ != Sign::kDefault)
      throw invalid("'RN' and 'TM' stand alone");
  } else if (!has_digits) {
    throw invalid("Format string must contain at least one of 'X', '0' or '9'");
  }
  if (model.style_ == Style::kHexadecimal) {
    if (has_decimal_parts || has_groups || model.integer_.find('9') != std::string::npos) {
      throw invalid("'X' can be combined only with '0', 'FM' and a sign");
    }
    if (model.integer_.size() > kHexadecimalDigits) throw invalid("Max number of 'X' is 16");
  }
  if (model.scientific_ && model.scaled_) throw invalid("'V' cannot appear together with 'EEEE'");
  if (model.scientific_ && has_groups) throw invalid("',' or 'G' cannot appear together with 'EEEE'");
  return model;
}

bool NumberFormatModel::SetSign(Sign sign) { return std::exchange(sign_, sign) == Sign::kDefault; }

// Takes a digit, a point or a group separator.
bool NumberFormatModel::TakeDigit(std::string_view& rest) {
  if (scientific_ || sign_ > Sign::kLeading) return false;
  const char written = rest[0];
  const char element = absl::ascii_toupper(written);
  const bool in_fraction = has_point_ || scaled_;
  rest.remove_prefix(1);
  switch (element) {
    case 'X':
      style_ = Style::kHexadecimal;
      (in_fraction ? fraction_ : integer_) += written;
      return true;
    case '0':
    case '9':
      (in_fraction ? fraction_ : integer_) += element;
      return true;
    case ',':
    case 'G':
      integer_ += ',';
      return integer_.size() > 1 && !in_fraction;
    case '.':
    case 'D':
    case 'V':
      (element == 'V' ? scaled_ : has_point_) = true;
      return !in_fraction;
    default:
      return false;
  }
}

bool NumberFormatModel::TakeElement(std::string_view& rest) {
  const bool lower = absl::ascii_islower(rest[0]);
  const auto style = [&](Style taken) {
    lower_case_ = lower;
    return std::exchange(style_, taken) == Style::kDecimal;
  };
  if (TakeWord(rest, "FM")) return !std::exchange(compact_, true);
  if (TakeWord(rest, "B")) return !std::exchange(blank_zero_, true);
  if (TakeWord(rest, "$") || TakeWord(rest, "L")) return std::exchange(currency_, "$").empty();
  if (TakeWord(rest, "C")) return std::exchange(currency_, lower ? "usd" : "USD").empty();
  if (TakeWord(rest, "MI")) return SetSign(Sign::kTrailingMinus);
  if (TakeWord(rest, "PR")) return SetSign(Sign::kBrackets);
  if (TakeWord(rest, "S")) return SetSign(integer_.empty() && !has_point_ ? Sign::kLeading : Sign::kTrailing);
  if (TakeWord(rest, "RN")) return style(Style::kRoman);
  if (TakeWord(rest, "TME")) return style(Style::kShortestScientific);
  if (TakeWord(rest, "TM9") || TakeWord(rest, "TM")) return style(Style::kShortest);
  if (TakeWord(rest, "EEEE")) return style(Style::kDecimal) && !std::exchange(scientific_, true);
  return TakeDigit(rest);
}

// From the right, as far as the digits or the format's first zero go.
std::string NumberFormatModel::WriteInteger(std::string digits) const {
  std::string out;
  const size_t first_zero = integer_.find('0');
  bool lower = false;
  for (size_t i = integer_.size(); i-- > 0 && (!digits.empty() || i >= first_zero);) {
    // A 0 takes the case of the X to its right.
    if (integer_[i] != '0') lower = integer_[i] == 'x';
    const char digit = digits.empty() ? '0' : digits.back();
    out += integer_[i] == ',' ? ',' : lower ? absl::ascii_tolower(digit) : digit;
    if (integer_[i] != ',' && !digits.empty()) digits.pop_back();
  }
  return {out.rbegin(), out.rend()};
}

std::string NumberFormatModel::WriteWithSign(const std::string& body, bool negative) const {
  switch (sign_) {
    case Sign::kLeading:
      return (negative ? '-' : '+') + body;
    case Sign::kTrailing:
      return body + (negative ? '-' : '+');
    case Sign::kTrailingMinus:
      return body + (negative ? '-' : ' ');
    case Sign::kBrackets:
      return negative ? '<' + body + '>' : ' ' + body + ' ';
    default:
      return (negative ? '-' : ' ') + body;
  }
}

std::string NumberFormatModel::Write(const Value& number) const {
  const auto cased = [this](const std::string& text) {
    return lower_case_ ? AsciiLower(text) : AsciiUpper(text);
  };
  const auto aligned = [this](const std::string& text, size_t width) {
    return compact_ ? std::string(TrimSpace(text)) : fmt::format("{:>{}}", text, width);
  };
  const std::string layout = scientific_ ? "9" : integer_;
  const size_t width = WriteWithSign(currency_ + layout + fraction_, false).size() + (has_point_ ? 1 : 0) +
                       (scientific_ ? 4 : 0);
  const bool is_float = number.type().is(TypeKind::kFloat64);
  if (style_ == Style::kShortest) return cased(ToText(number));
  if (is_float && !std::isfinite(number.float64())) {
    return aligned(WriteWithSign(cased(std::isnan(number.float64()) ? "NAN" : "INF"), number.float64() < 0),
                   width);
  }

  Digits digits(number);
  if (style_ == Style::kShortestScientific) return cased(ShortestScientific(digits, is_float));
  const auto places = static_cast<int>(fraction_.size());
  if (scientific_) digits.RoundToSignificant(places + 1);
  const int exponent = digits.exponent();
  if (scientific_) digits.MultiplyByPowerOfTen(-exponent);
  digits.RoundToPlaces(places);
  if (style_ == Style::kRoman) return aligned(cased(Roman(digits)), kRomanWidth);

  std::string integer = style_ == Style::kHexadecimal ? Hexadecimal(digits.Integer()) : digits.Integer();
  if (blank_zero_ && integer.empty()) return aligned("", width);
  if (integer.empty() && (fraction_.empty() || scientific_)) integer.push_back('0');
  std::string fraction = digits.Fraction(places);
  const bool fits = std::ssize(integer) <= std::ssize(layout) - std::ranges::count(layout, ',');
  if (compact_ && has_point_)
    fraction.resize(std::max(fraction.find_last_not_of('0') + 1, fraction_.rfind('0') + 1));

  std::string body = (!fits         ? layout
                      : scientific_ ? integer
                                    : WriteInteger(integer)) +
                     (has_point_ ? "." : "") + fraction;
  if (!fits) std::ranges::replace_if(body, absl::ascii_isalnum, '#');
  if (scientific_) body += cased(fmt::format("E{:+03}", exponent));
  return aligned(WriteWithSign(currency_ + body, digits.negative()), width);
}

}  // namespace nq::sql
