#include <algorithm>
#include <set>
#include <utility>

#include "engine/sql_text.h"
#include "sql/functions/expressions.h"
#include "sql/functions/function.h"
#include "sql/functions/membership.h"
#include "sql/functions/operator_names.h"
#include "sql/functions/probing.h"
#include "sql/lowering/let.h"
#include "sql/lowering/list.h"
#include "sql/lowering/lowering.h"
#include "sql/lowering/steps.h"
#include "sql/rewrite/predicates.h"
#include "sql/rewrite/risk.h"
#include "sql/tree/free_columns.h"

namespace nq::sql::lowering {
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

std::string LowerSubquery(const Site& outside, const Expr& expr) {
  const Relation& output = *expr.query;
  if (expr.kind == Expr::kArrayQuery) return LowerArrayQuery(outside, output);
  // The engine would count the rows even where the branch is not taken.
  if (expr.kind == Expr::kScalarQuery && outside.in_branch && !HasAtMostOneRow(output))
    return OnlyElement({LowerArrayQuery(outside, output), Type::Array(expr.type)});
  if (expr.kind == Expr::kInQuery && expr.args[0]->type.is(TypeKind::kStruct))
    return LowerStructInQuery(outside, expr);
  const std::vector<Argument> value = LowerAll(outside, expr.args);
  Site at = outside.Subquery(/*keeps_order=*/false);
  at.scalar_aggregate = expr.kind == Expr::kScalarQuery ? PlainAggregate(output) : nullptr;
  const int beside = std::exchange(at.draft.stack, 0);
  const Block block = Lower(at, output);
  at.draft.stack = std::max(beside, at.draft.stack + (expr.kind == Expr::kScalarQuery ? 1 : 0));
  if (expr.kind == Expr::kExists) return "(EXISTS (" + Render(at, block, {}, /*ordered=*/false) + "))";
  if (value.empty()) return '(' + Render(at, block, {at.sql(output.columns[0])}, /*ordered=*/false) + ')';
  const std::vector<Argument> sides = ShareCollation({value[0], {at.sql(output.columns[0]), output.element}});
  return '(' + SoughtKey(sides[0]) + " IN (" + Render(at, block, {MemberKey(sides[1])}, /*ordered=*/false) +
         "))";
}

// An array that a subquery makes for all rows may be long, and is better joined with them than searched by
// each.
std::optional<std::string> InSharedArray(const Site& at, const Expr& expr) {
  if (!IsCallOf(expr, op::kInArray) || at.lambdas > 0 || expr.safe) return std::nullopt;
  const Expr& array = *expr.args[1];
  if (!array.query || array.is_volatile || array.type.element().is(TypeKind::kStruct) ||
      FitsLambda(at, array) || !tree::FreeColumns(array).empty())
    return std::nullopt;
  const std::vector<Argument> sides =
      ShareCollation({Lower(at, *expr.args[0]), {"member", array.type.element()}});
  return '(' + SoughtKey(sides[0]) + " IN (SELECT " + MemberKey(sides[1]) + " FROM (SELECT unnest(" +
         Lower(at, array).sql + ") AS member)))";
}

// Whether a test of the CASE or IF is the same for all rows.
bool HasConstantTest(const Expr& choice) {
  if (choice.signature->function->name == op::kCaseValue) return choice.args[0]->constant;
  for (size_t i = 0; i + 1 < choice.args.size(); i += 2) {
    if (choice.args[i]->constant) return true;
  }
  return false;
}

// The engine would count a constant test while it plans, whether or not a row comes to it, and
// tries a filter of an outer join on NULLs. But it moves no filter past a volatile test, and so may fail on
// rows that it would have dropped. The second plan has none.
bool CountsByVolatileTests(const Site& at, const Expr& expr) {
  if (expr.choice == 0 || !(at.draft.has_outer_join || HasConstantTest(expr))) return false;
  auto& plan = at.context().state->Of<BranchPlan>();
  plan.is_eager = true;
  return !plan.guarded;
}

std::string LowerSql(const Site& at, const Expr& expr) {
  const Written written(at.context(), OwnRisk(expr) == Risk::kNone ? nullptr : &expr.place, expr.choice,
                        CountsByVolatileTests(at, expr));
  switch (expr.kind) {
    case Expr::kColumn:
      return at.sql(expr.column);
    case Expr::kCall: {
      if (std::optional<std::string> sql = ShortCircuit(at, expr)) return *std::move(sql);
      if (std::optional<std::string> sql = InSharedArray(at, expr)) return *std::move(sql);
      Call call{at.context(), {}, expr.type, expr.safe};
      const bool is_lazy = expr.signature->function->has(kLazy);
      for (const ExprPtr& arg : expr.args) {
        call.arguments.push_back(Lower(is_lazy && call.size() > 0 ? at.Branch() : at, *arg));
        call.arguments.back().has_subquery = is_lazy && !FitsLambda(at, *arg);
      }
      return LowerCall(*expr.signature, call);
    }
    case Expr::kCast: {
      const std::vector<Argument> args = LowerAll(at, expr.args);
      CastOptions options{expr.safe};
      if (args.size() > 1) options.format = args[1];
      if (args.size() > 2) options.time_zone = args[2];
      return LowerCast(args[0], expr.type, at.context(), options);
    }
    case Expr::kArray:
      return Apply("list_value", SqlOf(LowerAll(at, expr.args)));
    case Expr::kStruct:
      return StructSql(SqlOf(LowerAll(at, expr.args)));
    case Expr::kLet:
      return LowerLet(at, expr);
    case Expr::kExternal:
      return '(' + expr.lower(SqlOf(LowerAll(at, expr.args))) + ')';
    default:
      return PrefersList(at, expr) ? LowerListQuery(at, expr) : LowerSubquery(at, expr);
  }
}

// Also an element of a known array, such as a script's variable, which then need not be written out.
std::optional<Value> KnownValue(const Expr& expr) {
  const bool is_ordinal = IsCallOf(expr, op::kOrdinal) || IsCallOf(expr, op::kSafeOrdinal);
  if (!is_ordinal && !IsCallOf(expr, op::kOffset) && !IsCallOf(expr, op::kSafeOffset))
    return LiteralValue(expr);
  const std::optional<Value> array = LiteralValue(*expr.args[0]);
  const std::optional<Value> index = LiteralValue(*expr.args[1]);
  if (!array || !index || array->is_null() || index->is_null() || !array->type().is(TypeKind::kArray))
    return std::nullopt;
  const uint64_t offset = static_cast<uint64_t>(index->int64()) - (is_ordinal ? 1 : 0);
  return offset < array->items().size() ? std::optional(array->items()[offset]) : std::nullopt;
}

// The engine works out some constants while it plans, and so would fail on one in a branch that is not taken.
std::string Deferred(const Site& at, std::string constant) {
  auto& plan = at.context().state->Of<BranchPlan>();
  plan.is_eager = true;
  return plan.guarded ? "(CASE WHEN random() >= 0 THEN " + constant + " END)" : std::move(constant);
}

}  // namespace

