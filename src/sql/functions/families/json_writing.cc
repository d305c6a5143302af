// Functions that make JSON from other values, or change it.
#include "sql/functions/boxed.h"
#include "sql/functions/cached.h"
#include "sql/functions/declare.h"
#include "sql/functions/json/edit.h"
#include "sql/functions/json/encode.h"
#include "sql/functions/json/scan.h"
#include "types/json_text.h"

namespace nq::sql::json_writing_family {
namespace {

using json::Path;
using Text = std::string_view;
using Values = std::span<const Value>;

Value JsonValue(Text text) { return {kJson, NormalizeJson(text)}; }

Value ToJsonString(Values arguments, const TimeZone& /*zone*/) {
  if (arguments[1].is_null()) return Value::Null(kString);
  std::string text = json::ToJsonText(arguments[0]);
  return Value::String(arguments[1].boolean() ? json::Indent(text) : std::move(text));
}

Value ToJson(Values arguments, const TimeZone& /*zone*/) {
  if (arguments[1].is_null()) return Value::Null(kJson);
  return {kJson, json::ToJson(arguments[0], arguments[1].boolean())};
}

Value MakeArray(Values arguments, const TimeZone& zone) {
  std::vector<Value> elements(arguments.begin(), arguments.end());
  return ToJson({{Value(Type::Array(kJson), std::move(elements)), Value::Bool(false)}}, zone);
}

Error BadObject(Text why) { return QueryError("Invalid input to JSON_OBJECT: " + std::string(why)); }

// Of every `stride`-th key and value.
Value MakeObject(Values keys, Values values, size_t stride) {
  std::string out = "{";
  for (size_t i = 0; i < keys.size(); i += stride) {
    if (keys[i].is_null()) throw BadObject("A key cannot be NULL");
    if (i > 0) out += ',';
    AppendJsonString(keys[i].string(), out);
    out.append(":").append(json::ToJson(values[i]));
  }
  return JsonValue(out + "}");
}

Value ObjectFromPairs(Values arguments, const TimeZone& /*zone*/) {
  return MakeObject(arguments, arguments.subspan(arguments.empty() ? 0 : 1), 2);
}

Value ObjectFromArrays(Values arguments, const TimeZone& /*zone*/) {
  if (arguments[0].is_null()) throw BadObject("The keys array cannot be NULL");
  if (arguments[1].is_null()) throw BadObject("The values array cannot be NULL");
  if (arguments[0].items().size() != arguments[1].items().size())
    throw BadObject("The number of keys and values must match");
  return MakeObject(arguments[0].items(), arguments[1].items(), 1);
}

Value Remove(Values arguments, const TimeZone& /*zone*/) {
  if (arguments[0].is_null()) return arguments[0];
  std::string value = arguments[0].string();
  for (const Value& path : arguments.subspan(1)) {
    if (!path.is_null()) value = json::Remove(value, Cached<Path::Strict>(path.string()));
  }
  return {kJson, value};
}

using Edit = std::string (*)(Text value, const Path& path, const Value& item, bool option);

// For (JSON, path, item, ..., option).
template <Edit kEdit>
Value EditEach(Values arguments, const TimeZone& /*zone*/) {
  if (arguments.front().is_null() || arguments.back().is_null()) return arguments.front();
  std::string value = arguments.front().string();
  for (size_t i = 1; i + 2 < arguments.size(); i += 2) {
    if (arguments[i].is_null()) continue;
    value = NormalizeJson(kEdit(value, Cached<Path::Strict>(arguments[i].string()), arguments[i + 1],
                                arguments.back().boolean()));
  }
  return {kJson, value};
}

std::string SetItem(Text value, const Path& path, const Value& item, bool create_if_missing) {
  return json::Set(value, path, json::ToJson(item), create_if_missing);
}

template <auto kAdd>
std::string AddItems(Text value, const Path& path, const Value& item, bool each_element) {
  const bool spreads = each_element && item.type().is(kArray) && !item.is_null();
  std::vector<std::string> items;
  for (const Value& element : spreads ? Values(item.items()) : Values(&item, 1))
    items.push_back(json::ToJson(element));
  return kAdd(value, path, items);
}

std::string StripNulls(Text value, std::optional<Text> path, std::optional<bool> include_arrays,
                       std::optional<bool> remove_empty) {
  if (!path || !include_arrays || !remove_empty) return std::string(value);
  return json::StripNulls(value, Cached<Path::Strict>(*path), *include_arrays, *remove_empty);
}

Parameter Flag(const char* name, bool by_default) {
  return Optional(Parameter(kBool).NamedOnly(name), Value::Bool(by_default));
}

template <Edit kEdit>
void DeclareEdit(Text name, const char* option) {
  Scalar(name)
      .Takes({kJson, kString, kAny, Repeated(kString), Repeated(kAny), Flag(option, true)}, kJson)
      .LowersSafely(Boxed(name, kJson, EditEach<kEdit>));
}

void Declare() {
  Scalar("TO_JSON_STRING", Fails::kBySettings)
      .Takes({kAny, Optional(kBool, Value::Bool(false))}, kString)
      .LowersSafely(Boxed("to_json_string", kString, ToJsonString));
  Scalar("TO_JSON")
      .Takes({kAny, Flag("stringify_wide_numbers", false)}, kJson)
      .LowersSafely(Boxed("to_json", kJson, ToJson));
  Scalar("JSON_ARRAY").Takes({Repeated(kAny)}, kJson).LowersSafely(Boxed("json_array", kJson, MakeArray));
  Scalar("JSON_OBJECT")
      .Takes({Repeated(kString), Repeated(kAny)}, kJson)
      .LowersSafely(Boxed("json_from_pairs", kJson, ObjectFromPairs))
      .Takes({Type::Array(kString), kAnyArray}, kJson)
      .LowersSafely(Boxed("json_from_arrays", kJson, ObjectFromArrays));

  Scalar("JSON_REMOVE")
      .Takes({kJson, kString, Repeated(kString)}, kJson)
      .LowersSafely(Boxed("json_remove", kJson, Remove));
  DeclareEdit<SetItem>("JSON_SET", "create_if_missing");
  DeclareEdit<AddItems<json::Insert>>("JSON_ARRAY_INSERT", "insert_each_element");
  DeclareEdit<AddItems<json::Append>>("JSON_ARRAY_APPEND", "append_each_element");
  Scalar("JSON_STRIP_NULLS")
      .Takes({kJson, Optional(kString, Value::String("$")), Flag("include_arrays", true),
              Flag("remove_empty", false)},
             kJson)
      .Runs(StripNulls);
}

const Family family("json", Declare);

}  // namespace
}  // namespace nq::sql::json_writing_family
