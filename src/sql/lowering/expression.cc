#include <algorithm>
#include <set>
#include <utility>

#include "engine/sql_text.h"
#include "sql/functions/expressions.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/lowering/lowerer.h"

namespace nq::sql {
namespace {

// The aggregation whose one result is the query's, if that is NULL or a count where there are no rows.
const Relation* PlainAggregate(const Relation& output) {
  const Relation& relation = *output.inputs[0];
  if (relation.kind != Relation::kAggregate || !relation.computed.empty() || relation.aggregates.size() != 1)
    return nullptr;
  const Signature* signature = relation.aggregates[0].call->signature;
  static const std::set<std::string_view> kPlain = {"SUM", "AVG", "MIN", "MAX", "COUNT", op::kCountStar};
  return signature && kPlain.contains(signature->function->name) ? &relation : nullptr;
}

}  // namespace

Argument Lowerer::Lower(const Expr& expr) {
  if (const auto hoisted = hoisted_.find(&expr); hoisted != hoisted_.end())
    return {columns_[hoisted->second].sql, expr.type};
  Argument result;
  if (const std::optional<Value> value = LiteralValue(expr)) {
    result = Argument::Constant(*value);
  } else if (expr.kind == Expr::kField) {
    result = FieldOf(Lower(*expr.args[0]), expr.index);
  } else {
    result.sql = LowerSql(expr);
  }
  CheckSqlSize(result.sql);
  result.type = expr.type;
  return result;
}

std::vector<Argument> Lowerer::LowerAll(const std::vector<ExprPtr>& exprs) {
  std::vector<Argument> arguments;
  arguments.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) arguments.push_back(Lower(*expr));
  return arguments;
}

std::string Lowerer::LowerSql(const Expr& expr) {
  switch (expr.kind) {
    case Expr::kColumn:
      return columns_[expr.column].sql;
    case Expr::kCall: {
      if (std::optional<std::string> sql = ShortCircuit(expr)) return *std::move(sql);
      Call call{context_, {}, expr.type, expr.safe};
      const bool was_in_branch = in_branch_;
      for (const ExprPtr& arg : expr.args) {
        call.arguments.push_back(Lower(*arg));
        call.arguments.back().has_subquery = expr.signature->function->has(kLazy) && !FitsLambda(*arg);
        in_branch_ |= expr.signature->function->has(kLazy);
      }
      in_branch_ = was_in_branch;
      return LowerCall(*expr.signature, call);
    }
    case Expr::kCast: {
      const std::vector<Argument> args = LowerAll(expr.args);
      CastOptions options{expr.safe};
      if (args.size() > 1) options.format = args[1];
      if (args.size() > 2) options.time_zone = args[2];
      return LowerCast(args[0], expr.type, context_, options);
    }
    case Expr::kArray:
      return Apply("list_value", SqlOf(LowerAll(expr.args)));
    case Expr::kStruct:
      return StructSql(SqlOf(LowerAll(expr.args)));
    case Expr::kLet:
      return LowerLet(expr);
    case Expr::kExternal:
      return '(' + expr.lower(SqlOf(LowerAll(expr.args))) + ')';
    default:
      return PrefersList(expr) ? LowerListQuery(expr) : LowerSubquery(expr);
  }
}

std::string Lowerer::InLambda(const std::function<std::string()>& body) {
  CheckNesting(++lambdas_);
  std::string sql = body();
  --lambdas_;
  return sql;
}

std::string Lowerer::OnlyElement(const Argument& rows) {
  return Let({rows}, [&](const std::vector<Argument>& bound) {
    return Substitute(
        "(CASE WHEN len($1) > 1 THEN $2 ELSE list_extract($1, 1) END)",
        {bound[0].sql, Raise("'Scalar subquery produced more than one element'", rows.type.element())});
  });
}

std::string Lowerer::LowerArrayQuery(const Relation& output) {
  const Nested nested(*this, /*tracks_offsets=*/true);
  Block block = Lower(output);
  Reopen(block);
  Call call{context_};
  call.modifiers.order_by = SortKeys(block.order);
  const std::string list = call.Aggregate("list", {columns_[output.columns[0]].sql});
  const Value empty(Type::Array(output.element), std::vector<Value>());
  return "coalesce((" + Render(block, {list}, /*ordered=*/false) + "), " + engine::LiteralSql(empty) + ')';
}

std::string Lowerer::LowerSubquery(const Expr& expr) {
  const Relation& output = *expr.query;
  if (expr.kind == Expr::kArrayQuery) return LowerArrayQuery(output);
  // The engine would count the rows even where the branch is not taken.
  if (expr.kind == Expr::kScalarQuery && in_branch_ && !HasAtMostOneRow(output))
    return OnlyElement({LowerArrayQuery(output), Type::Array(expr.type)});
  const std::vector<Argument> value = LowerAll(expr.args);
  if (expr.kind == Expr::kInQuery && !HasNativeEquality(value[0].type)) {
    return LowerCall(
        *expr.signature,
        {context_, {value[0], {LowerArrayQuery(output), Type::Array(value[0].type)}}, expr.type});
  }
  const Nested nested(*this, /*tracks_offsets=*/false);
  const Relation* enclosing =
      std::exchange(scalar_aggregate_, expr.kind == Expr::kScalarQuery ? PlainAggregate(output) : nullptr);
  const int beside = std::exchange(stack_, 0);
  const Block block = Lower(output);
  stack_ = std::max(beside, stack_ + (expr.kind == Expr::kScalarQuery ? 1 : 0));
  scalar_aggregate_ = enclosing;
  if (expr.kind == Expr::kExists) return "(EXISTS (" + Render(block, {}, /*ordered=*/false) + "))";
  const std::string query = '(' + Render(block, {columns_[output.columns[0]].sql}, /*ordered=*/false) + ')';
  return value.empty() ? query : '(' + value[0].sql + " IN " + query + ')';
}

}  // namespace nq::sql
