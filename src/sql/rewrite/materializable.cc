#include "sql/rewrite/materializable.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/rewrite/continuous.h"
#include "sql/rewrite/predicates.h"
#include "sql/tree/tree.h"

namespace nq::sql {
namespace {

using tree::ColumnId;
using tree::Expr;
using tree::ExprPtr;
using tree::Relation;

Error NotMaterializable(const std::string& what) {
  return QueryError("Incremental materialized views do not support " + what +
                    ". To allow it, set allow_non_incremental_definition and max_staleness.");
}

void CheckMaterializedAggregate(const Expr& call) {
  static const std::set<std::string_view> kAllowed = {"ANY_VALUE",      "APPROX_COUNT_DISTINCT",
                                                      "ARRAY_AGG",      "AVG",
                                                      "BIT_AND",        "BIT_OR",
                                                      "BIT_XOR",        "COUNT",
                                                      op::kCountStar,   "COUNTIF",
                                                      "HLL_COUNT.INIT", "LOGICAL_AND",
                                                      "LOGICAL_OR",     "MAX",
                                                      "MAX_BY",         "MIN",
                                                      "MIN_BY",         "SUM"};
  if (call.kind != Expr::kCall) return;
  const std::string& name = call.signature->function->name;
  if (!kAllowed.contains(name)) throw NotMaterializable("the aggregate function " + name);
  if (!call.args.empty() && call.args[0]->type.is(TypeKind::kStruct) && name != "COUNT")
    throw NotMaterializable(name + " over a STRUCT");
}

// Follows the results of aggregates up through a query, whose steps it is given from the bottom.
class AggregateFollower {
 public:
  void Visit(Relation& relation) {
    tree::ForEachExpr(relation, [&](const ExprPtr& expr) {
      const bool passes_on = relation.kind == Relation::kCompute && expr->kind == Expr::kColumn;
      if (!passes_on && tree::AnyExpr(*expr, [&](const Expr& part) { return IsAggregated(part); }))
        throw NotMaterializable("computing, filtering, grouping or joining on an aggregated value");
    });
    for (const tree::Computed& computed : relation.computed) {
      if (IsAggregated(*computed.expr)) aggregated_.insert(computed.column);
    }
    for (const tree::Aggregate& aggregate : relation.aggregates) aggregated_.insert(aggregate.column);
    if (relation.kind != Relation::kCte) return;
    const std::vector<ColumnId>& given = outputs_.at(relation.cte)->columns;
    for (size_t i = 0; i < given.size(); ++i) {
      if (aggregated_.contains(given[i])) aggregated_.insert(relation.columns[i]);
    }
  }

  void Declare(const tree::Cte& cte) { outputs_[cte.id] = cte.query.get(); }

 private:
  bool IsAggregated(const Expr& expr) const {
    return expr.kind == Expr::kColumn && aggregated_.contains(expr.column);
  }

  std::unordered_set<ColumnId> aggregated_;
  std::unordered_map<int, const Relation*> outputs_;
};

void AddJoinedTables(const Relation& relation, std::set<std::string>& names) {
  if (relation.kind == Relation::kTable) names.insert(relation.table_name);
  for (const tree::RelationPtr& input : relation.inputs) AddJoinedTables(*input, names);
}

void CheckMaterializedJoin(const Relation& join) {
  if (join.join == tree::JoinKind::kRight || join.join == tree::JoinKind::kFull)
    throw NotMaterializable("RIGHT or FULL joins");
  std::set<std::string> left;
  std::set<std::string> right;
  AddJoinedTables(*join.inputs[0], left);
  AddJoinedTables(*join.inputs[1], right);
  if (std::ranges::any_of(left, [&](const std::string& name) { return right.contains(name); }))
    throw NotMaterializable("self-joins");
}

void CheckIncremental(Relation& query) {
  if (tree::AnyExpr(query, [](const Expr& part) { return part.origin != nullptr; }))
    throw NotMaterializable("user-defined functions");
  if (tree::AnyExpr(query, [](const Expr& part) { return part.kind == Expr::kArrayQuery; }))
    throw NotMaterializable("ARRAY subqueries");
  AggregateFollower follower;
  tree::ForEachRelation(query, [&](const Relation& relation) {
    if (relation.kind == Relation::kWindow && !relation.aggregates.empty())
      throw NotMaterializable(
          "window functions, or HAVING MAX and MIN, for which there are MAX_BY and MIN_BY");
    if (relation.kind == Relation::kJoin) CheckMaterializedJoin(relation);
    if (relation.is_sampled) throw NotMaterializable("TABLESAMPLE");
    if (relation.kind == Relation::kSet && relation.set != tree::SetKind::kUnionAll)
      throw NotMaterializable("INTERSECT or EXCEPT");
    for (const tree::Aggregate& aggregate : relation.aggregates) {
      if (aggregate.distinct && IsCallOf(*aggregate.call, "COUNT"))
        throw NotMaterializable("COUNT(DISTINCT)");
      CheckMaterializedAggregate(*aggregate.call);
    }
    for (const tree::Cte& cte : relation.ctes) follower.Declare(cte);
  });
  tree::ForEachRelation(query, [&](Relation& relation) { follower.Visit(relation); });
}

}  // namespace

void CheckMaterializable(const Query& analyzed, bool is_incremental) {
  Relation query = *analyzed.root;
  tree::AnyExpr(query, [](const Expr& part) {
    if (part.calls_out)
      throw QueryError("Materialized views do not support remote functions or AI functions", part.position);
    if (part.kind != Expr::kCall) return false;
    const Function& function = *part.signature->function;
    if (function.name.starts_with("$search_"))
      throw QueryError("Materialized views do not support VECTOR_SEARCH", part.position);
    if (!function.has(kVolatile) && !function.has(kStable)) return false;
    throw QueryError(
        "Materialized views do not support non-deterministic functions, such as " + function.name,
        part.position);
  });
  tree::ForEachRelation(query, [](const Relation& relation) {
    if (relation.table_name.ends_with(kChangesSuffix))
      throw QueryError("Materialized views do not support APPENDS or CHANGES");
    if (std::ranges::any_of(relation.ctes, [](const tree::Cte& cte) { return cte.step != nullptr; }))
      throw QueryError("Materialized views do not support WITH RECURSIVE");
  });
  const Relation* last = &query;
  while (last->kind == Relation::kOutput || last->kind == Relation::kWith || last->kind == Relation::kCompute)
    last = last->inputs[0].get();
  if (analyzed.ordered || (is_incremental && last->kind == Relation::kLimit))
    throw QueryError("Materialized views do not support ORDER BY or LIMIT");
  if (is_incremental) CheckIncremental(query);
}

}  // namespace nq::sql
