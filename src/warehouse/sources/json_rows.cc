#include "warehouse/sources/json_rows.h"

#include <memory>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/json_fields.h"
#include "engine/batch.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/cursor.h"
#include "sql/parser/parser.h"
#include "types/schema.h"
#include "types/type.h"
#include "types/value.h"
#include "warehouse/boxed_rows.h"

namespace nq::warehouse {
namespace {

Value ValueOf(const Json& cell, const Type& type);

Value MemberOf(const Json& owner, const std::string& name, const Type& type) {
  const Json* cell = FindMember(owner, name);
  if (cell == nullptr)
    return type.is(TypeKind::kArray) ? Value(type, std::vector<Value>()) : Value::Null(type);
  if (type.is(TypeKind::kInt64)) return Value::Int64(*FindInt(owner, name));
  if (type.is(TypeKind::kTimestamp)) return {type, *FindInt(owner, name) * 1000};
  return ValueOf(*cell, type);
}

Value ValueOf(const Json& cell, const Type& type) {
  if (type.is(TypeKind::kFloat64)) return Value::Float64(cell.get<double>());
  std::vector<Value> items;
  if (type.is(TypeKind::kArray)) {
    for (const Json& item : cell) items.push_back(ValueOf(item, type.element()));
  } else if (type.is(TypeKind::kStruct)) {
    for (const StructField& field : type.fields()) items.push_back(MemberOf(cell, field.name, field.type));
  } else {
    return type.is(TypeKind::kBool) ? Value::Bool(cell.get<bool>()) : Value::String(cell.get<std::string>());
  }
  return {type, std::move(items)};
}

}  // namespace

Schema MetadataSchema(const std::string& columns) {
  Schema schema;
  sql::TokenCursor in(columns);
  do {
    std::string name = in.Next().value;
    schema.push_back(Field::Of(std::move(name), in.At(",") || in.AtEnd()
                                                    ? TypeKind::kString
                                                    : sql::ResolveType(sql::ParseType(in))));
  } while (in.Accept(","));
  return schema;
}

std::unique_ptr<engine::BatchSource> MetadataRows(const Schema& schema,
                                                  const std::shared_ptr<const Json>& rows) {
  return std::make_unique<BoxedRows>(schema, rows->size(),
                                     [schema, types = TypesOf(schema), rows](size_t row, size_t column) {
                                       return MemberOf((*rows)[row], schema[column].name, types[column]);
                                     });
}

}  // namespace nq::warehouse
