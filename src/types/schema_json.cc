#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "types/schema.h"

namespace nq {
namespace {

constexpr std::pair<const char*, std::string Field::*> kTextMembers[] = {
    {"description", &Field::description},
    {"defaultValueExpression", &Field::default_expression},
    {"collation", &Field::collation},
    {"roundingMode", &Field::rounding_mode},
};

Json FieldsToJson(const Schema& fields) {
  Json list = Json::array();
  for (const Field& field : fields) {
    Json& json = list.emplace_back(Json::object());
    json["name"] = field.name;
    json["type"] = RestTypeName(field.kind);
    json["mode"] = ModeName(field.mode);
    if (field.kind == TypeKind::kStruct) json["fields"] = FieldsToJson(field.fields);
    if (field.kind == TypeKind::kRange) json["rangeElementType"]["type"] = KindName(field.range_element);
    if (field.max_length) json["maxLength"] = std::to_string(*field.max_length);
    if (field.precision) json["precision"] = std::to_string(*field.precision);
    if (field.scale) json["scale"] = std::to_string(*field.scale);
    for (const auto& [key, member] : kTextMembers) {
      if (!(field.*member).empty()) json[key] = field.*member;
    }
    if (!field.policy_tags.empty()) json["policyTags"]["names"] = field.policy_tags;
  }
  return list;
}

Mode ModeFromJson(const Json& json) {
  const std::string name = FindString(json, "mode").value_or("");
  for (const Mode mode : {Mode::kNullable, Mode::kRequired, Mode::kRepeated}) {
    if (name.empty() || EqualsIgnoreCase(name, ModeName(mode))) return mode;
  }
  throw Invalid(fmt::format("Invalid value for mode: {} is not a valid value", name));
}

TypeKind KindFromJson(const Json& json) {
  const std::string name = RequireString(json, "type");
  const auto kind = KindFromName(name);
  if (!kind || kind == TypeKind::kArray)
    throw Invalid(fmt::format("Invalid value for type: {} is not a valid value", name));
  return *kind;
}

std::optional<int> SmallInt(const Json& json, std::string_view key) {
  const auto number = FindInt(json, key);
  return number ? std::optional<int>(std::clamp<int64_t>(*number, -1, 1000)) : std::nullopt;
}

Field FieldFromJson(const Json& json) {
  Field field{.name = RequireString(json, "name"), .kind = KindFromJson(json), .mode = ModeFromJson(json)};
  RefuseMembers(json, "A column",
                {"categories", "dataGovernanceTagsInfo", "dataPolicies", "dataPolicyList",
                 "foreignTypeDefinition", "generatedColumn"});
  field.fields = SchemaFromJson(json);
  if (field.kind != TypeKind::kStruct && !field.fields.empty()) {
    throw Invalid(fmt::format("Field {} has nested fields but is not of type RECORD", field.name));
  }
  if (field.kind == TypeKind::kRange) {
    field.range_element = KindFromJson(RequireObject(json, "rangeElementType"));
    if (field.range_element != TypeKind::kDate && field.range_element != TypeKind::kDatetime &&
        field.range_element != TypeKind::kTimestamp) {
      throw Invalid(fmt::format("Field {}: a RANGE holds DATE, DATETIME or TIMESTAMP", field.name));
    }
  }
  field.max_length = FindInt(json, "maxLength");
  field.precision = SmallInt(json, "precision");
  field.scale = SmallInt(json, "scale");
  // Refuses: picosecond timestamps, as a `timestampPrecision` of 12 or `TIMESTAMP(12)`
  if (FindInt(json, "timestampPrecision").value_or(6) != 6)
    throw Unsupported("A timestampPrecision other than 6");
  for (const auto& [key, member] : kTextMembers) field.*member = FindString(json, key).value_or("");
  field.policy_tags = StringList(ObjectOrEmpty(json, "policyTags"), "names");
  return field;
}

}  // namespace

Json SchemaToJson(const Schema& schema) {
  Json json = Json::object();
  json["fields"] = FieldsToJson(schema);
  return json;
}

Schema SchemaFromJson(const Json& json) {
  RefuseMembers(json, "A schema", {"foreignTypeInfo"});
  Schema schema;
  for (const Json& field : ArrayOrEmpty(json, "fields")) schema.push_back(FieldFromJson(field));
  return schema;
}

}  // namespace nq
