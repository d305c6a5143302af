#include "sql/lowering/spatial_join.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "sql/functions/expressions.h"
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
  ColumnId first;  // of the finest cells in the row's cell
  ColumnId start;
  ColumnId end;
};

Covered Cover(const Site& at, const Nearness::Side& side, Block& block) {
  const Covered covered{at.NewColumn(), at.NewColumn(), at.NewColumn(), at.NewColumn()};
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
  // Each value of the keys has a globe of its own, far along the line of cells.
  const std::string globe = side.keys.empty() ? ""
                                              : fmt::format(" + ((hash({}) >> 2)::HUGEINT << 64)",
                                                            Join(SqlOf(LowerAll(at, side.keys)), ", "));
  Add(at, block, covered.first, CellStart(at.sql(cell)));
  Add(at, block, covered.start, CellStart(at.sql(cell)) + globe);
  Add(at, block, covered.end, CellEnd(at.sql(cell)) + globe);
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
  const auto add_keys = [&](Nearness& near) {
    for (const ExprPtr& test : conditions) {
      if (!IsCallOf(*test, op::kEqual)) continue;
      const size_t left = is_between(test->args[0], test->args[1]) ? 0 : 1;
      if (!is_between(test->args[left], test->args[1 - left])) continue;
      if (!CanBeTried(*test) || MayFail(*test, Risk::kRange) || !HasNativeEquality(test->args[0]->type) ||
          test->args[0]->type != test->args[1]->type)
        return false;
      near.equalities.push_back(test);
      near.left.keys.push_back(test->args[left]);
      near.right.keys.push_back(test->args[1 - left]);
    }
    return true;
  };
  for (const ExprPtr& test : conditions) {
    std::optional<Nearness> near = AsNearness(*test);
    if (!near || !CanBeTried(*test)) continue;
    if (!is_between(near->left.geography, near->right.geography))
      std::swap(near->left.geography, near->right.geography);
    if (!ReadsOnly(near->right.distance, is_right)) std::swap(near->left.distance, near->right.distance);
    if (is_between(near->left.geography, near->right.geography) && ReadsOnly(near->left.distance, is_left))
      return add_keys(*near) ? near : std::nullopt;
  }
  return std::nullopt;
}

std::string PairByCells(const Site& at, const Nearness& nearness, Block& left, Block& right) {
  const Covered a = Cover(at, nearness.left, left);
  const Covered b = Cover(at, nearness.right, right);
  for (const ExprPtr& equality : nearness.equalities) at.draft.folded_keys.insert(equality.get());
  return fmt::format("{} <= {} AND {} <= {} AND greatest({}, {}) = {}", at.sql(a.start), at.sql(b.end),
                     at.sql(b.start), at.sql(a.end), at.sql(a.first), at.sql(b.first),
                     FirstSharedStart(at.sql(a.cells), at.sql(b.cells)));
}

}  // namespace nq::sql::lowering
