#include "base/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <simdjson.h>

#include <algorithm>

namespace nq {

std::string AsciiLower(std::string_view text) { return absl::AsciiStrToLower(text); }
std::string AsciiUpper(std::string_view text) { return absl::AsciiStrToUpper(text); }
bool EqualsIgnoreCase(std::string_view a, std::string_view b) { return absl::EqualsIgnoreCase(a, b); }
std::string_view TrimSpace(std::string_view text) { return absl::StripAsciiWhitespace(text); }

std::vector<std::string> Split(std::string_view text, char separator) {
  return absl::StrSplit(text, separator);
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  return absl::StrJoin(parts, separator);
}

bool IsValidUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

size_t Utf8Length(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string Base64Encode(std::string_view bytes) { return absl::Base64Escape(bytes); }

std::optional<std::string> Base64Decode(std::string_view text) {
  std::string bytes;
  if (absl::Base64Unescape(text, &bytes) || absl::WebSafeBase64Unescape(text, &bytes)) return bytes;
  return std::nullopt;
}

std::string HexEncode(std::string_view bytes) { return absl::BytesToHexString(bytes); }

std::optional<std::string> HexDecode(std::string_view text) {
  std::string bytes;
  if (absl::HexStringToBytes(text, &bytes)) return bytes;
  return std::nullopt;
}

}  // namespace nq
