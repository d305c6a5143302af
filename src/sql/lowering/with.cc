#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/expressions.h"
#include "sql/lowering/lowerer.h"

// WITH tables: the query's, and those that cut a tall stack of aggregations. The engine's time to plan
// doubles with each aggregation, window or scalar subquery that stands on another, and starts afresh at a
// table that is MATERIALIZED.
namespace nq::sql {
namespace {

constexpr int kTallestStack = 6;

std::string CteName(int id) { return "w" + std::to_string(id); }

}  // namespace

// An extra column counts the iterations, which the engine does not bound.
std::string Lowerer::RecursiveSql(const tree::Cte& cte) {
  const std::string limit = std::to_string(limits::kRecursiveIterations);
  const std::string too_many =
      Raise(engine::StringSql("A recursive CTE has reached the maximum number of iterations: " + limit),
            TypeKind::kInt64);
  const std::string base = Select(*cte.query);
  return "SELECT *, 0::BIGINT AS depth FROM (" + base + ") UNION ALL SELECT step.*, CASE WHEN depth < " +
         limit + " THEN depth + 1 ELSE " + too_many + " END FROM (" + Select(*cte.step) +
         ") AS step, (SELECT max(depth) AS depth FROM " + CteName(cte.id) + ')';
}

Block Lowerer::ScanCte(const Relation& relation) {
  const CteState& cte = ctes_.at(relation.cte);
  InheritFaults(*cte.query, relation);
  stack_ = std::max(stack_, cte.stack);
  return Scan(CteName(relation.cte), relation.columns);
}

Block Lowerer::LowerWith(const Relation& relation) {
  WithClause own;
  WithClause* enclosing = std::exchange(with_, &own);
  const int below = stack_;
  bool recursive = false;
  for (const tree::Cte& cte : relation.ctes) {
    const std::vector<bool>* wanted = live_.CteColumns(cte.id);
    if (!wanted) continue;
    ctes_[cte.id] = {cte.query.get()};
    recursive |= cte.step != nullptr;
    stack_ = 0;
    const std::string query = cte.step ? RecursiveSql(cte) : Select(*cte.query, wanted);
    const bool cuts = stack_ >= kTallestStack && !cte.step && !IsCorrelated(*cte.query);
    own.tables.push_back(CteName(cte.id) + (cuts ? " AS MATERIALIZED (" : " AS (") + query + ')');
    own.stack = std::max(own.stack, stack_);
    if (!cuts) ctes_[cte.id].stack = stack_;
  }
  stack_ = 0;
  Block block = Lower(*relation.inputs[0]);
  block.ctes.insert(block.ctes.begin(), own.tables.begin(), own.tables.end());
  block.recursive |= recursive;
  stack_ = std::max({stack_, below, own.stack});
  with_ = enclosing;
  return block;
}

Block Lowerer::LowerStacked(const Relation& relation) {
  const int beside = std::exchange(stack_, 0);
  Block block = Lower(*relation.inputs[0]);
  const Draws draws(*this, block, relation);
  if (relation.kind == Relation::kAggregate) {
    AddAggregate(block, relation);
  } else {
    AddWindow(block, relation);
  }
  if (++stack_ >= kTallestStack && with_ && !IsCorrelated(relation)) {
    Wrap(block);
    const std::string name = block.alias();
    with_->tables.push_back(name + " AS MATERIALIZED " + block.from.substr(0, block.from.rfind(" AS ")));
    with_->stack = std::max(with_->stack, std::exchange(stack_, 0));
    block.from = name;
  }
  stack_ = std::max(stack_, beside);
  return block;
}

std::string Lowerer::WholeQuery(const Relation& output) {
  WithClause own;
  with_ = &own;
  const std::string query = Select(output);
  with_ = nullptr;
  return own.tables.empty() ? query : "WITH " + Join(own.tables, ", ") + " SELECT * FROM (" + query + ')';
}

}  // namespace nq::sql
