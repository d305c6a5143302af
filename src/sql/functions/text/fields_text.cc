#include "sql/functions/text/fields_text.h"

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "types/text_form.h"

namespace nq::sql {

void AppendPadded(int64_t value, int width, char fill, std::string& out) {
  char digits[kMaxScalarText];
  const auto length = WriteInt64(value, digits) - digits;
  if (length < width) out.append(width - length, fill);
  out.append(digits, length);
}

void AppendFraction(int micros, int digits, std::string& out) {
  const size_t start = out.size();
  AppendPadded(micros, 6, '0', out);
  out.resize(start + digits, '0');
}

std::optional<int64_t> TakeNumber(std::string_view& text, const FieldRange& range) {
  int64_t value = 0;
  int digits = 0;
  for (; digits < range.max_digits && !text.empty() && absl::ascii_isdigit(text[0]); ++digits) {
    value = value * 10 + (text[0] - '0');
    text.remove_prefix(1);
  }
  if (digits < range.min_digits || value < range.min || value > range.max) return std::nullopt;
  return value;
}

std::optional<int> TakeFraction(std::string_view& text, int min_digits, int max_digits) {
  int micros = 0;
  int digits = 0;
  for (int unit = 100'000; digits < max_digits && !text.empty() && absl::ascii_isdigit(text[0]); unit /= 10) {
    micros += unit * (text[0] - '0');
    text.remove_prefix(1);
    ++digits;
  }
  if (digits < min_digits) return std::nullopt;
  return micros;
}

bool TakeWord(std::string_view& text, std::string_view word) {
  if (!EqualsIgnoreCase(text.substr(0, word.size()), word)) return false;
  text.remove_prefix(word.size());
  return true;
}

std::optional<int> TakeName(std::string_view& text, std::span<const std::string_view> names, size_t letters) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (TakeWord(text, names[i].substr(0, letters))) return static_cast<int>(i);
  }
  return std::nullopt;
}

}  // namespace nq::sql
