#include <algorithm>

#include "sql/functions/expressions.h"
#include "sql/lowering/correlation.h"
#include "sql/lowering/steps.h"
#include "sql/tree/free_columns.h"

namespace nq::sql::lowering {

bool IsOuter(const Site& at, ColumnId column) {
  return !at.sql(column).empty() && at.draft.columns[column].level < at.level;
}

bool IsCorrelated(const Site& at, const Relation& relation) {
  return at.level > 0 &&
         std::ranges::any_of(tree::FreeColumns(relation), [&](ColumnId id) { return IsOuter(at, id); });
}

// A plain comparison with an outer column is left alone, for the engine to make a hash join of.
bool NeedsImports(const Site& at, const Expr& expr) {
  if (at.level == 0 ||
      std::ranges::none_of(tree::FreeColumns(expr), [&](ColumnId id) { return IsOuter(at, id); }))
    return false;
  if (tree::AnyExpr(expr, [](const Expr& part) { return part.query || part.kind == Expr::kLet; }))
    return true;
  const uint64_t variables = VariablesMade();
  Lower(at, expr);
  return VariablesMade() != variables;
}

Imports::Imports(const Site& at, Block& block, const std::vector<ExprPtr>& exprs, bool always)
    : at_(at), block_(block) {
  for (const ExprPtr& expr : exprs) {
    if (!expr || at.level == 0 || !(always || NeedsImports(at, *expr))) continue;
    for (const ColumnId column : tree::FreeColumns(*expr)) {
      if (!IsOuter(at, column)) continue;
      Reopen(at, block);
      outside_.emplace(column, at.draft.columns[column]);
    }
  }
  for (const auto& [column, binding] : outside_) Add(at, block, column, binding.sql);
  if (!outside_.empty()) Wrap(at, block);
}

Imports::~Imports() {
  if (outside_.empty()) return;
  std::erase_if(block_.columns, [&](ColumnId column) { return outside_.contains(column); });
  for (auto& [column, binding] : outside_) at_.draft.columns[column] = std::move(binding);
}

std::vector<ExprPtr> LiveExprs(const Site& at, const Relation& relation) {
  std::vector<ExprPtr> exprs;
  for (const tree::Computed& computed : relation.computed) {
    if (at.IsLive(computed.column) || relation.kind == Relation::kAggregate) exprs.push_back(computed.expr);
  }
  for (tree::Aggregate aggregate : relation.aggregates) {
    if (!at.IsLive(aggregate.column)) continue;
    tree::ForEachExpr(aggregate, [&](const ExprPtr& part) {
      if (&part == &aggregate.call) {
        exprs.insert(exprs.end(), part->args.begin(), part->args.end());
      } else {
        exprs.push_back(part);
      }
    });
  }
  return exprs;
}

void Compute(const Site& at, Block& block, ColumnId column, const ExprPtr& expr) {
  const Imports imports(at, block, {expr});
  Add(at, block, column, Lower(at, *expr).sql);
}

}  // namespace nq::sql::lowering