Argument Lower(const Site& at, const Expr& expr) {
  if (const auto hoisted = at.draft.hoisted.find(&expr); hoisted != at.draft.hoisted.end())
    return {at.sql(hoisted->second), expr.type};
  Argument result;
  if (const std::optional<Value> value = KnownValue(expr)) {
    result = Argument::Constant(*value);
  } else if (expr.kind == Expr::kField) {
    result = FieldOf(Lower(at, *expr.args[0]), expr.index);
  } else {
    result.sql = LowerSql(at, expr);
    if (at.in_branch && expr.constant && OwnRisk(expr) != Risk::kNone)
      result.sql = Deferred(at, std::move(result.sql));
  }
  CheckSqlSize(result.sql);
  result.type = expr.type;
  result.is_volatile = expr.is_volatile;
  return result;
}

std::vector<Argument> LowerAll(const Site& at, const std::vector<ExprPtr>& exprs) {
  std::vector<Argument> arguments;
  arguments.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) arguments.push_back(Lower(at, *expr));
  return arguments;
}

std::string OnlyElement(const Argument& rows) {
  return Let({rows}, [&](const std::vector<Argument>& bound) {
    return Substitute(
        "(CASE WHEN len($1) > 1 THEN $2 ELSE list_extract($1, 1) END)",
        {bound[0].sql, Raise("'Scalar subquery produced more than one element'", rows.type.element())});
  });
}

std::string LowerArrayQuery(const Site& outside, const Relation& output) {
  const Site at = outside.Subquery(/*keeps_order=*/true);
  Block block = Lower(at, output);
  if (block.order.empty()) ShuffleTies(at, block);
  Reopen(at, block);
  Call call{at.context()};
  call.modifiers.order_by = SortKeys(at, block.order);
  const std::string list = call.Aggregate("list", {at.sql(output.columns[0])});
  const Value empty(Type::Array(output.element), std::vector<Value>());
  return "coalesce((" + Render(at, block, {list}, /*ordered=*/false) + "), " + engine::LiteralSql(empty) +
         ')';
}

}  // namespace nq::sql::lowering
