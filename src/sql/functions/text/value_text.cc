#include "sql/functions/text/value_text.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text.h"
#include "base/thread_context.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

using enum TypeKind;

std::string Escape(std::string_view text, bool is_bytes, char quote) {
  std::string out;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const size_t named = is_bytes ? std::string_view::npos : std::string_view("\n\r\t").find(letter);
    if (named != std::string_view::npos) {
      out += {'\\', "nrt"[named]};
    } else if (byte < 0x20 || byte == 0x7F || (is_bytes && byte > 0x7F)) {
      out += fmt::format("\\x{:02x}", byte);
    } else {
      if (letter == '\\' || letter == quote) out += '\\';
      out += letter;
    }
  }
  return out;
}

std::string Quote(std::string_view text, bool is_bytes = false) {
  const bool only_double =
      text.find('"') != std::string_view::npos && text.find('\'') == std::string_view::npos;
  const char quote = only_double ? '\'' : '"';
  return quote + Escape(text, is_bytes, quote) + quote;
}

std::string Items(const Value& value, const TimeZone& zone,
                  std::string (*spell)(const Value&, const TimeZone&)) {
  std::vector<std::string> items;
  items.reserve(value.items().size());
  for (const Value& item : value.items()) {
    ThreadContext::CheckCancelled();
    items.push_back(spell(item, zone));
  }
  return Join(items, ", ");
}

}  // namespace

std::string ReadableText(const Value& value, const TimeZone& zone) {
  if (value.is_null()) return "NULL";
  switch (value.type().kind()) {
    case kArray:
      return "[" + Items(value, zone, ReadableText) + "]";
    case kStruct:
      return "(" + Items(value, zone, ReadableText) + ")";
    case kBytes:
      return Escape(value.string(), /*is_bytes=*/true, '\\');
    case kNumeric:
    case kBigNumeric:
    case kFloat64: {
      const std::string text = ToText(value);
      return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    }
    default:
      return ToText(value, zone);
  }
}

std::string LiteralText(const Value& value, const TimeZone& zone) {
  if (value.is_null()) return "NULL";
  switch (value.type().kind()) {
    case kInt64:
    case kBool:
      return ToText(value);
    case kFloat64:
      return std::isfinite(value.float64()) ? ReadableText(value)
                                            : "CAST(" + Quote(ToText(value)) + " AS FLOAT64)";
    case kString:
      return Quote(value.string());
    case kBytes:
      return "b" + Quote(value.string(), /*is_bytes=*/true);
    case kInterval:
      return "INTERVAL " + Quote(ToText(value)) + " YEAR TO SECOND";
    case kGeography:
      return "ST_GeogFromText(" + Quote(ToText(value)) + ")";
    case kArray:
      return "[" + Items(value, zone, LiteralText) + "]";
    case kStruct:
      return (value.items().size() < 2 ? "STRUCT(" : "(") + Items(value, zone, LiteralText) + ")";
    default:
      return value.type().ToString() + " " + Quote(ToText(value, zone));
  }
}

}  // namespace nq::sql
