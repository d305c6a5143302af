#include "connectors/iceberg/columns.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/json_fields.h"
#include "connectors/iceberg/json_members.h"
#include "formats/bytes/text_stream.h"
#include "formats/cells/column_view.h"
#include "types/decimal.h"

namespace nq::connectors::iceberg {
namespace {

using Shape = Column::Shape;

// The first name of each kind is the one that is written.
constexpr std::pair<std::string_view, TypeKind> kScalarNames[] = {
    {"boolean", TypeKind::kBool},   {"long", TypeKind::kInt64},         {"int", TypeKind::kInt64},
    {"double", TypeKind::kFloat64}, {"float", TypeKind::kFloat64},      {"date", TypeKind::kDate},
    {"time", TypeKind::kTime},      {"timestamp", TypeKind::kDatetime}, {"timestamptz", TypeKind::kTimestamp},
    {"string", TypeKind::kString},  {"binary", TypeKind::kBytes},       {"uuid", TypeKind::kBytes}};

TypeKind ScalarKind(const std::string& name) {
  for (const auto& [known, kind] : kScalarNames) {
    if (name == known) return kind;
  }
  if (name.starts_with("fixed[")) return TypeKind::kBytes;
  static const RE2 kDecimal(R"(decimal\(\s*(\d\d?)\s*,\s*(\d\d?)\s*\))");
  constexpr int kNumericWholeDigits = 29;
  int precision = 0;
  int scale = 0;
  if (!RE2::FullMatch(name, kDecimal, &precision, &scale))
    throw Invalid(fmt::format("BigQuery does not read the Iceberg type '{}'.", formats::Excerpt(name)));
  return precision - scale <= kNumericWholeDigits && scale <= Numeric::kScale ? TypeKind::kNumeric
                                                                              : TypeKind::kBigNumeric;
}

std::string ScalarName(const Field& field) {
  for (const auto& [name, kind] : kScalarNames) {
    if (field.kind == kind) return std::string(name);
  }
  if (field.kind != TypeKind::kNumeric) throw Internal("no Iceberg type for " + field.type().ToString());
  const formats::DecimalShape shape(field);
  return fmt::format("decimal({}, {})", shape.precision, shape.scale);
}

Column WithType(Column column, const Json& owner, std::string_view key);

// A list's element, or a map's key or value.
Column PartOf(const Json& type, const std::string& name) {
  return WithType({.id = RequireInt(type, name + "-id"),
                   .name = name,
                   .required = FindBool(type, name + "-required").value_or(name == "key")},
                  type, name);
}

Column WithType(Column column, const Json& owner, std::string_view key) {
  const Json* type = FindMember(owner, key);
  if (type == nullptr || !type->is_object()) {
    column.type_name = RequireString(owner, key);
    column.kind = ScalarKind(column.type_name);
    return column;
  }
  const std::string shape = RequireString(*type, "type");
  if (shape == "struct") {
    column.shape = Shape::kStruct;
    column.children = ColumnsFromJson(*type);
  } else if (shape == "list") {
    column.shape = Shape::kList;
    column.children.push_back(PartOf(*type, "element"));
  } else if (shape == "map") {
    column.shape = Shape::kMap;
    column.children.push_back(PartOf(*type, "key"));
    column.children.push_back(PartOf(*type, "value"));
  } else {
    throw Invalid(fmt::format("BigQuery does not read the Iceberg type '{}'.", formats::Excerpt(shape)));
  }
  return column;
}

Json TypeToJson(const Column& column) {
  if (column.shape == Shape::kScalar) return column.type_name;
  if (column.shape == Shape::kStruct) return {{"type", "struct"}, {"fields", ColumnsToJson(column.children)}};
  Json type = {{"type", column.shape == Shape::kList ? "list" : "map"}};
  for (const Column& part : column.children) {
    type[part.name + "-id"] = part.id;
    type[part.name] = TypeToJson(part);
    type[part.name + "-required"] = part.required;
  }
  return type;
}

}  // namespace

Columns ColumnsFromJson(const Json& owner) {
  Columns columns;
  for (const Json& field : ObjectsAt(owner, "fields")) {
    columns.push_back(WithType({.id = RequireInt(field, "id"),
                                .name = RequireString(field, "name"),
                                .required = FindBool(field, "required").value_or(false),
                                .doc = FindString(field, "doc").value_or("")},
                               field, "type"));
  }
  if (columns.empty()) throw Invalid("A schema or a struct has no fields.");
  return columns;
}

Json ColumnsToJson(const Columns& columns) {
  Json fields = Json::array();
  for (const Column& column : columns) {
    fields.push_back({{"id", column.id},
                      {"name", column.name},
                      {"required", column.required},
                      {"type", TypeToJson(column)}});
    if (!column.doc.empty()) fields.back()["doc"] = column.doc;
  }
  return fields;
}

Field FieldOf(const Column& column) {
  Field field{.kind = column.kind, .mode = column.required ? Mode::kRequired : Mode::kNullable};
  if (column.shape == Shape::kList) {
    field = FieldOf(column.children[0]);
    // Refuses: a list of lists or of maps in an Iceberg table
    if (field.mode == Mode::kRepeated)
      throw Unsupported(fmt::format("A list of lists or of maps, as in the Iceberg field {},", column.name));
  } else {
    for (const Column& child : column.children) field.fields.push_back(FieldOf(child));
  }
  if (column.shape == Shape::kList || column.shape == Shape::kMap) field.mode = Mode::kRepeated;
  field.name = column.name;
  field.description = column.doc;
  return field;
}

Columns NumberedColumns(const Schema& schema, int64_t& last_id) {
  Columns columns;
  for (const Field& field : schema) {
    Column& column = columns.emplace_back(Column{.id = ++last_id,
                                                 .name = field.name,
                                                 .required = field.mode != Mode::kNullable,
                                                 .doc = field.description});
    if (field.mode == Mode::kRepeated) {
      column.shape = Shape::kList;
      column.children.push_back({.id = ++last_id, .name = "element", .required = true});
    }
    Column& value = column.children.empty() ? column : column.children[0];
    value.kind = field.kind;
    if (field.kind == TypeKind::kStruct) {
      value.shape = Shape::kStruct;
      value.children = NumberedColumns(field.fields, last_id);
    } else {
      value.type_name = ScalarName(field);
    }
  }
  return columns;
}

Columns PathToField(const Columns& columns, int64_t id) {
  for (const Column& column : columns) {
    if (column.id == id && column.shape == Shape::kScalar) return {column};
    Columns inner = column.shape == Shape::kStruct ? PathToField(column.children, id) : Columns();
    if (!inner.empty())
      return {{.id = column.id, .name = column.name, .shape = Shape::kStruct, .children = std::move(inner)}};
  }
  return {};
}

const Column& EndOfPath(const Column& path) {
  return path.children.empty() ? path : EndOfPath(path.children[0]);
}

}  // namespace nq::connectors::iceberg
