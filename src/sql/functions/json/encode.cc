#include "sql/functions/json/encode.h"

#include <cmath>

#include "base/text.h"
#include "base/thread_context.h"
#include "sql/functions/text/units.h"
#include "types/json_text.h"
#include "types/text_form.h"

namespace nq::sql::json {
namespace {

using enum TypeKind;

enum class Numbers { kTextRules, kStringifyWide, kNeverQuoted };

bool IsSafeInteger(const std::string& digits) {
  constexpr int64_t kLimit = int64_t{1} << 53;
  const auto integer = ParseInt64(digits);
  return integer && *integer >= -kLimit && *integer <= kLimit;
}

bool SurvivesFloat64(const std::string& digits) {
  return digits.find('.') != std::string::npos &&
         ParseBigNumeric(Spell(WriteFloat64, *ParseFloat64(digits))) == ParseBigNumeric(digits);
}

void Append(const Value& value, Numbers numbers, std::string& out);

void AppendItems(const Value& value, Numbers numbers, std::string& out) {
  const Type& type = value.type();
  out += type.is(kArray) ? '[' : '{';
  for (size_t i = 0; i < value.items().size(); ++i) {
    if (i > 0) out += ',';
    if (!type.is(kArray)) {
      AppendJsonString(type.is(kStruct) ? type.fields()[i].name : i == 0 ? "start" : "end", out);
      out += ':';
    }
    Append(value.items()[i], numbers, out);
    ThreadContext::CheckCancelled();
    CheckResultSize("a JSON function", out.size());
  }
  out += type.is(kArray) ? ']' : '}';
}

void Append(const Value& value, Numbers numbers, std::string& out) {
  if (value.is_null()) {
    out += "null";
    return;
  }
  switch (value.type().kind()) {
    case kArray:
    case kStruct:
    case kRange:
      return AppendItems(value, numbers, out);
    case kBool:
    case kJson:
      out += ToText(value);
      return;
    case kInt64:
    case kNumeric:
    case kBigNumeric: {
      const std::string digits = ToText(value);
      const bool bare = numbers == Numbers::kNeverQuoted || IsSafeInteger(digits) ||
                        (numbers == Numbers::kStringifyWide && SurvivesFloat64(digits));
      out += bare ? digits : '"' + digits + '"';
      return;
    }
    case kFloat64:
      if (!std::isfinite(value.float64())) return AppendJsonString(Spell(WriteFloat64, value.float64()), out);
      if (numbers != Numbers::kTextRules) return AppendJsonDouble(value.float64(), out);
      out += value.float64() == 0 ? "0" : ToText(value);
      return;
    case kString:
      return AppendJsonString(value.string(), out);
    case kBytes:
      return AppendJsonString(Base64Encode(value.string()), out);
    case kDatetime:
      return AppendJsonString(Spell(WriteDatetime, value.int64(), 'T'), out);
    case kTimestamp:
      return AppendJsonString(Spell(WriteDatetime, value.int64(), 'T') + 'Z', out);
    case kInterval:
      return AppendJsonString(Spell(WriteIntervalIso, value.interval()), out);
    default:
      return AppendJsonString(ToText(value), out);
  }
}

}  // namespace

std::string ToJsonText(const Value& value) {
  std::string out;
  Append(value, Numbers::kTextRules, out);
  return out;
}

std::string ToJson(const Value& value, bool stringify_wide_numbers) {
  std::string out;
  Append(value, stringify_wide_numbers ? Numbers::kStringifyWide : Numbers::kNeverQuoted, out);
  return NormalizeJson(out, WideNumbers::kRefuse);
}

}  // namespace nq::sql::json
