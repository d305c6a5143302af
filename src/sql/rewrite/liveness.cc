#include "sql/rewrite/liveness.h"

// Whatever reads a column stands above the step that makes it, so one pass from the top is enough.
namespace nq::sql {

using tree::Expr;
using tree::Relation;

void Liveness::Need(const Expr& expr) {
  if (expr.kind == Expr::kColumn) live_[expr.column] = true;
  for (const tree::ExprPtr& arg : expr.args) Need(*arg);
  if (expr.kind == Expr::kExists) {
    Visit(*expr.query);
  } else if (expr.query) {
    NeedAll(*expr.query);
  }
}

void Liveness::Need(const tree::Aggregate& aggregate) {
  tree::Aggregate copy = aggregate;
  tree::ForEachExpr(copy, [&](const tree::ExprPtr& part) { Need(*part); });
}

void Liveness::NeedAll(const Relation& output) {
  VisitOutput(output, std::vector<bool>(output.columns.size(), true));
}

const std::vector<bool>* Liveness::CteColumns(int id) const {
  const auto found = ctes_.find(id);
  return found == ctes_.end() ? nullptr : &found->second;
}

void Liveness::VisitOutput(const Relation& output, const std::vector<bool>& needed) {
  for (size_t i = 0; i < needed.size(); ++i) {
    if (needed[i]) live_[output.columns[i]] = true;
  }
  Visit(output);
}

void Liveness::VisitCte(const tree::Cte& cte) {
  const auto found = ctes_.find(cte.id);
  if (found == ctes_.end()) return;
  std::vector<bool>& needed = found->second;
  if (cte.step) {
    needed.assign(needed.size(), true);
    NeedAll(*cte.step);
  }
  VisitOutput(*cte.query, needed);
}

void Liveness::Visit(const Relation& relation) {
  if (relation.expr) Need(*relation.expr);
  for (const tree::OrderKey& key : relation.order) Need(*key.expr);
  for (const tree::Computed& computed : relation.computed) {
    if (live_[computed.column] || relation.kind == Relation::kAggregate) Need(*computed.expr);
  }
  for (const tree::Aggregate& aggregate : relation.aggregates) {
    if (live_[aggregate.column]) Need(aggregate);
  }
  for (const std::vector<tree::ExprPtr>& row : relation.rows) {
    for (const tree::ExprPtr& value : row) Need(*value);
  }
  if (relation.kind == Relation::kCte) {
    std::vector<bool>& needed = ctes_[relation.cte];
    needed.resize(relation.columns.size());
    for (size_t i = 0; i < needed.size(); ++i) needed[i] = needed[i] || live_[relation.columns[i]];
  }
  if (relation.kind == Relation::kSet) {
    std::vector<bool> needed;
    for (const tree::ColumnId column : relation.columns) {
      if (relation.set != tree::SetKind::kUnionAll) live_[column] = true;
      needed.push_back(live_[column]);
    }
    for (const tree::RelationPtr& input : relation.inputs) VisitOutput(*input, needed);
    return;
  }
  for (size_t i = relation.inputs.size(); i-- > 0;) Visit(*relation.inputs[i]);
  for (size_t i = relation.ctes.size(); i-- > 0;) VisitCte(relation.ctes[i]);
}

}  // namespace nq::sql
