#include "sql/rewrite/merge_pruning.h"

#include <algorithm>
#include <map>
#include "sql/functions/operator_names.h"
#include "sql/rewrite/predicates.h"
#include "sql/rewrite/risk.h"

namespace nq::sql {
namespace {

// What one use asks of single columns.
using Demands = std::map<tree::ColumnId, Conjunction>;

Demands DemandsOf(const Conjunction& use) {
  Demands demands;
  for (const tree::ExprPtr& condition : use) {
    for (const tree::ExprPtr& part : Conjuncts(condition)) {
      if (const auto column = OnlyColumn(*part)) demands[*column].push_back(part);
    }
  }
  return demands;
}

// A constant that is past its range would fail the statement wherever it stood.
bool CanRunOnAnyRow(const tree::Expr& condition) {
  return !tree::AnyExpr(condition, [](const tree::Expr& part) {
    return OwnRisk(part) >= (part.constant ? Risk::kAny : Risk::kRange);
  });
}

}  // namespace

tree::RelationPtr Pruned(tree::RelationPtr target, const std::vector<tree::ColumnId>& columns,
                         const std::vector<Conjunction>& uses, const Context& context) {
  using Purpose = tree::Relation::Purpose;
  std::vector<Demands> possible;
  for (const Conjunction& use : uses) {
    if (std::ranges::none_of(use, NeverHolds)) possible.push_back(DemandsOf(use));
  }
  if (possible.empty()) return tree::Filter(std::move(target), tree::Literal(Value::Bool(false)));
  for (const tree::ColumnId column : columns) {
    Conjunction alternatives;
    for (const Demands& demands : possible) {
      if (const auto found = demands.find(column); found != demands.end())
        alternatives.push_back(Connect(op::kAnd, found->second, context));
    }
    if (alternatives.size() < possible.size()) continue;
    // A clause's condition is meant for the rows that reach the clause, and could fail on others.
    const tree::ExprPtr needed = Connect(op::kOr, std::move(alternatives), context);
    target = tree::Filter(std::move(target), needed,
                          CanRunOnAnyRow(*needed) ? Purpose::kRows : Purpose::kAccounting);
  }
  return target;
}

}  // namespace nq::sql
