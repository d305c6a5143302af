#include "statements/ddl/table_definition.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/constraints.h"
#include "model/layout.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/parser.h"
#include "statements/session.h"
#include "types/type.h"
#include "types/value.h"
#include "warehouse/options/resource_options.h"
#include "warehouse/tables/definition.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

void SetNestedOptions(Invocation& run, Field& field, const ast::Type& type) {
  warehouse::SetOptions(field, type.options, run.environment());
  if (type.name == "ARRAY") return SetNestedOptions(run, field, type.parts[0]);
  for (size_t i = 0; i < field.fields.size(); ++i) SetNestedOptions(run, field.fields[i], type.parts[i]);
}

const Field& ColumnNamed(const Schema& schema, const std::string& name, Position position) {
  const auto index = FindField(schema, name);
  if (!index) throw QueryError("Unrecognized name: " + name, position);
  return schema[*index];
}

Error BadPartitioning(const ast::Expr& expr) {
  return QueryError(
      "PARTITION BY expression must be _PARTITIONDATE, DATE(_PARTITIONTIME), DATE(<timestamp_column>), "
      "DATE(<datetime_column>), DATETIME_TRUNC(<datetime_column>, DAY/HOUR/MONTH/YEAR), a DATE column, "
      "TIMESTAMP_TRUNC(<timestamp_column>, DAY/HOUR/MONTH/YEAR), DATE_TRUNC(<date_column>, MONTH/YEAR), or "
      "RANGE_BUCKET(<int64_column>, GENERATE_ARRAY(<int64_value>, <int64_value>[, <int64_value>]))",
      expr.position);
}

Partitioning RangePartitioning(Invocation& run, const ast::Expr& expr, const Schema& schema) {
  if (expr.operands.size() != 2 || expr.operands[0]->kind != ast::ExprKind::kName)
    throw BadPartitioning(expr);
  const Field& column = ColumnNamed(schema, expr.operands[0]->text, expr.operands[0]->position);
  const ast::Expr& array = *expr.operands[1];
  const size_t count = array.operands.size();
  if (column.type() != TypeKind::kInt64 || warehouse::CalledFunction(array) != "GENERATE_ARRAY" ||
      count < 2 || count > 3) {
    throw BadPartitioning(expr);
  }
  Partitioning by{.unit = PartitionUnit::kIntegers, .field = column.name};
  size_t index = 0;
  for (int64_t* member : {&by.start, &by.end, &by.interval}) {
    const Value bound =
        index < count ? sql::EvaluateConstant(*array.operands[index++], run.environment(), TypeKind::kInt64)
                      : Value::Int64(1);
    if (bound.is_null()) throw BadPartitioning(expr);
    *member = bound.int64();
  }
  return by;
}

Partitioning TimePartitioning(const ast::Expr& expr, const Schema& schema) {
  const std::string function = warehouse::CalledFunction(expr);
  const bool truncates =
      function == "DATE_TRUNC" || function == "DATETIME_TRUNC" || function == "TIMESTAMP_TRUNC";
  const size_t arguments = truncates ? 2 : function == "DATE" ? 1 : 0;
  if (expr.operands.size() != arguments) throw BadPartitioning(expr);
  const ast::Expr& source = arguments == 0 ? expr : *expr.operands[0];
  if (source.kind != ast::ExprKind::kName) throw BadPartitioning(expr);
  const std::vector<std::string_view> units = NamesOf(PartitionUnit());
  const auto unit = std::ranges::find(units, truncates ? AsciiUpper(expr.operands[1]->text) : "DAY");
  Partitioning by{.unit = static_cast<PartitionUnit>(unit - units.begin())};
  Type type = TypeKind::kTimestamp;
  if (EqualsIgnoreCase(source.text, "_PARTITIONDATE")) {
    type = TypeKind::kDate;
  } else if (!EqualsIgnoreCase(source.text, "_PARTITIONTIME")) {
    const Field& column = ColumnNamed(schema, source.text, source.position);
    by.field = column.name;
    type = column.type();
  }
  const bool has_time = type.is(TypeKind::kTimestamp) || type.is(TypeKind::kDatetime);
  const bool is_date = type.is(TypeKind::kDate);
  const bool known_unit = unit != units.end() && (by.unit != PartitionUnit::kHour || has_time);
  if (!known_unit || !(truncates ? has_time || is_date : arguments == 1 ? has_time : is_date))
    throw BadPartitioning(expr);
  return by;
}

