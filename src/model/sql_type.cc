#include "model/sql_type.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/json_fields.h"

namespace nq {

Json DataTypeJson(const Type& type) {
  Json json;
  json["typeKind"] = KindName(type.kind());
  if (type.is(TypeKind::kArray)) json["arrayElementType"] = DataTypeJson(type.element());
  if (type.is(TypeKind::kRange)) json["rangeElementType"] = DataTypeJson(type.element());
  if (type.is(TypeKind::kStruct)) json["structType"]["fields"] = SqlFieldsJson(type.fields());
  return json;
}

Type DataTypeFrom(const Json& json) {
  const std::string name = RequireString(json, "typeKind");
  const std::optional<TypeKind> kind = KindFromName(name);
  if (!kind) throw Invalid("Invalid value for typeKind: " + name);
  if (kind == TypeKind::kStruct)
    return Type::Struct(SqlFieldsFrom(ArrayOrEmpty(RequireObject(json, "structType"), "fields")));
  if (kind != TypeKind::kArray && kind != TypeKind::kRange) return *kind;
  const Type element =
      DataTypeFrom(RequireObject(json, kind == TypeKind::kArray ? "arrayElementType" : "rangeElementType"));
  const bool is_time =
      element.is(TypeKind::kDate) || element.is(TypeKind::kDatetime) || element.is(TypeKind::kTimestamp);
  if (kind == TypeKind::kArray ? element.is(TypeKind::kArray) : !is_time) {
    throw Invalid(fmt::format("{}<{}> is not a type", name, element.ToString()));
  }
  return kind == TypeKind::kArray ? Type::Array(element) : Type::Range(element);
}

Json SqlFieldsJson(const std::vector<StructField>& fields) {
  Json list = Json::array();
  for (const StructField& field : fields) {
    Json& added = list.emplace_back();
    if (!field.name.empty()) added["name"] = field.name;
    added["type"] = DataTypeJson(field.type);
  }
  return list;
}

std::vector<StructField> SqlFieldsFrom(const Json& list) {
  std::vector<StructField> fields;
  for (const Json& field : list)
    fields.push_back({FindString(field, "name").value_or(""), DataTypeFrom(RequireObject(field, "type"))});
  return fields;
}

}  // namespace nq
