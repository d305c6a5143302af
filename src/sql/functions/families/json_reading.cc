// Functions that take parts out of JSON, or turn it into other types.
#include <cmath>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "sql/functions/cached.h"
#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"
#include "sql/functions/json/path.h"
#include "sql/functions/json/scan.h"
#include "sql/functions/text/units.h"
#include "types/json_text.h"
#include "types/text_form.h"

namespace nq::sql::json_reading_family {
namespace {

using json::Kind;
using json::KindOf;
using json::Member;
using json::Path;
using Text = std::string_view;
using MaybeText = std::optional<Text>;
using MaybeString = std::optional<std::string>;

MaybeString ScalarText(Text value) {
  if (KindOf(value) == Kind::kNull || KindOf(value) >= Kind::kArray) return std::nullopt;
  return KindOf(value) == Kind::kString ? json::Unquote(value) : std::string(value);
}

template <auto kSyntax>
MaybeText Find(Text text, Text path) {
  return Cached<kSyntax>(path).Find(text);
}

template <auto kSyntax>
MaybeString QueryString(Text text, Text path) {
  const MaybeText value = Find<kSyntax>(text, path);
  return value && value != "null" ? MaybeString(json::Compact(*value)) : std::nullopt;
}

template <auto kSyntax>
MaybeString QueryJson(Text value, Text path_text) {
  const Path& path = Cached<kSyntax>(path_text);
  return path.lax ? path.FindAll(value) : MaybeString(path.Find(value));
}

template <auto kSyntax>
MaybeString QueryScalar(Text text, Text path) {
  const MaybeText value = Find<kSyntax>(text, path);
  return value ? ScalarText(*value) : std::nullopt;
}

template <auto kSyntax>
std::optional<std::vector<std::string>> QueryArray(Text text, Text path) {
  const MaybeText array = Find<kSyntax>(text, path);
  if (!array || KindOf(*array) != Kind::kArray) return std::nullopt;
  std::vector<std::string> elements;
  for (const Member& element : json::Members(*array)) elements.push_back(json::Compact(element.value));
  return elements;
}

template <auto kSyntax>
std::optional<std::vector<MaybeString>> QueryScalars(Text text, Text path) {
  const MaybeText array = Find<kSyntax>(text, path);
  if (!array || KindOf(*array) != Kind::kArray) return std::nullopt;
  std::vector<MaybeString> elements;
  for (const Member& element : json::Members(*array)) {
    if (KindOf(element.value) >= Kind::kArray) return std::nullopt;
    elements.push_back(ScalarText(element.value));
  }
  return elements;
}

// The names of one syntax's four extractors.
struct Extractors {
  Text query;
  Text scalar;
  Text array;
  Text scalars;
};

template <auto kSyntax, auto kJsonQuerySyntax>
void DeclareExtractors(const Extractors& names) {
  const Parameter path = Optional(kString, Value::String("$"));
  Scalar(names.query, Fails::kBySettings)
      .Takes({kString, kString}, kString)
      .Runs(QueryString<kSyntax>)
      .Takes({kJson, kString}, kJson)
      .Runs(QueryJson<kJsonQuerySyntax>);
  for (const TypeKind input : {kString, kJson}) {
    Scalar(names.scalar, Fails::kBySettings).Takes({input, path}, kString).Runs(QueryScalar<kSyntax>);
    Scalar(names.array, Fails::kBySettings)
        .Takes({input, path}, Type::Array(input))
        .Runs(QueryArray<kSyntax>);
    Scalar(names.scalars, Fails::kBySettings)
        .Takes({input, path}, Type::Array(kString))
        .Runs(QueryScalars<kSyntax>);
  }
}

MaybeText MemberNamed(Text value, Text name) {
  const MaybeText member = json::FindMember(value, name);
  return member ? json::FirstValue(*member) : std::nullopt;
}

MaybeText ElementAt(Text value, int64_t index) {
  const MaybeText element = index < 0 ? std::nullopt : json::FindElement(value, index);
  return element ? json::FirstValue(*element) : std::nullopt;
}

void AddLeaves(Text value, std::vector<Text>& leaves) {
  if (KindOf(value) != Kind::kArray) return leaves.push_back(value);
  for (const Member& element : json::Members(value)) AddLeaves(element.value, leaves);
}

std::vector<Text> Flatten(Text value) {
  std::vector<Text> leaves;
  AddLeaves(value, leaves);
  return leaves;
}

struct KeyCollector {
  void Add(Text value, const std::string& prefix, int64_t depth_left, int arrays_left) {
    if (KindOf(value) == Kind::kArray && arrays_left > 0) {
      for (const Member& element : json::Members(value))
        Add(element.value, prefix, depth_left, arrays_left - 1);
    }
    if (KindOf(value) != Kind::kObject || depth_left == 0) return;
    for (const Member& member : json::Members(value)) {
      const std::string name = json::Unquote(member.key);
      const std::string key = prefix + (json::NeedsQuotes(name) ? std::string(member.key) : name);
      if (keys.insert(key).second) CheckResultSize("JSON_KEYS", key_bytes += key.size());
      Add(member.value, key + ".", depth_left - 1, nested_arrays);
    }
  }