std::vector<std::string> ColumnNames(const Schema& schema, const std::vector<ast::Name>& names) {
  std::vector<std::string> spelled;
  for (const ast::Name& name : names) {
    const std::string& column = ColumnNamed(schema, name.text, name.position).name;
    if (std::find(spelled.begin(), spelled.end(), column) != spelled.end()) {
      throw QueryError("Duplicate column " + name.text, name.position);
    }
    spelled.push_back(column);
  }
  return spelled;
}

ForeignKey ForeignKeyOf(Invocation& run, const Table& table, const ast::Key& key) {
  ForeignKey foreign{key.name.text, run.paths().TableNameOf(key.references->parts)};
  const Schema parent =
      foreign.parent == table.name ? table.schema : run.operation.GetTable(foreign.parent)->schema;
  std::vector<std::string> own = ColumnNames(table.schema, key.columns);
  std::vector<std::string> referenced = ColumnNames(parent, key.referenced_columns);
  if (own.size() != referenced.size())
    throw QueryError("A foreign key must have as many columns as the primary key that it refers to",
                     key.position);
  for (size_t i = 0; i < own.size(); ++i)
    foreign.columns.push_back({std::move(own[i]), std::move(referenced[i])});
  return foreign;
}

}  // namespace

TableName TargetName(Invocation& run, const ast::Path& path, bool temporary) {
  const bool in_session = path.parts.size() == 2 && path.parts[0] == "_SESSION";
  if (!temporary && !in_session) return run.paths().PermanentNameOf(path.parts);
  if (path.parts.size() > 1 && !in_session)
    throw QueryError("Temporary tables may not be qualified", path.position);
  const DatasetName& dataset =
      TemporaryDataset(run.operation.services(), run.operation.context(), run.session);
  return {dataset.project, dataset.dataset, path.parts.back()};
}

Field DefineColumn(Invocation& run, const ast::Column& column) {
  if (column.type.not_null && column.type.name == "ARRAY") {
    throw QueryError("NOT NULL cannot be applied to ARRAY field '" + column.name.text +
                         "'. NULL arrays are always stored as an empty array.",
                     column.name.position);
  }
  Field field = sql::ResolveField(column.name.text, column.type);
  if (column.type.not_null) field.mode = Mode::kRequired;
  SetNestedOptions(run, field, column.type);
  field.default_expression = column.default_text;
  warehouse::CheckDefault(run.compiler, field);
  return field;
}

Table DefineTable(Invocation& run, Table table, const ast::TableDefinition& definition) {
  if (!definition.columns.empty()) table.schema.clear();
  for (const ast::Column& column : definition.columns) {
    if (FindField(table.schema, column.name.text)) {
      throw QueryError("Duplicate column name " + column.name.text + " in CREATE TABLE",
                       column.name.position);
    }
    table.schema.push_back(DefineColumn(run, column));
  }
  for (const ast::Key& key : definition.keys) AddKey(run, table, key);
  if (definition.collation) table.options.column_defaults.collation = definition.collation;
  Layout& layout = table.options.layout;
  if (const ast::ExprPtr& expr = definition.partition_by)
    layout.partitioning = warehouse::CalledFunction(*expr) == "RANGE_BUCKET"
                              ? RangePartitioning(run, *expr, table.schema)
                              : TimePartitioning(*expr, table.schema);
  if (!definition.cluster_by.empty()) layout.clustering = ColumnNames(table.schema, definition.cluster_by);
  warehouse::SetOptions(table, definition.options, run.environment());
  return table;
}

std::optional<Schema> PartitionColumns(Invocation& run, const ast::FileSource& files) {
  if (!files.partition_columns) return std::nullopt;
  Schema schema;
  for (const ast::Column& column : *files.partition_columns) schema.push_back(DefineColumn(run, column));
  return schema;
}

void AddKey(Invocation& run, Table& table, const ast::Key& key) {
  Constraints& constraints = table.options.constraints;
  if (!key.references) {
    if (!constraints.primary_key.empty())
      throw QueryError("The table already has a primary key", key.position);
    constraints.primary_key = ColumnNames(table.schema, key.columns);
    return;
  }
  const ForeignKey foreign = ForeignKeyOf(run, table, key);
  warehouse::AtPosition(key.position, [&] {
    warehouse::CheckForeignKey(run.operation, table, foreign);
    constraints.Add(foreign);
  });
}

}  // namespace nq::statements
