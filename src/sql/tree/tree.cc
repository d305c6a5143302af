#include "sql/tree/tree.h"

#include <algorithm>
#include <utility>

namespace nq::sql::tree {
namespace {

void ForEachExprBelow(Relation& relation, const std::function<void(ExprPtr&)>& visit) {
  ForEachExpr(relation, visit);
  for (const RelationPtr& input : relation.inputs) ForEachExprBelow(*input, visit);
  for (const Cte& cte : relation.ctes) {
    ForEachExprBelow(*cte.query, visit);
    if (cte.step) ForEachExprBelow(*cte.step, visit);
  }
}

}  // namespace

std::shared_ptr<Expr> MakeExpr(Expr::Kind kind, Type type, std::vector<ExprPtr> args, Position position) {
  auto expr = std::make_shared<Expr>();
  expr->kind = kind;
  expr->type = std::move(type);
  expr->position = position;
  expr->args = std::move(args);
  expr->constant = true;
  for (const ExprPtr& arg : expr->args) {
    expr->constant &= arg->constant;
    expr->is_volatile |= arg->is_volatile;
  }
  return expr;
}

std::shared_ptr<Expr> Literal(Value value, Position position) {
  auto expr = MakeExpr(Expr::kLiteral, value.type(), {}, position);
  expr->value = std::move(value);
  return expr;
}

std::shared_ptr<Expr> Reference(ColumnId column, Type type) {
  auto expr = MakeExpr(Expr::kColumn, std::move(type), {});
  expr->column = column;
  expr->constant = false;
  return expr;
}

std::shared_ptr<Expr> FieldAt(ExprPtr whole, size_t index) {
  const Expr& object = *whole;
  auto expr = MakeExpr(Expr::kField, object.type.fields()[index].type, {std::move(whole)}, object.position);
  expr->index = index;
  return expr;
}

std::optional<Value> LiteralValue(const Expr& expr) {
  if (expr.kind == Expr::kLiteral) return expr.value;
  if (expr.kind != Expr::kStruct || !expr.constant) return std::nullopt;
  std::vector<Value> fields;
  for (const ExprPtr& arg : expr.args) {
    std::optional<Value> field = LiteralValue(*arg);
    if (!field) return std::nullopt;
    fields.push_back(std::move(*field));
  }
  return Value(expr.type, std::move(fields));
}

bool SameExpr(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.kind != b.kind || a.column != b.column || a.index != b.index || a.signature != b.signature ||
      a.safe != b.safe || a.query != b.query || a.is_volatile || a.kind == Expr::kExternal ||
      !a.type.Equivalent(b.type)) {
    return false;
  }
  if (a.kind == Expr::kLiteral) return a.value == b.value;
  return std::equal(a.args.begin(), a.args.end(), b.args.begin(), b.args.end(),
                    [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

RelationPtr MakeRelation(Relation::Kind kind, RelationPtr input) {
  auto relation = std::make_shared<Relation>();
  relation->kind = kind;
  if (input) relation->inputs.push_back(std::move(input));
  return relation;
}

RelationPtr Filter(RelationPtr input, ExprPtr condition, Relation::Purpose purpose) {
  if (!condition) return input;
  RelationPtr filter = MakeRelation(Relation::kFilter, std::move(input));
  filter->expr = std::move(condition);
  filter->purpose = purpose;
  return filter;
}

RelationPtr Compute(RelationPtr input, std::vector<Computed> computed) {
  if (computed.empty()) return input;
  RelationPtr compute = MakeRelation(Relation::kCompute, std::move(input));
  compute->computed = std::move(computed);
  return compute;
}

RelationPtr Join(JoinKind kind, RelationPtr left, RelationPtr right, ExprPtr condition, bool lateral) {
  RelationPtr join = MakeRelation(Relation::kJoin, std::move(left));
  join->inputs.push_back(std::move(right));
  join->join = kind;
  join->expr = std::move(condition);
  join->lateral = lateral;
  return join;
}

void ForEachExpr(Aggregate& aggregate, const std::function<void(ExprPtr&)>& visit) {
  visit(aggregate.call);
  if (aggregate.filter) visit(aggregate.filter);
  for (OrderKey& key : aggregate.order_by) visit(key.expr);
  for (ExprPtr& key : aggregate.partition_by) visit(key);
  for (OrderKey& key : aggregate.window_order) visit(key.expr);
}

void ForEachExpr(Relation& relation, const std::function<void(ExprPtr&)>& visit) {
  if (relation.expr) visit(relation.expr);
  for (Computed& computed : relation.computed) visit(computed.expr);
  for (Aggregate& aggregate : relation.aggregates) ForEachExpr(aggregate, visit);
  for (OrderKey& key : relation.order) visit(key.expr);
  for (std::vector<ExprPtr>& row : relation.rows) std::for_each(row.begin(), row.end(), visit);
}

bool AnyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) ||
         std::any_of(expr.args.begin(), expr.args.end(),
                     [&](const ExprPtr& arg) { return AnyExpr(*arg, test); }) ||
         (expr.query && AnyExpr(*expr.query, test));
}

bool AnyExpr(Relation& relation, const std::function<bool(const Expr&)>& test) {
  bool found = false;
  ForEachExprBelow(relation, [&](const ExprPtr& expr) { found = found || AnyExpr(*expr, test); });
  return found;
}

bool Reads(const Expr& expr, ColumnId first, ColumnId end) {
  return AnyExpr(expr, [&](const Expr& part) {
    return part.kind == Expr::kColumn && part.column >= first && part.column < end;
  });
}

ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  if (ExprPtr replacement = replace(expr)) return replacement;
  if (expr->query) ForEachExprBelow(*expr->query, [&](ExprPtr& part) { part = Rewrite(part, replace); });
  std::shared_ptr<Expr> copy;
  for (size_t i = 0; i < expr->args.size(); ++i) {
    ExprPtr arg = Rewrite(expr->args[i], replace);
    if (arg == expr->args[i]) continue;
    if (!copy) copy = std::make_shared<Expr>(*expr);
    copy->constant &= arg->constant;
    copy->args[i] = std::move(arg);
  }
  return copy ? copy : expr;
}

}  // namespace nq::sql::tree
