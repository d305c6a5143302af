#include "sql/rewrite/limitations.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/tree/free_columns.h"

namespace nq::sql {
namespace {

using tree::ColumnId;
using tree::Expr;
using tree::ExprPtr;
using tree::Relation;

using CteIds = std::unordered_set<int>;

// `over_tables` are the WITH tables outside it that do.
bool ReadsTable(Relation& relation, const CteIds& over_tables) {
  bool found = false;
  tree::ForEachRelation(relation, [&](const Relation& part) {
    found |= part.kind == Relation::kTable || (part.kind == Relation::kCte && over_tables.contains(part.cte));
  });
  return found;
}

// A function's constant argument makes no subquery correlated.
bool IsCorrelated(Relation& relation) {
  const std::set<ColumnId> outer = tree::FreeColumns(relation);
  return !outer.empty() && tree::AnyExpr(relation, [&](const Expr& part) {
    return part.kind == Expr::kColumn && !part.constant && outer.contains(part.column);
  });
}

Error NotDecorrelated(Position position) {
  return QueryError(
      "Correlated subqueries that reference other tables are not supported unless they can be de-correlated, "
      "such as by transforming them into an efficient JOIN.",
      position);
}

bool LimitsCorrelatedRows(Relation& relation, const CteIds& over_tables) {
  if (relation.kind == Relation::kLimit && relation.limit > 0)
    return ReadsTable(relation, over_tables) && IsCorrelated(relation);
  return std::ranges::any_of(relation.inputs, [&](const tree::RelationPtr& input) {
    return LimitsCorrelatedRows(*input, over_tables);
  });
}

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
      throw NotMaterializable("window functions");
    if (relation.kind == Relation::kJoin) CheckMaterializedJoin(relation);
    for (const tree::Aggregate& aggregate : relation.aggregates) CheckMaterializedAggregate(*aggregate.call);
    for (const tree::Cte& cte : relation.ctes) follower.Declare(cte);
  });
  tree::ForEachRelation(query, [&](Relation& relation) { follower.Visit(relation); });
}

}  // namespace

void CheckSubqueries(const Query& analyzed) {
  Relation query = *analyzed.root;                       // a walk hands out expressions to change
  std::vector<std::pair<const Expr*, bool>> subqueries;  // each with whether it is in a join's condition
  std::vector<const tree::Cte*> ctes;
  tree::ForEachRelation(query, [&](Relation& relation) {
    for (const tree::Cte& cte : relation.ctes) ctes.push_back(&cte);
    tree::ForEachExpr(relation, [&](const ExprPtr& expr) {
      tree::ForEachSubquery(*expr, [&](const Expr& subquery) {
        subqueries.emplace_back(&subquery, relation.kind == Relation::kJoin);
      });
    });
  });
  if (subqueries.empty()) return;
  std::ranges::sort(ctes, {}, &tree::Cte::id);  // the order in which they were declared
  CteIds over_tables;
  for (const tree::Cte* cte : ctes) {
    if (ReadsTable(*cte->query, over_tables)) over_tables.insert(cte->id);
  }
  for (const auto& [subquery, is_in_join] : subqueries) {
    if (is_in_join && ReadsTable(*subquery->query, over_tables))
      throw QueryError("Unsupported subquery with table in join predicate.", subquery->position);
    if (subquery->kind != Expr::kExists && LimitsCorrelatedRows(*subquery->query, over_tables))
      throw NotDecorrelated(subquery->position);
  }
}

void CheckMergeClause(const Expr& expr) {
  tree::ForEachSubquery(expr, [](const Expr& subquery) {
    if (ReadsTable(*subquery.query, {}) && IsCorrelated(*subquery.query))
      throw QueryError("Correlated subqueries over tables are not supported in the WHEN clauses of MERGE.",
                       subquery.position);
  });
}

void CheckMaterializable(const Query& analyzed, bool is_incremental) {
  Relation query = *analyzed.root;
  tree::AnyExpr(query, [](const Expr& part) {
    if (part.kind != Expr::kCall) return false;
    const Function& function = *part.signature->function;
    if (!function.has(kVolatile) && !function.has(kStable)) return false;
    throw QueryError(
        "Materialized views do not support non-deterministic functions, such as " + function.name,
        part.position);
  });
  const Relation* last = &query;
  while (last->kind == Relation::kOutput || last->kind == Relation::kWith || last->kind == Relation::kCompute)
    last = last->inputs[0].get();
  if (analyzed.ordered || (is_incremental && last->kind == Relation::kLimit))
    throw QueryError("Materialized views do not support ORDER BY or LIMIT");
  if (is_incremental) CheckIncremental(query);
}

}  // namespace nq::sql
