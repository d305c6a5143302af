// Between text, bytes and code points: base 2 to base 64, and CAST of BYTES with a FORMAT.
#include <absl/strings/ascii.h>

#include <algorithm>

#include "sql/functions/declare.h"
#include "sql/functions/text/unicode.h"
#include "sql/functions/text/units.h"

namespace nq::sql::string_encoding_family {
namespace {

using Text = std::string_view;
using MaybeString = std::optional<std::string>;

// An alphabet of 2^bits digits, in capitals.
struct Radix {
  int bits;
  Text digits;
};
constexpr Radix kBase2{1, "01"};
constexpr Radix kBase8{3, "01234567"};
constexpr Radix kBase32{5, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"};

// Zero bits make up whole digits: before the bytes, so that they read as one number, or else after them.
std::string Encode(Text bytes, Radix radix, bool as_number) {
  std::string out;
  unsigned held = 0;
  int count = as_number ? static_cast<int>((radix.bits - bytes.size() * 8 % radix.bits) % radix.bits) : 0;
  const auto digit = [&radix](unsigned value) { return radix.digits[value % radix.digits.size()]; };
  for (const unsigned char byte : bytes) {
    held = held << 8 | byte;
    for (count += 8; count >= radix.bits; count -= radix.bits) out += digit(held >> (count - radix.bits));
  }
  if (count > 0) out += digit(held << (radix.bits - count));
  return out;
}

MaybeString Decode(Text text, Radix radix, bool as_number) {
  std::string out;
  unsigned held = 0;
  int count = as_number ? static_cast<int>((8 - text.size() * radix.bits % 8) % 8) : 0;
  const bool has_spare_byte = count > 8 - radix.bits;
  for (const char letter : text) {
    const size_t value = radix.digits.find(absl::ascii_toupper(letter));
    if (value == Text::npos) return std::nullopt;
    held = held << radix.bits | value;
    count += radix.bits;
    if (count >= 8) out += static_cast<char>(held >> (count -= 8));
  }
  if (has_spare_byte && out.starts_with('\0')) out.erase(0, 1);
  return count < radix.bits ? MaybeString(out) : std::nullopt;
}

std::string ToBase32(Text bytes) {
  std::string out = Encode(bytes, kBase32, /*as_number=*/false);
  out.resize((out.size() + 7) / 8 * 8, '=');
  return out;
}

MaybeString FromBase32(Fail fail, Text text) {
  MaybeString bytes = Decode(text.substr(0, text.find_last_not_of('=') + 1), kBase32, /*as_number=*/false);
  return bytes ? bytes : fail("Failed to decode invalid base32 string");
}

MaybeString FromBase64(Fail fail, Text text) {
  std::string compact(text);
  std::erase_if(compact, absl::ascii_isspace);
  MaybeString bytes = Base64Decode(compact);
  return bytes ? bytes : fail("Failed to decode invalid base64 string");
}

MaybeString FromHex(Fail fail, Text text) {
  MaybeString bytes = text.size() % 2 == 0 ? HexDecode(text) : HexDecode("0" + std::string(text));
  return bytes ? bytes : fail("Failed to decode invalid hexadecimal string: {}", text);
}

std::string ToMimeBase64(Text bytes) {
  constexpr size_t kBytesPerLine = 57;
  std::string out;
  for (size_t start = 0; start < bytes.size(); start += kBytesPerLine) {
    out.append(start == 0 ? "" : "\n").append(Base64Encode(bytes.substr(start, kBytesPerLine)));
  }
  return out;
}

// For the formats that leave the bytes as they are.
MaybeString Unchanged(Fail fail, Text text, Text name, Text format) {
  if (name != "ASCII" && name != "UTF-8" && name != "UTF8") return fail("Invalid format '{}'", format);
  if (name == "ASCII" ? std::ranges::all_of(text, absl::ascii_isascii) : IsValidUtf8(text))
    return std::string(text);
  return fail("The value is not valid {}", name);
}

MaybeString CastToString(Fail fail, Text bytes, Text format, Text /*zone*/) {
  const std::string name = AsciiUpper(format);
  if (name == "HEX" || name == "BASE16") return HexEncode(bytes);
  if (name == "BASE2" || name == "BASE8")
    return Encode(bytes, name == "BASE2" ? kBase2 : kBase8, /*as_number=*/true);
  if (name == "BASE32") return ToBase32(bytes);
  if (name == "BASE64") return Base64Encode(bytes);
  if (name == "BASE64M") return ToMimeBase64(bytes);
  return Unchanged(fail, bytes, name, format);
}

MaybeString CastToBytes(Fail fail, Text text, Text format, Text /*zone*/) {
  const std::string name = AsciiUpper(format);
  if (name == "HEX" || name == "BASE16") return FromHex(fail, text);
  if (name == "BASE2" || name == "BASE8") {
    MaybeString bytes = Decode(text, name == "BASE2" ? kBase2 : kBase8, /*as_number=*/true);
    return bytes ? bytes : fail("Failed to decode invalid {} string", name);
  }
  if (name == "BASE32") return FromBase32(fail, text);
  if (name == "BASE64" || name == "BASE64M") return FromBase64(fail, text);
  return Unchanged(fail, text, name, format);
}

template <typename Unit>
int64_t FirstUnit(Text text) {
  return text.empty() ? 0 : Unit::Take(text);
}

std::optional<int64_t> FirstAscii(Fail fail, Text text) {
  const int64_t first = FirstUnit<Characters>(text);
  if (first < 0x80) return first;
  return fail("Argument to ASCII is not a structurally valid ASCII string: '{}'", text);
}

template <typename Unit>
std::vector<int64_t> ToCodePoints(Text text) {
  std::vector<int64_t> units;
  while (!text.empty()) units.push_back(Unit::Take(text));
  return units;
}

template <typename Unit>
MaybeString FromCodePoint(Fail fail, int64_t unit) {
  if (!Unit::IsValid(unit))
    return fail("Invalid {} {}", std::is_same_v<Unit, Bytes> ? "ASCII value" : "codepoint", unit);
  std::string out;
  Unit::Append(static_cast<char32_t>(unit), out);
  return out;
}

template <typename Unit>
MaybeString FromCodePoints(Fail fail, List<int64_t> units) {
  std::string out;
  for (size_t i = 0; i < units.size(); ++i) {
    const MaybeString unit = units.IsNull(i) ? std::nullopt : FromCodePoint<Unit>(fail, units[i]);
    if (!unit) return std::nullopt;
    out += *unit;
  }
  return out;
}

void Declare() {
  Scalar("TO_HEX", Fails::kNever).Takes({kBytes}, kString).Runs(HexEncode);
  Scalar("TO_BASE32", Fails::kNever).Takes({kBytes}, kString).Runs(ToBase32);
  Scalar("TO_BASE64", Fails::kNever).Takes({kBytes}, kString).Runs(Base64Encode);
  Scalar("FROM_HEX").Takes({kString}, kBytes).Runs(FromHex);
  Scalar("FROM_BASE32").Takes({kString}, kBytes).Runs(FromBase32);
  Scalar("FROM_BASE64").Takes({kString}, kBytes).Runs(FromBase64);
  Scalar("SAFE_CONVERT_BYTES_TO_STRING", Fails::kNever).Takes({kBytes}, kString).Runs(ReplaceInvalidUtf8);
  Scalar(op::kCastFormat)
      .Takes({kBytes, kString, kString}, kString)
      .Runs(CastToString)
      .Takes({kString, kString, kString}, kBytes)
      .Runs(CastToBytes);

  const Type numbers = Type::Array(kInt64);
  Scalar("ASCII").Takes({kString}, kInt64).Runs(FirstAscii).Takes({kBytes}, kInt64).Runs(FirstUnit<Bytes>);
  Scalar("UNICODE", Fails::kNever).Takes({kString}, kInt64).Runs(FirstUnit<Characters>);
  Scalar("CHR").Takes({kInt64}, kString).Runs(FromCodePoint<Characters>);
  Scalar("TO_CODE_POINTS", Fails::kNever)
      .Takes({kString}, numbers)
      .Runs(ToCodePoints<Characters>)
      .Takes({kBytes}, numbers)
      .Runs(ToCodePoints<Bytes>);
  Scalar("CODE_POINTS_TO_STRING").Takes({numbers}, kString).Runs(FromCodePoints<Characters>);
  Scalar("CODE_POINTS_TO_BYTES").Takes({numbers}, kBytes).Runs(FromCodePoints<Bytes>);
}

const Family family("string", Declare);

}  // namespace
}  // namespace nq::sql::string_encoding_family
