#include <utility>
#include <vector>

#include "engine/duck.h"
#include "engine/sql_text.h"

namespace nq::engine {
namespace {

LogicalType StructOf(const std::vector<Type>& types, int first_number) {
  std::vector<LogicalType> owned;
  std::vector<std::string> names;
  std::vector<duckdb_logical_type> handles;
  std::vector<const char*> name_pointers;
  names.reserve(types.size());
  for (const Type& type : types) {
    handles.push_back(owned.emplace_back(ToLogicalType(type)).get());
    name_pointers.push_back(names.emplace_back("f" + std::to_string(first_number++)).c_str());
  }
  return LogicalType(duckdb_create_struct_type(handles.data(), name_pointers.data(), handles.size()));
}

LogicalType Plain(duckdb_type id) { return LogicalType(duckdb_create_logical_type(id)); }

bool SameLayout(duckdb_logical_type a, duckdb_logical_type b) {
  const duckdb_type id = duckdb_get_type_id(a);
  if (id != duckdb_get_type_id(b)) return false;
  if (id == DUCKDB_TYPE_DECIMAL) {
    return duckdb_decimal_width(a) == duckdb_decimal_width(b) &&
           duckdb_decimal_scale(a) == duckdb_decimal_scale(b);
  }
  if (id == DUCKDB_TYPE_LIST) {
    return SameLayout(LogicalType(duckdb_list_type_child_type(a)).get(),
                      LogicalType(duckdb_list_type_child_type(b)).get());
  }
  if (id != DUCKDB_TYPE_STRUCT) return true;
  bool same = duckdb_struct_type_child_count(a) == duckdb_struct_type_child_count(b);
  for (idx_t i = 0; same && i < duckdb_struct_type_child_count(a); ++i) {
    same = SameLayout(LogicalType(duckdb_struct_type_child_type(a, i)).get(),
                      LogicalType(duckdb_struct_type_child_type(b, i)).get());
  }
  return same;
}

}  // namespace

LogicalType ToLogicalType(const Type& type) {
  switch (type.kind()) {
    case TypeKind::kInt64:
      return Plain(DUCKDB_TYPE_BIGINT);
    case TypeKind::kFloat64:
      return Plain(DUCKDB_TYPE_DOUBLE);
    case TypeKind::kNumeric:
      return LogicalType(duckdb_create_decimal_type(38, Numeric::kScale));
    case TypeKind::kBool:
      return Plain(DUCKDB_TYPE_BOOLEAN);
    case TypeKind::kString:
    case TypeKind::kJson:
      return Plain(DUCKDB_TYPE_VARCHAR);
    case TypeKind::kBytes:
    case TypeKind::kBigNumeric:
    case TypeKind::kGeography:
      return Plain(DUCKDB_TYPE_BLOB);
    case TypeKind::kDate:
      return Plain(DUCKDB_TYPE_DATE);
    case TypeKind::kTime:
      return Plain(DUCKDB_TYPE_TIME);
    case TypeKind::kDatetime:
    case TypeKind::kTimestamp:
      return Plain(DUCKDB_TYPE_TIMESTAMP);
    case TypeKind::kInterval:
      return Plain(DUCKDB_TYPE_INTERVAL);
    case TypeKind::kRange:
      return StructOf({type.element(), type.element()}, 1);
    case TypeKind::kArray:
      return LogicalType(duckdb_create_list_type(ToLogicalType(type.element()).get()));
    case TypeKind::kStruct:
      break;
  }
  std::vector<Type> types;
  for (const StructField& field : type.fields()) types.push_back(field.type);
  return types.empty() ? StructOf({TypeKind::kBool}, 0) : StructOf(types, 1);
}

void CheckLayout(const LogicalType& lowered, const Type& type) {
  if (!SameLayout(lowered.get(), ToLogicalType(type).get()))
    throw Internal("a column was not lowered to " + TypeSql(type));
}

}  // namespace nq::engine
