#include "sql/functions/printf/printf.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "sql/functions/json/scan.h"
#include "sql/functions/text/digits.h"
#include "sql/functions/text/fields_text.h"
#include "sql/functions/text/units.h"
#include "sql/functions/text/value_text.h"

namespace nq::sql {
namespace {

using Specifier = PrintfPattern::Specifier;
using enum TypeKind;

bool IsOneOf(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

int64_t TakeSize(std::string_view& rest) {
  if (TakeWord(rest, "*")) return Specifier::kFromArgument;
  return TakeNumber(rest, {1, 18, 0, INT64_MAX}).value_or(Specifier::kAbsent);
}

// Parts the first `length` digits into groups.
std::string Group(const std::string& digits, size_t length, size_t size, char separator) {
  std::string out;
  for (size_t i = 0; i < length; ++i) {
    if (i > 0 && (length - i) % size == 0) out += separator;
    out += digits[i];
  }
  return out.append(digits, length);
}

std::string Align(const Specifier& specifier, std::string prefix, const std::string& body,
                  bool may_fill_zeros) {
  const int64_t missing =
      std::max<int64_t>(0, specifier.width - std::ssize(prefix) - static_cast<int64_t>(Utf8Length(body)));
  if (specifier.has('-')) return prefix.append(body).append(missing, ' ');
  if (specifier.has('0') && may_fill_zeros) return prefix.append(missing, '0').append(body);
  return prefix.insert(0, missing, ' ').append(body);
}

std::string Sign(const Specifier& specifier, bool negative) {
  return negative ? "-" : specifier.has('+') ? "+" : specifier.has(' ') ? " " : "";
}

std::string Integer(const Specifier& specifier, int64_t value) {
  const bool decimal = IsOneOf(specifier.letter, "di");
  const bool hexadecimal = IsOneOf(specifier.letter, "xX");
  if (!decimal && value < 0) {
    throw QueryError(fmt::format("Invalid argument to FORMAT: %{} cannot take the negative value {}",
                                 specifier.letter, value));
  }
  const uint64_t magnitude = value < 0 ? -static_cast<uint64_t>(value) : value;
  std::string digits =
      fmt::format(fmt::runtime(decimal ? "{}" : fmt::format("{{:{}}}", specifier.letter)), magnitude);
  if (specifier.precision == 0 && value == 0) digits.clear();
  digits.insert(0, std::max<int64_t>(0, specifier.precision - std::ssize(digits)), '0');
  if (specifier.has('\'')) digits = Group(digits, digits.size(), decimal ? 3 : 4, hexadecimal ? ':' : ',');
  std::string prefix = Sign(specifier, value < 0);
  if (specifier.has('#') && !decimal && value != 0)
    prefix += hexadecimal ? std::string{'0', specifier.letter} : "0";
  return Align(specifier, prefix, digits, specifier.precision < 0);
}

// As printf would write the magnitude, were it a double.
std::string DecimalText(Digits digits, char letter, int precision, bool keep_point) {
  bool scientific = letter == 'e';
  if (letter == 'g') {
    precision = std::max(precision, 1);
    digits.RoundToSignificant(precision);
    scientific = digits.exponent() < -4 || digits.exponent() >= precision;
    precision -= scientific ? 1 : digits.exponent() + 1;
  }
  if (scientific) digits.RoundToSignificant(precision + 1);
  const int exponent = digits.exponent();
  if (scientific) digits.MultiplyByPowerOfTen(-exponent);
  digits.RoundToPlaces(precision);
  std::string fraction = digits.Fraction(precision);
  if (letter == 'g' && !keep_point) fraction.resize(fraction.find_last_not_of('0') + 1);
  return fmt::format("{:0>1}{}{}{}", digits.Integer(), fraction.empty() && !keep_point ? "" : ".", fraction,
                     scientific ? fmt::format("e{:+03}", exponent) : "");
}

std::string Real(const Specifier& specifier, const Value& value) {
  const char letter = AsciiLower({&specifier.letter, 1})[0];
  const int precision = specifier.precision < 0 ? 6 : static_cast<int>(specifier.precision);
  std::string text;
  bool negative = false;
  bool finite = true;
  if (value.type().is(kFloat64)) {
    negative = std::signbit(value.float64()) && !std::isnan(value.float64());
    finite = std::isfinite(value.float64());
    const std::string format = fmt::format("{{:{}.{}{}}}", specifier.has('#') ? "#" : "", precision, letter);
    text = fmt::format(fmt::runtime(format), std::abs(value.float64()));
  } else {
    const Digits digits(value);
    negative = digits.negative();
    text = DecimalText(digits, letter, precision, specifier.has('#'));
  }
  if (specifier.has('\'') && finite)
    text = Group(text, std::min(text.find_first_of(".e"), text.size()), 3, ',');
  return Align(specifier, Sign(specifier, negative), letter == specifier.letter ? text : AsciiUpper(text),
               finite);
}

std::string Convert(const Specifier& specifier, const Value& value, const TimeZone& zone) {
  if (IsOneOf(specifier.letter, "dioxX")) return Integer(specifier, value.int64());
  if (IsOneOf(specifier.letter, "fFeEgG")) return Real(specifier, value);
  std::string text = specifier.letter == 'T'   ? LiteralText(value, zone)
                     : specifier.letter == 'P' ? json::Indent(value.string())
                                               : ReadableText(value, zone);
  if (specifier.precision >= 0) text.resize(Characters::Prefix(text, specifier.precision));
  return Align(specifier, "", text, /*may_fill_zeros=*/false);
}

}  // namespace

PrintfPattern PrintfPattern::Compile(std::string_view pattern) {
  PrintfPattern compiled;
  compiled.pattern_ = pattern;
  std::string text;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char first = rest[0];
    rest.remove_prefix(1);
    if (first != '%' || TakeWord(rest, "%")) {
      text += first;
      continue;
    }
    Specifier specifier{std::exchange(text, {}),
                        std::string(rest.substr(0, rest.find_first_not_of("-+ #0'")))};
    rest.remove_prefix(specifier.flags.size());
    specifier.width = TakeSize(rest);
    if (TakeWord(rest, ".")) {
      specifier.precision = TakeSize(rest);
      if (specifier.precision == Specifier::kAbsent) specifier.precision = 0;
    }
    if (rest.empty() || !IsOneOf(rest[0], "dioxXfFeEgGstTpP")) {
      throw QueryError(fmt::format("Invalid format specifier character \"{}\" in FORMAT string: {}",
                                   rest.substr(0, Characters::Prefix(rest, 1)), pattern));
    }
    specifier.letter = static_cast<char>(Bytes::Take(rest));
    for (const int64_t size : {specifier.width, specifier.precision}) {
      if (size == Specifier::kFromArgument) compiled.argument_letters_ += '*';
    }
    compiled.argument_letters_ += specifier.letter;
    compiled.specifiers_.push_back(std::move(specifier));
  }
  compiled.text_after_ = text;
  return compiled;
}

// Messages count the pattern as the first argument.
void PrintfPattern::CheckCount(size_t count) const {
  if (count == argument_letters_.size()) return;
  throw QueryError(fmt::format("Too {} arguments to FORMAT for pattern \"{}\"; Expected {}; Got {}",
                               count < argument_letters_.size() ? "few" : "many", pattern_,
                               argument_letters_.size() + 1, count + 1));
}

void PrintfPattern::CheckType(size_t index, const Type& type) const {
  const auto require = [&](std::string_view letters, bool suits, std::string_view expected) {
    if (suits || !IsOneOf(argument_letters_[index], letters)) return;
    throw QueryError(fmt::format("Invalid type for argument {} to FORMAT; Expected {}; Got {}", index + 2,
                                 expected, type.ToString()));
  };
  require("*dioxX", type.is(kInt64), "integer");
  require("fFeEgG", type.is_number() && !type.is(kInt64), "FLOAT64, NUMERIC or BIGNUMERIC");
  require("s", type.is(kString), "STRING");
  require("pP", type.is(kJson), "JSON");
}

void PrintfPattern::CheckTypes(std::span<const std::optional<Type>> types) const {
  CheckCount(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i]) CheckType(i, *types[i]);
  }
}

std::optional<std::string> PrintfPattern::Apply(std::span<const Value> arguments,
                                                const TimeZone& zone) const {
  CheckCount(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].is_null() && !IsOneOf(argument_letters_[i], "tT")) return std::nullopt;
    CheckType(i, arguments[i].type());
  }
  constexpr auto kMaxSize = static_cast<int64_t>(limits::kPaddedBytes);
  std::string out;
  auto next = arguments.begin();
  for (Specifier specifier : specifiers_) {
    if (specifier.width == Specifier::kFromArgument) {
      const int64_t width = std::max((next++)->int64(), -INT64_MAX);
      if (width < 0) specifier.flags += '-';
      specifier.width = std::abs(width);
    }
    if (specifier.precision == Specifier::kFromArgument) specifier.precision = (next++)->int64();
    if (specifier.width > kMaxSize || specifier.precision > kMaxSize) {
      throw QueryError("Output string too long while evaluating FORMAT; limit " + std::to_string(kMaxSize));
    }
    out.append(specifier.text_before).append(Convert(specifier, *next++, zone));
    CheckResultSize("FORMAT", out.size());
  }
  return out + text_after_;
}

}  // namespace nq::sql
