#include "sql/functions/expressions.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/lowering/steps.h"
#include "sql/rewrite/risk.h"
#include "sql/tree/free_columns.h"

#include <algorithm>
#include "sql/lowering/correlation.h"
#include "sql/lowering/let.h"
#include "sql/lowering/list.h"
#include "sql/rewrite/predicates.h"

namespace nq::sql::lowering {
namespace {

// A use in a subquery counts as two, as it may be evaluated many times.
int CountUses(const Expr& expr, ColumnId column) {
  if (expr.kind == Expr::kColumn) return expr.column == column ? 1 : 0;
  const auto is_use = [&](const Expr& part) { return part.kind == Expr::kColumn && part.column == column; };
  int uses = expr.query && tree::AnyExpr(*expr.query, is_use) ? 2 : 0;
  for (const ExprPtr& arg : expr.args) uses += CountUses(*arg, column);
  return uses;
}

// Whether the value can be written where it is used.
bool Inlines(const Expr& let) {
  const Expr& value = *let.args[0];
  return !value.is_volatile && !MayFail(value) && CountUses(*let.args[1], let.column) == 1 &&
         !tree::AnyExpr(value, [](const Expr& part) { return part.query != nullptr; });
}

// A list of one row gains the variables in turn, so that their lambdas follow each other and do not nest.
std::string LowerLetsAsList(const Site& at, const Expr& first) {
  at.Define(first.column, Lower(at, *first.args[0]).sql);
  List row{'[' + Pack(at, {first.column}) + ']', {first.column}};
  const Expr* body = first.args[1].get();
  for (; body->kind == Expr::kLet; body = body->args[1].get()) {
    if (!at.IsLive(body->column)) continue;
    std::vector<ColumnId> columns = row.columns;
    columns.push_back(body->column);
    row.sql = OverList(at, "list_transform", row, [&](const Site& at, auto&&...) {
      at.Define(body->column, Lower(at, *body->args[0]).sql);
      return Pack(at, columns);
    });
    CheckSqlSize(row.sql);
    row.columns = std::move(columns);
  }
  return Apply("list_extract", {OverList(at, "list_transform", row,
                                         [&](const Site& at, auto&&...) { return Lower(at, *body).sql; }),
                                "1"});
}

}  // namespace

Draws::Draws(const Site& at, Block& block, const Relation& step) : at_(at) {
  std::unordered_set<ColumnId> variables;
  if (step.expr) Find(*step.expr, /*in_branch=*/false, variables);
  for (const ExprPtr& expr : LiveExprs(at, step)) Find(*expr, /*in_branch=*/false, variables);
  for (const ExprPtr& value : values_) {
    Reopen(at, block);
    const ColumnId column = at.NewColumn();
    Compute(at, block, column, value);
    Wrap(at, block);
    at.draft.hoisted[value.get()] = column;
  }
}

Draws::~Draws() {
  for (const ExprPtr& value : values_) at_.draft.hoisted.erase(value.get());
}

void Draws::Find(const Expr& expr, bool in_branch, std::unordered_set<ColumnId>& variables) {
  if (!expr.is_volatile) return;
  if (expr.kind == Expr::kLet) variables.insert(expr.column);
  const Function* function = expr.kind == Expr::kCall ? expr.signature->function : nullptr;
  const bool branches =
      function != nullptr && (function->has(kLazy) || IsCallOf(expr, op::kAnd) || IsCallOf(expr, op::kOr));
  for (const ExprPtr& arg : expr.args) Find(*arg, in_branch || (branches && arg != expr.args[0]), variables);
  if (expr.kind != Expr::kLet || !at_.draft.live[expr.column] || FitsLambda(at_, *expr.args[1])) return;
  const ExprPtr& value = expr.args[0];
  const auto is_variable = [&](ColumnId column) { return variables.contains(column); };
  // One that may fail stays in its branch, which may not be taken.
  if (value->is_volatile && !(MayFail(*value) && in_branch) &&
      std::ranges::none_of(tree::FreeColumns(*value), is_variable))
    values_.push_back(value);
}

std::string LowerLet(const Site& outside, const Expr& expr) {
  const ExprPtr& body = expr.args[1];
  if (!outside.IsLive(expr.column)) return Lower(outside, *body).sql;
  if (Inlines(expr)) {
    outside.Define(expr.column, Lower(outside, *expr.args[0]).sql);
    return Lower(outside, *body).sql;
  }
  if (FitsLambda(outside, *body)) return LowerLetsAsList(outside, expr);
  const Site at = outside.Subquery(/*keeps_order=*/false);
  Block block;
  const Expr* rest = &expr;
  for (; rest->kind == Expr::kLet; rest = rest->args[1].get()) {
    if (!at.IsLive(rest->column)) continue;
    Compute(at, block, rest->column, rest->args[0]);
    Wrap(at, block);
  }
  const ColumnId result = at.NewColumn();
  Compute(at, block, result, ExprPtr(body, rest));
  return '(' + Render(at, block, {at.sql(result)}, /*ordered=*/false) + ')';
}

}  // namespace nq::sql::lowering
