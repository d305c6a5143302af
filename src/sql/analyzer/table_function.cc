#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/models.h"
#include "sql/analyzer/queries.h"

namespace nq::sql {
namespace {

TableArgument ResolveArgument(const ast::Expr& expr, bool wants_table, const Scope& scope) {
  if (expr.kind == ast::ExprKind::kNamedArgument) {
    TableArgument argument = ResolveArgument(*expr.operands[0], wants_table, scope);
    argument.name = expr.text;
    return argument;
  }
  if (expr.kind == ast::ExprKind::kTableArgument ||
      (wants_table && expr.kind == ast::ExprKind::kScalarQuery)) {
    return {.position = expr.position, .table = ResolveQuery(*expr.query, scope)};
  }
  return {.position = expr.position,
          .value = ResolveExpr(expr, scope.In({"table-valued function arguments"}))};
}

// Whether a query in parentheses is a table here, rather than a scalar subquery.
bool WantsTable(const std::string& name, const Routine* routine, const ast::Expr& operand, size_t index) {
  if (name == "VECTOR_SEARCH") {
    return operand.kind == ast::ExprKind::kNamedArgument ? AsciiLower(operand.text).ends_with("_table")
                                                         : index == 0 || index == 2;
  }
  if (!routine) return index == 0;
  for (size_t i = 0; i < routine->parameters.size(); ++i) {
    const Routine::Parameter& parameter = routine->parameters[i];
    if (operand.kind == ast::ExprKind::kNamedArgument ? EqualsIgnoreCase(parameter.name, operand.text)
                                                      : i == index) {
      return parameter.is_table;
    }
  }
  return false;
}

std::optional<TableSource> CallProvided(const NamePath& path, const std::vector<TableArgument>& arguments,
                                        Position position, const Scope& scope) {
  std::vector<Value> values;
  for (const TableArgument& argument : arguments) {
    std::optional<Value> value = argument.value ? ConstantValue(argument.value, scope) : std::nullopt;
    if (!value) return std::nullopt;
    values.push_back(std::move(*value));
  }
  return scope.resolver->CallTableFunction(path, values, position);
}

NamedRows ResolveChanges(const ast::FromItem& item, const std::string& name, bool is_piped,
                         const Scope& scope) {
  const std::vector<ast::ExprPtr>& operands = item.expr->operands;
  const ast::FromItem* table =
      !is_piped && !operands.empty() && operands[0]->kind == ast::ExprKind::kTableArgument
          ? operands[0]->query->select.from.get()
          : nullptr;
  if (table == nullptr || table->kind != ast::FromItem::kPath || table->system_time ||
      (table->path.parts.size() == 1 && scope.FindQuery(table->path.parts[0]) != nullptr))
    throw QueryError("The first argument of " + name + " must be TABLE and the name of a table",
                     item.position);
  if (operands.size() > 3) throw QueryError(name + " takes a table, a start and an end", item.position);
  ChangeQuery query{.table = table->path.parts, .appends_only = name == "APPENDS"};
  for (size_t i = 1; i < operands.size(); ++i) {
    const ast::Expr* given = operands[i].get();
    bool is_end = i == 2;
    if (given->kind == ast::ExprKind::kNamedArgument) {
      is_end = EqualsIgnoreCase(given->text, "end_timestamp");
      if (!is_end && !EqualsIgnoreCase(given->text, "start_timestamp"))
        throw QueryError(
            "Named argument " + given->text + " not found in signature for call to function " + name,
            given->position);
      given = given->operands[0].get();
    }
    const auto time =
        ResolveConstant(*given, TypeKind::kTimestamp, is_end ? "end_timestamp" : "start_timestamp", scope);
    if (time && !time->is_null()) (is_end ? query.end : query.start) = time->int64();
  }
  return ScanTable(scope.resolver->FindChanges(query, item.position), item.alias, scope);
}

}  // namespace

NamedRows ResolveTableFunction(const ast::FromItem& item, const Output* piped, const Scope& scope) {
  const ColumnId first_column = scope.analysis->column_count;
  const NamePath& path = item.expr->call->function.parts;
  const std::string name = AsciiUpper(Join(path, "."));
  if (const auto& operands = item.expr->operands;
      !operands.empty() && operands[0]->kind == ast::ExprKind::kModelArgument)
    return Open(CallModel(item, piped, scope), item.alias, first_column);
  if (TakesModel(name))
    throw QueryError("The first argument of " + name + " must be MODEL and the name of a model",
                     item.position);
  if (name.starts_with("ML.") || name.starts_with("AI.") || name == "EXTERNAL_OBJECT_TRANSFORM") {
    // Refuses: `EXTERNAL_OBJECT_TRANSFORM`, and the table functions `ML.*` and `AI.*` that take no model
    throw Unsupported("The table function " + name, item.position);
  }
  if (name == "APPENDS" || name == "CHANGES") return ResolveChanges(item, name, piped != nullptr, scope);
  const auto built_in = name == "RANGE_SESSIONIZE" ? RangeSessionize
                        : name == "GAP_FILL"       ? GapFill
                        : name == "VECTOR_SEARCH"  ? VectorSearch
                                                   : nullptr;
  const std::shared_ptr<const Routine> routine = built_in ? nullptr : scope.resolver->FindRoutine(path);
  std::vector<TableArgument> arguments;
  if (piped) arguments.push_back({.position = item.position, .table = *piped});
  for (const ast::ExprPtr& operand : item.expr->operands) {
    arguments.push_back(
        ResolveArgument(*operand, WantsTable(name, routine.get(), *operand, arguments.size()), scope));
  }
  if (built_in) return Open(built_in(arguments, item.position, scope), item.alias, first_column);
  if (routine && routine->kind == Routine::Kind::kTable) {
    return Open(CallTableRoutine(*routine, arguments, item.position, scope), item.alias, first_column);
  }
  if (const std::optional<TableSource> table = CallProvided(path, arguments, item.position, scope)) {
    return ScanTable(*table, item.alias, scope);
  }
  throw QueryError("Table-valued function not found: " + item.expr->call->spelling, item.position);
}

}  // namespace nq::sql
