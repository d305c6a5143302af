#include "sql/lowering/join_keys.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "sql/functions/expressions.h"
#include "sql/functions/operator_names.h"
#include "sql/lowering/correlation.h"
#include "sql/lowering/spatial_join.h"
#include "sql/lowering/steps.h"
#include "sql/rewrite/predicates.h"
#include "sql/tree/free_columns.h"

namespace nq::sql::lowering {
namespace {

enum Reach { kNeitherSide = 0, kLeftSide = 1, kRightSide = 2, kBothSides = 3 };

int ReachOf(const Expr& expr, const std::function<bool(ColumnId)>& is_left) {
  int reach = kNeitherSide;
  for (const ColumnId column : tree::FreeColumns(expr)) reach |= is_left(column) ? kLeftSide : kRightSide;
  return reach;
}

bool IsPlainComparison(const Expr& expr) {
  constexpr std::string_view kComparisons[] = {op::kNotEqual, op::kLess,           op::kLessOrEqual,
                                               op::kGreater,  op::kGreaterOrEqual, op::kIsDistinctFrom,
                                               op::kBetween};
  return std::ranges::any_of(kComparisons, [&](std::string_view name) { return IsCallOf(expr, name); }) &&
         HasNativeEquality(expr.args[0]->type);
}

// Joins the block to one row of the outer columns.
void PairWithOuterRow(const Site& at, Block& block, const Nearness& nearness) {
  Block joined;
  std::vector<ExprPtr> outer = nearness.left.keys;
  outer.insert(outer.end(), {nearness.left.geography, nearness.left.distance});
  const Imports imports(at, joined, outer, /*always=*/true);
  const std::string cells = PairByCells(at, nearness, joined, block);
  block.from = '(' + joined.from + " JOIN " + block.from + " ON " + cells + ')';
}

}  // namespace

JoinCondition::JoinCondition(const Site& at, const ExprPtr& condition,
                             const std::function<bool(ColumnId)>& is_left) {
  for (const ExprPtr& part : Conjuncts(condition)) {
    const Expr* null_safe = NullSafeEquality(*part);
    const Expr& comparison = null_safe != nullptr ? *null_safe : *part;
    const int reach = ReachOf(*part, is_left);
    const bool is_safe = !part->is_volatile && !IsFallible(at, *part) &&
                         !tree::AnyExpr(*part, [](const Expr& inner) { return inner.query != nullptr; });
    const bool has_two_sides =
        reach == kBothSides && std::ranges::none_of(comparison.args, [&](const ExprPtr& arg) {
          return ReachOf(*arg, is_left) == kBothSides;
        });
    if (is_safe && reach != kBothSides) {
      (reach == kLeftSide ? left_only : right_only).push_back(part);
    } else if (is_safe && has_two_sides && (null_safe != nullptr || IsCallOf(*part, op::kEqual)) &&
               !comparison.args[0]->type.is(TypeKind::kStruct)) {
      keys.push_back(part);
    } else {
      (has_two_sides && (IsCallOf(*part, op::kEqual) || IsPlainComparison(*part)) ? compared : rest)
          .push_back(part);
    }
  }
}

const Expr* NullSafeEquality(const Expr& test) {
  if (IsCallOf(test, op::kNot) && IsCallOf(*test.args[0], op::kIsDistinctFrom)) return test.args[0].get();
  if (!IsCallOf(test, op::kOr) || test.args.size() != 2 || test.is_volatile) return nullptr;
  const size_t place = IsCallOf(*test.args[0], op::kEqual) ? 0 : 1;
  const Expr& equal = *test.args[place];
  const std::vector<ExprPtr> nulls = Conjuncts(test.args[1 - place]);
  const auto is_tested = [&](const ExprPtr& side) {
    return HasNativeEquality(side->type) && std::ranges::any_of(nulls, [&](const ExprPtr& part) {
             return IsCallOf(*part, op::kIsNull) && tree::SameExpr(*part->args[0], *side);
           });
  };
  const bool is_one = IsCallOf(equal, op::kEqual) && nulls.size() == 2 &&
                      !tree::SameExpr(*equal.args[0], *equal.args[1]) &&
                      std::ranges::all_of(equal.args, is_tested);
  return is_one ? &equal : nullptr;
}

std::vector<ExprPtr> FieldEqualities(const Site& at, const ExprPtr& a, const ExprPtr& b) {
  if (!a->type.is(TypeKind::kStruct) || a->type.fields().empty())
    return {TypedCall(op::kEqual, {a, b}, at.context())};
  const auto field = [](const ExprPtr& whole, size_t i) {
    return whole->kind == Expr::kStruct ? whole->args[i] : tree::FieldAt(whole, i);
  };
  std::vector<ExprPtr> all;
  for (size_t i = 0; i < a->type.fields().size(); ++i)
    std::ranges::copy(FieldEqualities(at, field(a, i), field(b, i)), std::back_inserter(all));
  return all;
}

// The engine joins a subquery on equalities of plain columns. Others must be the condition of a join, here
// with one row of the outer columns.
void AddCorrelatedFilter(const Site& at, Block& block, const ExprPtr& condition) {
  const auto is_outer = [&](ColumnId column) { return IsOuter(at, column); };
  if (const auto nearness = FindNearness(at, Conjuncts(condition), is_outer, std::not_fn(is_outer))) {
    PairWithOuterRow(at, block, *nearness);
    return AddFilter(at, block, condition);
  }
  const std::vector<ExprPtr> keys = JoinCondition(at, condition, is_outer).keys;
  const auto is_plain = [](const ExprPtr& key) {
    return std::ranges::all_of(key->args, [](const ExprPtr& side) { return side->kind == Expr::kColumn; });
  };
  if (keys.empty() || std::ranges::any_of(keys, is_plain)) return AddFilter(at, block, condition);
  if (!block.is_open() || block.from.empty()) Wrap(at, block);

  const ExprPtr joined = Connect(op::kAnd, keys, at.context());
  const std::string alias = at.NewAlias();
  std::vector<std::pair<ColumnId, Binding>> outside;
  std::vector<std::string> items;
  for (const ColumnId column : tree::FreeColumns(*joined)) {
    if (!IsOuter(at, column)) continue;
    outside.emplace_back(column, at.draft.columns[column]);
    items.push_back(at.sql(column) + " AS v" + std::to_string(column));
    at.Define(column, alias + ".v" + std::to_string(column));
  }
  block.from = '(' + block.from + " JOIN (SELECT " + Join(items, ", ") + ") AS " + alias + " ON " +
               Condition(at, *joined) + ')';
  for (auto& [column, binding] : outside) at.draft.columns[column] = std::move(binding);

  std::vector<ExprPtr> others = Conjuncts(condition);
  std::erase_if(others, [&](const ExprPtr& part) { return std::ranges::count(keys, part) > 0; });
  if (!others.empty()) AddFilter(at, block, Connect(op::kAnd, others, at.context()));
}

}  // namespace nq::sql::lowering
