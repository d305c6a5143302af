#include "statements/table_definition.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/json_fields.h"
#include "base/text.h"
#include "sql/parser/parser.h"
#include "statements/ddl/options.h"
#include "statements/external_table.h"
#include "statements/session.h"
#include "statements/views.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

void SetNestedOptions(Scope& scope, Field& field, const ast::Type& type) {
  SetColumnOptions(scope, field, type.options);
  if (type.name == "ARRAY") return SetNestedOptions(scope, field, type.parts[0]);
  for (size_t i = 0; i < field.fields.size(); ++i) SetNestedOptions(scope, field.fields[i], type.parts[i]);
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

// In capitals; empty if it is no call.
std::string FunctionOf(const ast::Expr& expr) {
  return expr.kind == ast::ExprKind::kCall ? AsciiUpper(Join(expr.call->function.parts, ".")) : "";
}

bool IsDefaultValue(const ast::ExprPtr& expr) {
  using Kind = ast::ExprKind;
  constexpr std::string_view kFunctions[] = {"CURRENT_DATE",      "CURRENT_DATETIME", "CURRENT_TIME",
                                             "CURRENT_TIMESTAMP", "GENERATE_UUID",    "RAND",
                                             "SESSION_USER",      "ST_GEOGPOINT"};
  constexpr Kind kForms[] = {Kind::kName,     Kind::kUnary, Kind::kCast,
                             Kind::kInterval, Kind::kArray, Kind::kStruct};
  if (!expr) return true;
  const bool allowed = expr->kind <= Kind::kTypedLiteral || std::ranges::count(kForms, expr->kind) > 0 ||
                       std::ranges::count(kFunctions, FunctionOf(*expr)) > 0;
  return allowed && std::all_of(expr->operands.begin(), expr->operands.end(), IsDefaultValue);
}

Json RangePartitioning(Scope& scope, const ast::Expr& expr, const Schema& schema) {
  if (expr.operands.size() != 2 || expr.operands[0]->kind != ast::ExprKind::kName)
    throw BadPartitioning(expr);
  const Field& column = ColumnNamed(schema, expr.operands[0]->text, expr.operands[0]->position);
  const ast::Expr& array = *expr.operands[1];
  const size_t count = array.operands.size();
  if (column.type() != TypeKind::kInt64 || FunctionOf(array) != "GENERATE_ARRAY" || count < 2 || count > 3) {
    throw BadPartitioning(expr);
  }
  Json json;
  json["field"] = column.name;
  size_t index = 0;
  for (const char* member : {"start", "end", "interval"}) {
    const Value bound =
        index < count ? sql::EvaluateConstant(*array.operands[index++], scope.environment(), TypeKind::kInt64)
                      : Value::Int64(1);
    if (bound.is_null()) throw BadPartitioning(expr);
    json["range"][member] = std::to_string(bound.int64());
  }
  return json;
}

Json TimePartitioning(const ast::Expr& expr, const Schema& schema) {
  const std::string function = FunctionOf(expr);
  const bool truncates =
      function == "DATE_TRUNC" || function == "DATETIME_TRUNC" || function == "TIMESTAMP_TRUNC";
  const size_t arguments = truncates ? 2 : function == "DATE" ? 1 : 0;
  if (expr.operands.size() != arguments) throw BadPartitioning(expr);
  const ast::Expr& source = arguments == 0 ? expr : *expr.operands[0];
  if (source.kind != ast::ExprKind::kName) throw BadPartitioning(expr);
  Json json;
  const std::string unit = truncates ? AsciiUpper(expr.operands[1]->text) : "DAY";
  json["type"] = unit;
  Type type = TypeKind::kTimestamp;
  if (EqualsIgnoreCase(source.text, "_PARTITIONDATE")) {
    type = TypeKind::kDate;
  } else if (!EqualsIgnoreCase(source.text, "_PARTITIONTIME")) {
    const Field& column = ColumnNamed(schema, source.text, source.position);
    json["field"] = column.name;
    type = column.type();
  }
  const bool has_time = type.is(TypeKind::kTimestamp) || type.is(TypeKind::kDatetime);
  const bool is_date = type.is(TypeKind::kDate);
  const bool known_unit = unit == "DAY" || unit == "MONTH" || unit == "YEAR" || (unit == "HOUR" && has_time);
  if (!known_unit || !(truncates ? has_time || is_date : arguments == 1 ? has_time : is_date))
    throw BadPartitioning(expr);
  return json;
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

std::vector<std::string> PrimaryKeyOf(const catalog::Table& table) {
  return StringList(ObjectOrEmpty(ObjectOrEmpty(table.properties.json(), "tableConstraints"), "primaryKey"),
                    "columns");
}

bool IsPrimaryKey(const catalog::Table& table, const std::vector<std::string>& columns) {
  return !columns.empty() && std::ranges::is_permutation(columns, PrimaryKeyOf(table), EqualsIgnoreCase);
}

std::string NotThePrimaryKey(const catalog::TableName& parent) {
  return "A foreign key must refer to the columns of the primary key of " + parent.ToString();
}

Json ForeignKey(Scope& scope, const catalog::Table& table, const ast::Key& key, const Json& others) {
  const catalog::TableName parent_name = scope.TableNameOf(key.references->parts);
  if (parent_name == table.name)
    throw QueryError("A foreign key cannot refer to its own table", key.position);
  const catalog::TablePtr parent = scope.GetTable(parent_name);
  const std::vector<std::string> own = ColumnNames(table.schema, key.columns);
  const std::vector<std::string> referenced = ColumnNames(parent->schema, key.referenced_columns);
  if (own.size() != referenced.size() || !IsPrimaryKey(*parent, referenced))
    throw QueryError(NotThePrimaryKey(parent_name), key.position);
  const auto taken = [&](const std::string& name) {
    return std::any_of(others.begin(), others.end(),
                       [&](const Json& other) { return FindString(other, "name") == name; });
  };
  std::string name = key.name.text;
  if (taken(name)) throw QueryError("Constraint " + name + " already exists", key.name.position);
  for (int number = 1; name.empty() || taken(name); ++number) name = fmt::format("fk${}", number);
  Json json = {{"name", name}, {"referencedTable", ToJson(parent_name)}};
  for (size_t i = 0; i < own.size(); ++i) {
    json["columnReferences"].push_back({{"referencingColumn", own[i]}, {"referencedColumn", referenced[i]}});
  }
  return json;
}

}  // namespace

void CheckKeys(Scope& scope, const catalog::Table& table) {
  const auto require_column = [&](const std::string& name) {
    if (!FindField(table.schema, name))
      throw Invalid(fmt::format("The key column {} is not in the table's schema.", name));
  };
  std::ranges::for_each(PrimaryKeyOf(table), require_column);
  for (const Json& key :
       ArrayOrEmpty(ObjectOrEmpty(table.properties.json(), "tableConstraints"), "foreignKeys")) {
    const catalog::TableName parent =
        catalog::TableNameFrom(RequireObject(key, "referencedTable"), table.name.project);
    if (parent == table.name) throw Invalid("A foreign key cannot refer to its own table");
    std::vector<std::string> referenced;
    for (const Json& pair : ArrayOrEmpty(key, "columnReferences")) {
      require_column(RequireString(pair, "referencingColumn"));
      referenced.push_back(RequireString(pair, "referencedColumn"));
    }
    if (!IsPrimaryKey(*scope.GetTableAnywhere(parent), referenced)) throw Invalid(NotThePrimaryKey(parent));
  }
}

catalog::Table WithDerivedSchema(Services& services, const Context& context, catalog::Table table) {
  Scope scope(services, context);
  for (const Field& field : table.schema) CheckDefault(scope, field);
  if (table.kind == catalog::TableKind::kView || table.kind == catalog::TableKind::kMaterializedView) {
    return WithViewSchema(scope, std::move(table));
  }
  if (table.kind != catalog::TableKind::kExternal) return table;
  Json files = RequireObject(table.properties.json(), "externalDataConfiguration");
  if (!table.schema.empty()) files["schema"] = SchemaToJson(table.schema);
  table.schema = DetectExternalSchema(scope, files);
  return table;
}

catalog::TableName TargetName(Scope& scope, const ast::Path& path, bool temporary) {
  const bool in_session = path.parts.size() == 2 && path.parts[0] == "_SESSION";
  if (!temporary && !in_session) return scope.PermanentNameOf(path.parts);
  if (path.parts.size() > 1 && !in_session)
    throw QueryError("Temporary tables may not be qualified", path.position);
  const catalog::DatasetName& dataset = TemporaryDataset(scope.services(), scope.context(), *scope.session());
  return {dataset.project, dataset.dataset, path.parts.back()};
}

Field DefineColumn(Scope& scope, const ast::Column& column) {
  if (column.type.not_null && column.type.name == "ARRAY") {
    throw QueryError("NOT NULL cannot be applied to ARRAY field '" + column.name.text +
                         "'. NULL arrays are always stored as an empty array.",
                     column.name.position);
  }
  Field field = sql::ResolveField(column.name.text, column.type);
  if (column.type.not_null) field.mode = Mode::kRequired;
  SetNestedOptions(scope, field, column.type);
  field.default_expression = column.default_text;
  CheckDefault(scope, field);
  return field;
}

void CheckDefault(Scope& scope, const Field& field) {
  if (field.default_expression.empty()) return;
  try {
    const ast::ExprPtr expr = sql::ParseExpressionText(field.default_expression);
    if (!IsDefaultValue(expr)) {
      throw QueryError(
          "it must be made of literals and of CURRENT_DATE, CURRENT_DATETIME, CURRENT_TIME, "
          "CURRENT_TIMESTAMP, "
          "GENERATE_UUID, RAND, SESSION_USER or ST_GEOGPOINT");
    }
    sql::AnalyzeExpression(*expr, scope.StoredEnvironment(scope.context().project), field.type());
  } catch (Error& error) {
    error.message =
        fmt::format("Invalid default value for column {}: {}", field.name, error.MessageWithoutPosition());
    error.position.reset();
    throw;
  }
}

catalog::Table DefineTable(Scope& scope, catalog::Table table, const ast::TableDefinition& definition,
                           ast::Object object) {
  if (!definition.columns.empty()) table.schema.clear();
  for (const ast::Column& column : definition.columns) {
    if (FindField(table.schema, column.name.text)) {
      throw QueryError("Duplicate column name " + column.name.text + " in CREATE TABLE",
                       column.name.position);
    }
    table.schema.push_back(DefineColumn(scope, column));
  }
  for (const ast::Key& key : definition.keys) AddKey(scope, table, key);
  Json json = table.properties.json();
  if (definition.collation) json["defaultCollation"] = *definition.collation;
  if (const ast::ExprPtr& expr = definition.partition_by) {
    json.erase("timePartitioning");
    json.erase("rangePartitioning");
    if (FunctionOf(*expr) == "RANGE_BUCKET") {
      json["rangePartitioning"] = RangePartitioning(scope, *expr, table.schema);
    } else {
      json["timePartitioning"] = TimePartitioning(*expr, table.schema);
    }
  }
  if (!definition.cluster_by.empty())
    json["clustering"]["fields"] = ColumnNames(table.schema, definition.cluster_by);
  table.properties = WithOptions(scope, catalog::Properties(std::move(json)), definition.options, object);
  return table;
}

std::optional<Schema> PartitionColumns(Scope& scope, const ast::FileSource& files) {
  if (!files.partition_columns) return std::nullopt;
  Schema schema;
  for (const ast::Column& column : *files.partition_columns) schema.push_back(DefineColumn(scope, column));
  return schema;
}

void AddKey(Scope& scope, catalog::Table& table, const ast::Key& key) {
  Json constraints = ObjectOrEmpty(table.properties.json(), "tableConstraints");
  if (key.references) {
    Json added = ForeignKey(scope, table, key, ArrayOrEmpty(constraints, "foreignKeys"));
    constraints["foreignKeys"].push_back(std::move(added));
  } else {
    if (constraints.contains("primaryKey"))
      throw QueryError("The table already has a primary key", key.position);
    constraints["primaryKey"]["columns"] = ColumnNames(table.schema, key.columns);
  }
  table.properties = table.properties.With("tableConstraints", std::move(constraints));
}

}  // namespace nq::statements
