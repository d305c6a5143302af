#include "sql/lowering/spatial_join.h"

#include <fmt/format.h>

#include <algorithm>

#include "sql/functions/function.h"
#include "sql/functions/geography/cells.h"
#include "sql/functions/operator_names.h"
#include "sql/lowering/steps.h"
#include "sql/rewrite/predicates.h"
#include "sql/rewrite/risk.h"
#include "sql/tree/free_columns.h"

namespace nq::sql::lowering {
namespace {

// With the sides in the order of the arguments.
std::optional<Nearness> AsNearness(const Expr& test) {
  constexpr std::string_view kMeeting[] = {"ST_INTERSECTS", "ST_TOUCHES", "ST_COVERS", "ST_COVEREDBY",
                                           "ST_CONTAINS",   "ST_WITHIN",  "ST_EQUALS"};
  if (std::ranges::any_of(kMeeting, [&](std::string_view name) { return IsCallOf(test, name); }))
    return Nearness{{test.args[0]}, {test.args[1]}};
  if (IsCallOf(test, "ST_DWITHIN")) return Nearness{{test.args[0]}, {test.args[1], test.args[2]}};
  if ((IsCallOf(test, op::kLess) || IsCallOf(test, op::kLessOrEqual)) &&
      IsCallOf(*test.args[0], "ST_DISTANCE") && test.args[1]->type.is(TypeKind::kFloat64))
    return Nearness{{test.args[0]->args[0]}, {test.args[0]->args[1], test.args[1]}};
  return std::nullopt;
}

bool ReadsOnly(const ExprPtr& expr, const std::function<bool(ColumnId)>& is_own) {
  return !expr || std::ranges::all_of(tree::FreeColumns(*expr), is_own);
}

// The engine's TRY takes no subquery and nothing volatile, which a branch may be lowered to.
bool CanBeTried(const Expr& test) {
  const bool may_fail = MayFail(test, Risk::kRange);
  return !test.is_volatile && !tree::AnyExpr(test, [&](const Expr& part) {
    return part.query || part.kind == Expr::kLet ||
           (may_fail && part.kind == Expr::kCall && part.signature->function->has(kLazy));
  });
}

struct Covered {
  ColumnId cells;
  ColumnId start;
  ColumnId end;
};

Covered Cover(const Site& at, const Nearness::Side& side, Block& block) {
  const Covered covered{at.NewColumn(), at.NewColumn(), at.NewColumn()};
  const ColumnId cell = at.NewColumn();
  // A condition may keep a row from the predicate, which alone must fail on it.
  const bool may_fail =
      MayFail(*side.geography, Risk::kRange) || (side.distance && MayFail(*side.distance, Risk::kRange));
  ReopenSorted(at, block);
  Add(at, block, covered.cells,
      CellsWithin(Lower(at, *side.geography).sql, side.distance ? Lower(at, *side.distance).sql : "0::DOUBLE",
                  may_fail));
  Wrap(at, block);
  Add(at, block, cell, "unnest(" + at.sql(covered.cells) + ')');
  Wrap(at, block);
  Add(at, block, covered.start, CellStart(at.sql(cell)));
  Add(at, block, covered.end, CellEnd(at.sql(cell)));
  Wrap(at, block);
  std::erase_if(block.columns, [&](ColumnId column) { return column >= covered.cells; });
  return covered;
}

}  // namespace

std::optional<Nearness> FindNearness(const Site& at, const std::vector<ExprPtr>& conditions,
                                     const std::function<bool(ColumnId)>& is_left,
                                     const std::function<bool(ColumnId)>& is_right) {
  if (at.keeps_order) return std::nullopt;
  const auto is_between = [&](const ExprPtr& a, const ExprPtr& b) {
    return !a->constant && !b->constant && ReadsOnly(a, is_left) && ReadsOnly(b, is_right);
  };
  const auto is_key = [&](const ExprPtr& test) {
    return IsCallOf(*test, op::kEqual) &&
           (is_between(test->args[0], test->args[1]) || is_between(test->args[1], test->args[0]));
  };
  for (const ExprPtr& test : conditions) {
    std::optional<Nearness> near = AsNearness(*test);
    if (!near || !CanBeTried(*test)) continue;
    if (!is_between(near->left.geography, near->right.geography))
      std::swap(near->left.geography, near->right.geography);
    if (!ReadsOnly(near->right.distance, is_right)) std::swap(near->left.distance, near->right.distance);
    if (is_between(near->left.geography, near->right.geography) && ReadsOnly(near->left.distance, is_left))
      return std::ranges::any_of(conditions, is_key) ? std::nullopt : near;
  }
  return std::nullopt;
}

std::string PairByCells(const Site& at, const Nearness& nearness, Block& left, Block& right) {
  const Covered a = Cover(at, nearness.left, left);
  const Covered b = Cover(at, nearness.right, right);
  return fmt::format("{0} <= {3} AND {2} <= {1} AND greatest({0}, {2}) = {4}", at.sql(a.start), at.sql(a.end),
                     at.sql(b.start), at.sql(b.end), FirstSharedStart(at.sql(a.cells), at.sql(b.cells)));
}

}  // namespace nq::sql::lowering
