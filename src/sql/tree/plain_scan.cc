#include "sql/tree/plain_scan.h"

#include "sql/tree/tree.h"

namespace nq::sql {

PlainSource PlainSourceOf(const Query& query) {
  using tree::Relation;
  const auto needs_join = [](const tree::Expr& expr) {
    return expr.query != nullptr || expr.kind == tree::Expr::kLet;
  };
  const Relation* step = query.root.get();
  for (; step->kind != Relation::kTable && step->kind != Relation::kSort; step = step->inputs.at(0).get()) {
    if (step->kind != Relation::kOutput && step->kind != Relation::kCompute &&
        step->kind != Relation::kFilter)
      return {};
    if (step->purpose == Relation::Purpose::kPolicy) return {};
    if (step->expr && tree::AnyExpr(*step->expr, needs_join)) return {};
    for (const tree::Computed& column : step->computed) {
      if (tree::AnyExpr(*column.expr, needs_join)) return {};
    }
  }
  return {step->kind == Relation::kSort, step->table_name};
}

}  // namespace nq::sql