  int nested_arrays;  // how many arrays, one directly inside another, to look into
  std::set<std::string> keys = {};
  size_t key_bytes = 0;
};

std::optional<std::vector<std::string>> Keys(Fail fail, Text value, std::optional<int64_t> max_depth,
                                             Text mode_text) {
  const std::string mode = AsciiLower(mode_text);
  if (max_depth && *max_depth <= 0) return fail("max_depth must be positive.");
  if (mode != "strict" && mode != "lax" && mode != "lax recursive")
    return fail("Invalid JSON mode specified: {}", mode_text);
  KeyCollector collector{mode == "strict" ? 0 : mode == "lax" ? 1 : limits::kJsonDepth};
  collector.Add(value, "", max_depth.value_or(INT64_MAX), collector.nested_arrays);
  return std::vector(collector.keys.begin(), collector.keys.end());
}

Text TypeName(Text value) {
  constexpr Text kNames[] = {"null", "boolean", "number", "string", "array", "object"};
  return kNames[static_cast<int>(KindOf(value))];
}

std::optional<int64_t> RoundToInt64(double number) {
  number = std::round(number);
  return number >= -0x1p63 && number < 0x1p63 ? std::optional(static_cast<int64_t>(number)) : std::nullopt;
}

std::optional<bool> ToBool(Fail fail, Text value) {
  if (KindOf(value) != Kind::kBoolean) return fail("The provided JSON input is not a boolean");
  return value == "true";
}

MaybeString ToString(Fail fail, Text value) {
  if (KindOf(value) != Kind::kString) return fail("The provided JSON input is not a string");
  return json::Unquote(value);
}

std::optional<int64_t> ToInt64(Fail fail, Text value) {
  if (KindOf(value) != Kind::kNumber) return fail("The provided JSON input is not an integer");
  if (const auto integer = ParseInt64(value)) return integer;
  const double number = *ParseFloat64(value);
  if (const auto integer = RoundToInt64(number); integer && number == std::round(number)) return integer;
  return fail("The provided JSON number: {} cannot be converted to an int64", value);
}

bool IsExactMode(Text mode) {
  if (mode != "exact" && mode != "round")
    throw QueryError("Invalid `wide_number_mode` specified: " + std::string(mode));
  return mode == "exact";
}

std::optional<double> ToFloat64(Fail fail, Text value, Text mode) {
  const bool exact = IsExactMode(mode);
  if (KindOf(value) != Kind::kNumber) return fail("The provided JSON input is not a number");
  const double number = *ParseFloat64(value);
  if (exact && value.find_first_of(".e") == Text::npos &&
      ParseNumeric(value)->scaled != static_cast<Int128>(number) * Numeric::kOne) {
    return fail("JSON number: {} cannot be converted to FLOAT64 without loss of precision", value);
  }
  return number;
}

std::optional<bool> LaxBool(Text value) {
  if (KindOf(value) == Kind::kNumber) return ParseFloat64(value) != 0.0;
  const std::string text = AsciiLower(ScalarText(value).value_or(""));
  return text == "true" || text == "false" ? std::optional(text == "true") : std::nullopt;
}

std::optional<double> LaxFloat64(Text value) { return ParseFloat64(ScalarText(value).value_or("")); }

std::optional<int64_t> LaxInt64(Text value) {
  if (KindOf(value) == Kind::kBoolean) return value == "true" ? 1 : 0;
  const auto number = ParseBigNumeric(ScalarText(value).value_or(""));
  return number ? sql::ToInt64(*number) : std::nullopt;
}

MaybeString LaxString(Text value) {
  if (KindOf(value) == Kind::kNumber && value.ends_with(".0")) value.remove_suffix(2);
  return ScalarText(value);
}

std::string Parse(Text text, Text mode) {
  return NormalizeJson(text, IsExactMode(mode) ? WideNumbers::kRefuse : WideNumbers::kRound);
}

Parameter WideNumberMode(const char* by_default) {
  return Optional(Parameter(kString).NamedOnly("wide_number_mode"), Value::String(by_default));
}

void Declare() {
  DeclareExtractors<Path::Standard, Path::WithModes>(
      {"JSON_QUERY", "JSON_VALUE", "JSON_QUERY_ARRAY", "JSON_VALUE_ARRAY"});
  DeclareExtractors<Path::Legacy, Path::Legacy>(
      {"JSON_EXTRACT", "JSON_EXTRACT_SCALAR", "JSON_EXTRACT_ARRAY", "JSON_EXTRACT_STRING_ARRAY"});
  Scalar(op::kJsonSubscript, Fails::kNever)
      .Displayed("operator []")
      .Takes({kJson, kInt64}, kJson)
      .Runs(ElementAt)
      .Takes({kJson, kString}, kJson)
      .Runs(MemberNamed);
  Scalar("JSON_FLATTEN").Takes({kJson}, Type::Array(kJson)).Runs(Flatten);
  Scalar("JSON_KEYS")
      .Takes({kJson, Optional(Parameter(kInt64).Named("max_depth")),
              Optional(Parameter(kString).NamedOnly("mode"), Value::String("strict"))},
             Type::Array(kString))
      .Runs(Keys);
  Scalar("JSON_TYPE", Fails::kNever).Takes({kJson}, kString).Runs(TypeName);
  Scalar("PARSE_JSON").Takes({kString, WideNumberMode("exact")}, kJson).Runs(Parse);

  Scalar("BOOL").Takes({kJson}, kBool).Runs(ToBool);
  Scalar("INT64").Takes({kJson}, kInt64).Runs(ToInt64);
  Scalar("FLOAT64").Takes({kJson, WideNumberMode("round")}, kFloat64).Runs(ToFloat64);
  Scalar("STRING").Takes({kJson}, kString).Runs(ToString);
  Scalar("LAX_BOOL", Fails::kNever).Takes({kJson}, kBool).Runs(LaxBool);
  Scalar("LAX_INT64", Fails::kNever).Takes({kJson}, kInt64).Runs(LaxInt64);
  Scalar("LAX_FLOAT64", Fails::kNever).Takes({kJson}, kFloat64).Runs(LaxFloat64);
  Scalar("LAX_STRING", Fails::kNever).Takes({kJson}, kString).Runs(LaxString);
}

const Family family("json", Declare);

}  // namespace
}  // namespace nq::sql::json_reading_family
