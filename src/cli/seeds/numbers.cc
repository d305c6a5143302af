#include "cli/seeds/numbers.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "types/decimal.h"
#include "types/text_form.h"

namespace nq::cli {
namespace {

constexpr std::string_view kDigits = "0123456789";

// Without the zeros at either end.
std::string SignificantDigits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return kDigits.find(c) == std::string_view::npos; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

bool SurvivesAsFloat(std::string_view number) {
  const std::string digits = SignificantDigits(number);
  const std::optional<double> value = ParseFloat64(number);
  if (digits.empty()) return true;
  if (!value || !std::isfinite(*value)) return false;
  // The shortest spelling may differ in its last digit from the one that is rounded to as many.
  return digits == SignificantDigits(fmt::format("{}", *value)) ||
         digits ==
             SignificantDigits(fmt::format("{:.{}e}", *value, std::min<size_t>(digits.size() - 1, 100)));
}

}  // namespace

void NumberType::See(std::string_view number) {
  const bool whole = number.find_first_of(".eE") == std::string_view::npos;
  constexpr size_t kFitsEveryType = 15;
  if (whole && number.size() <= kFitsEveryType) return;
  whole_ = whole_ && whole;
  int64_ = int64_ && whole && ParseInt64(number);
  float64_ = float64_ && SurvivesAsFloat(number);
  numeric_ = numeric_ && ParseNumeric(number, ExtraDigits::kRefuse);
  big_numeric_ = big_numeric_ && (numeric_ || ParseBigNumeric(number, ExtraDigits::kRefuse));
}

TypeKind NumberType::kind() const {
  if (whole_) return int64_ ? TypeKind::kInt64 : TypeKind::kString;
  if (float64_) return TypeKind::kFloat64;
  if (numeric_) return TypeKind::kNumeric;
  return big_numeric_ ? TypeKind::kBigNumeric : TypeKind::kString;
}

std::optional<std::string> PlainNumber(std::string_view text, char decimal_mark) {
  if (text.empty() || (text[0] == '0' && text.size() > 1 && kDigits.find(text[1]) != std::string_view::npos))
    return std::nullopt;
  if (text.find_first_not_of(kDigits) == std::string_view::npos) return std::string(text);
  // "12E3" is likelier a code, and "555 123 456" a telephone number.
  static constexpr std::string_view kPattern =
      R"(-?(?:(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{1}'\x{{2019}}\x{{A0}}\x{{202F}}]\d{{3}})+)(?:[{0}]\d+)?)"
      R"(|[1-9]\d{{0,2}}(?: \d{{3}})+[{0}]\d+|[{0}]\d+|\d[{0}]\d+[eE][-+]?\d+|\d[eE][-+]\d+))";
  static const RE2 kWithPoint(fmt::format(kPattern, '.', ','));
  static const RE2 kWithComma(fmt::format(kPattern, ',', '.'));
  if (!RE2::FullMatch(text, decimal_mark == '.' ? kWithPoint : kWithComma)) return std::nullopt;
  std::string plain;
  for (const char c : text) {
    if (c == decimal_mark) plain += plain.empty() || plain == "-" ? "0." : ".";
    if (std::string_view("0123456789-+eE").find(c) != std::string_view::npos) plain += c;
  }
  return plain;
}

}  // namespace nq::cli
