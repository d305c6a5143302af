#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/queries.h"
#include "sql/parser/parser.h"

namespace nq::sql {
namespace {

using ast::FromItem;

ast::Name AliasOf(const FromItem& item) {
  return item.alias.text.empty() && item.kind == FromItem::kPath
             ? ast::Name{item.path.implicit_alias(), item.position}
             : item.alias;
}

NamedRows ResolveArrayScan(const ExprPtr& array, const FromItem& item, ColumnId first_column,
                           const Scope& scope) {
  if (array->form == Expr::Form::kUntypedNull) {
    return ResolveArrayScan(Typed(Coerce(array, Type::Array(TypeKind::kInt64), scope)), item, first_column,
                            scope);
  }
  if (!array->type.is(TypeKind::kArray)) {
    throw QueryError(item.expr
                         ? "Values referenced in UNNEST must be arrays. UNNEST contains expression of type " +
                               TypeName(*array)
                         : "Values referenced in FROM clause must be arrays. " + Join(item.path.parts, ".") +
                               " has type " + TypeName(*array),
                     item.expr ? item.expr->position : item.position);
  }
  if (item.system_time)
    throw QueryError("FOR SYSTEM_TIME AS OF is not allowed with array scans", item.position);
  const Unnested items = Unnest(array, scope);
  NamedRows rows =
      Open({items.relation, {{"", items.element}}, /*value_table=*/true}, AliasOf(item), first_column);
  if (item.offset) {
    rows.names.Add({item.offset->text, items.offset});
    rows.value = nullptr;
  }
  return rows;
}

// The value that a path reaches from a name in scope; null if it is rather a table's name.
ExprPtr ResolveCorrelatedPath(const ast::Path& path, const Scope& scope) {
  if (path.parts.size() < 2) return nullptr;
  const Scope::Target target = scope.Find(path.parts[0], path.position);
  ExprPtr value = target.value;
  size_t next = 1;
  if (target.range) value = FindColumn(*target.range->columns, path.parts[next++], path.position);
  if (!value || (!target.range && !value->type.is(TypeKind::kStruct))) return nullptr;
  for (; next < path.parts.size(); ++next)
    value = ResolveField(value, path.parts[next], path.position, scope);
  return value;
}

std::optional<int64_t> ResolveSystemTime(const FromItem& item, const Scope& scope) {
  if (!item.system_time) return std::nullopt;
  const auto time = ResolveConstant(*item.system_time, TypeKind::kTimestamp, "FOR SYSTEM_TIME AS OF", scope);
  if (time && time->is_null())
    throw QueryError("FOR SYSTEM_TIME AS OF must not be NULL", item.system_time->position)
        .With(Error::Code::kNullArgument);
  return time ? std::optional(time->int64()) : std::nullopt;
}

NamedRows ResolvePath(const FromItem& item, const Scope& scope) {
  const ColumnId first_column = scope.analysis->column_count;
  if (const ExprPtr array = ResolveCorrelatedPath(item.path, scope))
    return ResolveArrayScan(array, item, first_column, scope);
  if (item.offset) throw QueryError("WITH OFFSET can only be used with array scans", item.offset->position);
  if (NamedQuery* query = item.path.parts.size() == 1 ? scope.FindQuery(item.path.parts[0]) : nullptr) {
    if (item.system_time)
      throw QueryError("FOR SYSTEM_TIME AS OF cannot be used with tables defined in WITH clause",
                       item.position);
    return Open(ReadNamedQuery(*query, item.position, scope), AliasOf(item), first_column);
  }
  const TableSource table =
      scope.resolver->FindTable(item.path.parts, ResolveSystemTime(item, scope), item.position);
  if (!table.view_query.empty())
    return Open(ExpandView(table, item.position, scope), AliasOf(item), first_column);
  return ScanTable(table, AliasOf(item), scope);
}

NamedRows ResolveSample(const ast::Sample& sample, NamedRows rows, const Scope& scope) {
  if (!EqualsIgnoreCase(sample.method.text, "SYSTEM") || !sample.percent) {
    throw QueryError("Only TABLESAMPLE SYSTEM with a size in PERCENT is supported", sample.method.position);
  }
  const Value size =
      ResolveConstant(*sample.size, TypeKind::kFloat64, "PERCENT", scope).value_or(Value::Float64(100));
  if (size.is_null() || !(size.float64() >= 0 && size.float64() <= 100)) {
    throw QueryError("PERCENT value must be in the range [0, 100]", sample.size->position)
        .With(size.is_null() ? Error::Code::kNullArgument : Error::Code::kNone);
  }
  Relation& sampled = *rows.relation;
  if (sampled.purpose == Relation::Purpose::kPolicy)
    throw QueryError("Sampling from tables with row access policies is not supported.",
                     sample.method.position);
  if (sampled.kind != Relation::kTable)
    throw QueryError("TABLESAMPLE SYSTEM can only be applied directly to base tables.",
                     sample.method.position);
  sampled.is_sampled = true;
  // BigQuery samples blocks of about 1 GB, and at least one. So any sample of a smaller table is all of it.
  if (size.float64() == 0) rows.relation = tree::Filter(rows.relation, tree::Literal(Value::Bool(false)));
  return rows;
}

}  // namespace

NamedRows ScanTable(const TableSource& table, const ast::Name& alias, const Scope& scope) {
  const ColumnId first_column = scope.analysis->column_count;
  RelationPtr relation = tree::MakeRelation(Relation::kTable);
  relation->table_name = table.name;
  relation->table_sql = table.relation;
  std::vector<StructField> fields;
  for (const Field& field : table.schema) fields.push_back({field.name, field.type()});
  fields.insert(fields.end(), table.pseudo_columns.begin(), table.pseudo_columns.end());
  std::vector<NamedColumn> columns = MakeColumns(*relation, fields, scope);
  for (size_t i = table.schema.size(); i < columns.size(); ++i) columns[i].pseudo = true;
  for (const NamedColumn& column : columns) {
    if (table.vector_index && EqualsIgnoreCase(column.name, table.vector_index->column))
      scope.analysis->indexed_distances[column.value->column] = table.vector_index->distance_type;
  }
  NamedRows rows = Open({relation, std::move(columns)}, alias, first_column);
  if (!table.row_filter.empty()) {
    const Scope stored = StoredScope(table.names, scope);
    const NameList names = NamesOf(rows.names.columns());
    const ast::ExprPtr filter = ParseExpressionText(table.row_filter);
    rows.relation =
        tree::Filter(relation, ResolveCondition(*filter, stored.With(names).In({"Row access policy filter"})),
                     Relation::Purpose::kPolicy);
  }
  return rows;
}

NamedRows ResolveOperator(const FromItem& item, NamedRows input, const Scope& scope) {
  switch (item.kind) {
    case FromItem::kJoin:
      return ResolveJoin(item, std::move(input), scope);
    case FromItem::kSample:
      if (item.left && input.relation->kind == Relation::kUnnest)
        throw QueryError("TABLESAMPLE is not allowed with array scans", item.position);
      return ResolveSample(*item.sample, std::move(input), scope);
    case FromItem::kPivot:
      return Open(ResolvePivot(item, input, scope), item.alias, input.first_column);
    case FromItem::kUnpivot:
      return Open(ResolveUnpivot(item, input, scope), item.alias, input.first_column);
    default:
      return Open(ResolveMatchRecognize(item, input, scope), item.alias, input.first_column);
  }
}

NamedRows ResolveFrom(const FromItem& item, const Scope& scope) {
  const Descent descent(*scope.analysis, item.position);
  const ColumnId first_column = scope.analysis->column_count;
  switch (item.kind) {
    case FromItem::kPath:
      return ResolvePath(item, scope);
    case FromItem::kQuery:
      return Open(ResolveNestedQuery(*item.query, scope), item.alias, first_column);
    case FromItem::kUnnest:
      return ResolveArrayScan(ResolveExpr(*item.expr, scope.In({"UNNEST"})), item, first_column, scope);
    case FromItem::kFunction:
      return ResolveTableFunction(item, nullptr, scope);
    default:
      return ResolveOperator(item, ResolveFrom(*item.left, scope), scope);
  }
}

}  // namespace nq::sql
