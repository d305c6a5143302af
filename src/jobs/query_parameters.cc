#include "jobs/query_parameters.h"

#include <fmt/format.h>

#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "types/text_form.h"
#include "types/type.h"
#include "types/value.h"

namespace nq::jobs {
namespace {

Type TypeFrom(const Json& json) {
  const std::string name = RequireString(json, "type");
  const auto kind = KindFromName(name);
  if (!kind) throw Invalid(fmt::format("Invalid value for type: {} is not a valid value", name));
  // Refuses: a parameter with a `timestampPrecision` of 12
  if (FindInt(json, "timestampPrecision").value_or(6) != 6)
    throw Unsupported("A timestampPrecision other than 6");
  if (kind == TypeKind::kArray) {
    Type element = TypeFrom(RequireObject(json, "arrayType"));
    if (element.is(TypeKind::kArray)) throw Invalid("A query parameter cannot be an array of arrays");
    return Type::Array(std::move(element));
  }
  if (kind == TypeKind::kRange) {
    Type element = TypeFrom(RequireObject(json, "rangeElementType"));
    if (!element.is(TypeKind::kDate) && !element.is(TypeKind::kDatetime) &&
        !element.is(TypeKind::kTimestamp)) {
      throw Invalid("A RANGE parameter holds DATE, DATETIME or TIMESTAMP");
    }
    return Type::Range(std::move(element));
  }
  if (kind != TypeKind::kStruct) return *kind;
  std::vector<StructField> fields;
  for (const Json& field : ArrayOrEmpty(json, "structTypes")) {
    fields.push_back({FindString(field, "name").value_or(""), TypeFrom(RequireObject(field, "type"))});
  }
  return Type::Struct(std::move(fields));
}

Value ValueFrom(const Json& json, const Type& type, const TimeZone& zone) {
  std::vector<Value> items;
  if (type.is(TypeKind::kArray)) {
    for (const Json& item : ArrayOrEmpty(json, "arrayValues"))
      items.push_back(ValueFrom(item, type.element(), zone));
    return {type, std::move(items)};
  }
  if (const Json* fields = FindObject(json, "structValues");
      fields != nullptr && type.is(TypeKind::kStruct)) {
    for (const StructField& field : type.fields())
      items.push_back(ValueFrom(ObjectOrEmpty(*fields, field.name), field.type, zone));
    return {type, std::move(items)};
  }
  if (const Json* range = FindObject(json, "rangeValue"); range != nullptr && type.is(TypeKind::kRange)) {
    const auto bound = [range](const char* end) {
      return FindString(ObjectOrEmpty(*range, end), "value").value_or("UNBOUNDED");
    };
    return FromText(type, fmt::format("[{}, {})", bound("start"), bound("end")), zone);
  }
  const auto text = FindString(json, "value");
  if (!text) return Value::Null(type);
  if (!type.is(TypeKind::kBytes)) return FromText(type, *text, zone);
  const auto bytes = Base64Decode(*text);
  if (!bytes) throw QueryError("BYTES must be given in base64");
  return {type, *bytes};
}

Json TypeJson(const Type& type) {
  Json json = {{"type", KindName(type.kind())}};
  if (type.is(TypeKind::kArray)) json["arrayType"] = TypeJson(type.element());
  if (type.is(TypeKind::kRange)) json["rangeElementType"] = TypeJson(type.element());
  if (!type.is(TypeKind::kStruct)) return json;
  for (const StructField& field : type.fields())
    json["structTypes"].push_back({{"name", field.name}, {"type", TypeJson(field.type)}});
  return json;
}

}  // namespace

sql::Parameters ParametersFrom(const Json& options, const TimeZone& zone) {
  const Json& given = ArrayOrEmpty(options, "queryParameters");
  if (given.size() > limits::kQueryParameters)
    throw Invalid(
        fmt::format("Too many query parameters: at most {} are allowed.", limits::kQueryParameters));
  const std::string mode = AsciiUpper(FindString(options, "parameterMode").value_or(""));
  if (!mode.empty() && mode != "NAMED" && mode != "POSITIONAL")
    throw Invalid(fmt::format("Invalid value for parameterMode: {} is not a valid value", mode));
  sql::Parameters parameters;
  std::unordered_set<std::string> names;
  for (const Json& parameter : given) {
    const std::string name = mode == "POSITIONAL" ? "" : FindString(parameter, "name").value_or("");
    const Type type = TypeFrom(RequireObject(parameter, "parameterType"));
    Value value;
    try {
      value = ValueFrom(ObjectOrEmpty(parameter, "parameterValue"), type, zone);
    } catch (const Error& error) {
      const std::string shown = name.empty() ? std::to_string(parameters.positional.size() + 1) : name;
      throw QueryError(fmt::format("Unparseable query parameter `{}` in type `{}`, {}", shown,
                                   type.ToString(), error.message));
    }
    if (name.empty()) {
      parameters.positional.push_back(std::move(value));
    } else if (names.insert(AsciiLower(name)).second) {
      parameters.named.emplace_back(name, std::move(value));
    } else {
      throw Invalid(fmt::format("Duplicate query parameter name: {}", name));
    }
  }
  if (!parameters.positional.empty() && (mode == "NAMED" || !parameters.named.empty())) {
    throw Invalid("Named and positional query parameters cannot be mixed: one has no name.");
  }
  return parameters;
}

std::vector<JsonBag> UndeclaredOf(const sql::UndeclaredParameters& parameters) {
  std::vector<JsonBag> described;
  for (const auto& [id, type] : parameters) {
    Json parameter = {{"parameterType", TypeJson(type)}};
    if (!id.starts_with('?')) parameter["name"] = id;
    described.emplace_back(std::move(parameter));
  }
  return described;
}

}  // namespace nq::jobs
