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

// A coercion that only renames fields leaves a literal's value as it was.
Value WithFieldNames(const Value& value, const Type& type) {
  if (value.type() == type || !(type.is(TypeKind::kArray) || type.is(TypeKind::kStruct))) return value;
  if (value.is_null()) return Value::Null(type);
  std::vector<Value> items;
  for (const Value& item : value.items())
    items.push_back(
        WithFieldNames(item, type.is(TypeKind::kArray) ? type.element() : type.fields()[items.size()].type));
  return {type, std::move(items)};
}

bool Same(const Expr& a, const Expr& b, bool by_origin) {
  const auto all_same = [by_origin](const std::vector<ExprPtr>& x, const std::vector<ExprPtr>& y) {
    return std::ranges::equal(
        x, y, [by_origin](const ExprPtr& i, const ExprPtr& j) { return Same(*i, *j, by_origin); });
  };
  if (&a == &b) return true;
  if (!a.type.Equivalent(b.type)) return false;
  if (by_origin && a.origin && b.origin && a.origin->name == b.origin->name)
    return all_same(a.origin->arguments, b.origin->arguments);
  // Volatility starts at a call with no arguments, or at a user's function.
  if (a.kind != b.kind || a.column != b.column || a.index != b.index || a.signature != b.signature ||
      a.safe != b.safe || a.query != b.query || (a.is_volatile && (!by_origin || a.args.empty())) ||
      a.kind == Expr::kExternal) {
    return false;
  }
  return a.kind == Expr::kLiteral ? a.value == b.value : all_same(a.args, b.args);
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
  if (expr.kind == Expr::kLiteral) return WithFieldNames(expr.value, expr.type);
  if (expr.kind != Expr::kStruct || !expr.constant) return std::nullopt;
  std::vector<Value> fields;
  for (const ExprPtr& arg : expr.args) {
    std::optional<Value> field = LiteralValue(*arg);
    if (!field) return std::nullopt;
    fields.push_back(WithFieldNames(*field, expr.type.fields()[fields.size()].type));
  }
  return Value(expr.type, std::move(fields));
}

bool SameExpr(const Expr& a, const Expr& b) { return Same(a, b, /*by_origin=*/false); }
bool SameKey(const Expr& a, const Expr& b) { return Same(a, b, /*by_origin=*/true); }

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

void ForEachRelation(Relation& relation, const std::function<void(Relation&)>& visit) {
  for (const Cte& cte : relation.ctes) {
    ForEachRelation(*cte.query, visit);
    if (cte.step) ForEachRelation(*cte.step, visit);
  }
  for (const RelationPtr& input : relation.inputs) ForEachRelation(*input, visit);
  ForEachExpr(relation, [&](const ExprPtr& expr) {
    ForEachSubquery(*expr, [&](const Expr& subquery) { ForEachRelation(*subquery.query, visit); });
  });
  visit(relation);
}

void ForEachSubquery(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  for (const ExprPtr& arg : expr.args) ForEachSubquery(*arg, visit);
  if (expr.query) visit(expr);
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
