#include "sql/analyzer/faults.h"
#include "sql/functions/expressions.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/lowering/lowerer.h"
#include "sql/tree/free_columns.h"

#include <algorithm>

// The variables of WITH expressions and the arguments of SQL functions.
namespace nq::sql {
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

}  // namespace

Lowerer::Draws::Draws(Lowerer& lowerer, Block& block, const Relation& step) : lowerer_(lowerer) {
  std::unordered_set<ColumnId> variables;
  if (step.expr) Find(*step.expr, /*in_branch=*/false, variables);
  for (const ExprPtr& expr : lowerer.LiveExprs(step)) Find(*expr, /*in_branch=*/false, variables);
  for (const ExprPtr& value : values_) {
    lowerer.Reopen(block);
    const ColumnId column = lowerer.NewColumn();
    lowerer.Compute(block, column, value);
    lowerer.Wrap(block);
    lowerer.hoisted_[value.get()] = column;
  }
}

Lowerer::Draws::~Draws() {
  for (const ExprPtr& value : values_) lowerer_.hoisted_.erase(value.get());
}

void Lowerer::Draws::Find(const Expr& expr, bool in_branch, std::unordered_set<ColumnId>& variables) {
  if (!expr.is_volatile) return;
  if (expr.kind == Expr::kLet) variables.insert(expr.column);
  const Function* function = expr.kind == Expr::kCall ? expr.signature->function : nullptr;
  const bool branches = function != nullptr &&
                        (function->has(kLazy) || function->name == op::kAnd || function->name == op::kOr);
  for (const ExprPtr& arg : expr.args) Find(*arg, in_branch || (branches && arg != expr.args[0]), variables);
  if (expr.kind != Expr::kLet || !lowerer_.live_[expr.column] || lowerer_.FitsLambda(*expr.args[1])) return;
  const ExprPtr& value = expr.args[0];
  const auto is_variable = [&](ColumnId column) { return variables.contains(column); };
  // One that may fail stays in its branch, which may not be taken.
  if (value->is_volatile && !(MayFail(*value) && in_branch) &&
      std::ranges::none_of(tree::FreeColumns(*value), is_variable))
    values_.push_back(value);
}

// A list of one row gains the variables in turn, so that their lambdas follow each other and do not nest.
std::string Lowerer::LowerLetsAsList(const Expr& first) {
  Define(first.column, Lower(*first.args[0]).sql);
  List row{'[' + Pack({first.column}) + ']', {first.column}};
  const Expr* body = first.args[1].get();
  for (; body->kind == Expr::kLet; body = body->args[1].get()) {
    if (!live_[body->column]) continue;
    std::vector<ColumnId> columns = row.columns;
    columns.push_back(body->column);
    row.sql = OverList("list_transform", row, [&](auto&&...) {
      Define(body->column, Lower(*body->args[0]).sql);
      return Pack(columns);
    });
    CheckSqlSize(row.sql);
    row.columns = std::move(columns);
  }
  return Apply("list_extract",
               {OverList("list_transform", row, [&](auto&&...) { return Lower(*body).sql; }), "1"});
}

std::string Lowerer::LowerLet(const Expr& expr) {
  const ExprPtr& body = expr.args[1];
  if (!live_[expr.column]) return Lower(*body).sql;
  if (Inlines(expr)) {
    Define(expr.column, Lower(*expr.args[0]).sql);
    return Lower(*body).sql;
  }
  if (FitsLambda(*body)) return LowerLetsAsList(expr);
  const Nested nested(*this, /*tracks_offsets=*/false);
  Block block;
  const Expr* rest = &expr;
  for (; rest->kind == Expr::kLet; rest = rest->args[1].get()) {
    if (!live_[rest->column]) continue;
    Compute(block, rest->column, rest->args[0]);
    Wrap(block);
  }
  const ColumnId result = NewColumn();
  Compute(block, result, ExprPtr(body, rest));
  return '(' + Render(block, {columns_[result].sql}, /*ordered=*/false) + ')';
}

}  // namespace nq::sql
