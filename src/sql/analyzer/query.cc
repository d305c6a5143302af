#include "sql/analyzer/expressions.h"
#include "sql/analyzer/fitted_call.h"
#include "sql/analyzer/queries.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

// Unlike a subquery in FROM, an operand in parentheses keeps its order and its literals.
NamedRows Reopen(const Output& output, ColumnId first_column) {
  NamedRows rows = Open(output, {}, first_column);
  if (output.value_table) {
    rows.source = output.columns[0].source;
  } else {
    rows.names = NamesOf(output.columns);
  }
  rows.ordered = output.ordered;
  return rows;
}

NamedRows ResolveOperands(const ast::Query& query, const Scope& scope) {
  const ColumnId first_column = scope.analysis->column_count;
  std::vector<Output> inputs;
  std::vector<Position> positions;
  for (const ast::QueryPtr& input : query.inputs) {
    inputs.push_back(ResolveQuery(*input, scope));
    positions.push_back(input->position);
  }
  if (query.kind == ast::Query::kNested) return Reopen(inputs[0], first_column);
  return Reopen(ResolveSetOperation(query.set_operator, std::move(inputs), positions, scope), first_column);
}

}  // namespace

std::optional<size_t> Ordinal(const ast::Expr& expr, size_t count, std::string_view clause) {
  if (expr.kind != ast::ExprKind::kInteger) return std::nullopt;
  const int64_t number = ParseInt64(expr.text).value_or(0);
  if (number >= 1 && static_cast<size_t>(number) <= count) return number - 1;
  throw QueryError(std::string(clause) + " is out of SELECT column number range: " + expr.text,
                   expr.position);
}

void ApplyOrderBy(NamedRows& rows, const std::vector<ast::OrderItem>& items, const Scope& scope) {
  if (items.empty()) return;
  Calls windows;
  const Scope inner = scope.With(rows.names).In({"ORDER BY clause", nullptr, &windows});
  const std::vector<NamedColumn> columns = VisibleColumns(rows.names);
  std::vector<tree::OrderKey> keys;
  for (const ast::OrderItem& item : items) {
    const std::optional<size_t> ordinal = Ordinal(*item.expr, columns.size(), "ORDER BY");
    keys.push_back(
        MakeOrderKey(item, ordinal ? columns[*ordinal].value : ResolveExpr(*item.expr, inner), inner));
  }
  rows.relation = ApplyAnalytics(rows.relation, std::move(windows.list), scope);
  Sort(rows, std::move(keys), scope);
}

void ApplyLimit(NamedRows& rows, const ast::Limit& limit, const Scope& scope) {
  if (!limit.count) return;
  rows.relation = tree::MakeRelation(Relation::kLimit, rows.relation);
  rows.relation->limit = ResolveCount(*limit.count, "LIMIT", scope);
  if (limit.offset) rows.relation->offset = ResolveCount(*limit.offset, "OFFSET", scope);
}

NamedRows ResolveQueryBody(const ast::Query& query, const Scope& scope) {
  NamedRows rows;
  if (!query.inputs.empty()) {
    rows = ResolveOperands(query, scope);
    ApplyOrderBy(rows, query.order_by, scope);
  } else {
    rows = query.select.from ? ResolveFrom(*query.select.from, scope)
                             : NamedRows{.relation = tree::MakeRelation(Relation::kSingleRow),
                                         .first_column = scope.analysis->column_count};
    if (query.kind == ast::Query::kSelect) {
      rows = ResolveSelect(query.select, std::move(rows), query.order_by, /*in_pipe=*/false, scope);
    }
  }
  ApplyLimit(rows, query.limit, scope);
  return ResolvePipes(query.pipes, 0, std::move(rows), scope);
}

Output ResolveQuery(const ast::Query& query, const Scope& scope) {
  const Descent descent(*scope.analysis, query.position);
  if (query.with.tables.empty()) return Close(ResolveQueryBody(query, scope), scope);
  return Close(
      ResolveWith(query.with, scope, [&](const Scope& inner) { return ResolveQueryBody(query, inner); }),
      scope);
}

Output ResolveNestedQuery(const ast::Query& query, const Scope& scope) {
  if (query.with.recursive) {
    throw QueryError(
        "WITH RECURSIVE is only allowed at the top level of the SELECT, CREATE TABLE AS SELECT, CREATE VIEW, "
        "INSERT, EXPORT DATA statements.",
        query.position);
  }
  return ResolveQuery(query, scope);
}

}  // namespace nq::sql
