#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/expressions.h"
#include "sql/lowering/correlation.h"
#include "sql/lowering/let.h"
#include "sql/lowering/steps.h"

// WITH tables: the query's, and those that cut a tall stack of aggregations. The engine's time to plan
// doubles with each aggregation, window or scalar subquery that stands on another, and starts afresh at a
// table that is MATERIALIZED.
namespace nq::sql::lowering {
namespace {

constexpr int kTallestStack = 6;

std::string CteName(int id) { return "w" + std::to_string(id); }

// An extra column counts the iterations, which the engine does not bound.
std::string RecursiveSql(Site at, const tree::Cte& cte) {
  at.with = nullptr;  // no part of the step can be computed outside it
  const std::string limit = std::to_string(limits::kRecursiveIterations);
  const std::string too_many =
      Raise(engine::StringSql("A recursive CTE has reached the maximum number of iterations: " + limit),
            TypeKind::kInt64);
  const std::string base = Select(at, *cte.query);
  return "SELECT *, 0::BIGINT AS depth FROM (" + base + ") UNION ALL SELECT step.*, CASE WHEN depth < " +
         limit + " THEN depth + 1 ELSE " + too_many + " END FROM (" + Select(at, *cte.step) +
         ") AS step, (SELECT max(depth) AS depth FROM " + CteName(cte.id) + ')';
}

}  // namespace

Block ScanCte(const Site& at, const Relation& relation) {
  const Draft::WithTable& cte = at.draft.ctes.at(relation.cte);
  InheritTraits(at, *cte.query, relation);
  at.draft.stack = std::max(at.draft.stack, cte.stack);
  Block block = Scan(at, CteName(relation.cte), relation.columns);
  // A scan may keep the ids of the table's own columns, and one of those may be live only inside the table.
  const std::vector<bool>& selected = *at.draft.live.CteColumns(relation.cte);
  for (size_t i = 0; i < selected.size(); ++i) {
    if (!selected[i] && at.IsLive(relation.columns[i])) std::erase(block.columns, relation.columns[i]);
  }
  return block;
}

Block LowerWith(const Site& outside, const Relation& relation) {
  WithClause own;
  Site at = outside;
  at.with = &own;
  const int below = at.draft.stack;
  bool recursive = false;
  for (const tree::Cte& cte : relation.ctes) {
    const std::vector<bool>* wanted = at.draft.live.CteColumns(cte.id);
    if (!wanted) continue;
    at.draft.ctes[cte.id] = {cte.query.get()};
    recursive |= cte.step != nullptr;
    at.draft.stack = 0;
    const std::string query = cte.step ? RecursiveSql(at, cte) : Select(at, *cte.query, wanted);
    const bool cuts = at.draft.stack >= kTallestStack && !cte.step && !IsCorrelated(at, *cte.query);
    own.tables.push_back(CteName(cte.id) + (cuts || cte.is_computed_once ? " AS MATERIALIZED (" : " AS (") +
                         query + ')');
    own.stack = std::max(own.stack, at.draft.stack);
    if (!cuts) at.draft.ctes[cte.id].stack = at.draft.stack;
  }
  at.draft.stack = 0;
  Block block = Lower(at, *relation.inputs[0]);
  block.ctes.insert(block.ctes.begin(), own.tables.begin(), own.tables.end());
  block.recursive |= recursive;
  at.draft.stack = std::max({at.draft.stack, below, own.stack});

  return block;
}

std::string Materialize(const Site& at, Block& block) {
  const Wrapped cut = Wrap(at, block);
  at.with->tables.push_back(cut.alias + " AS MATERIALIZED " + cut.query);
  at.with->stack = std::max(at.with->stack, std::exchange(at.draft.stack, 0));
  return block.from = cut.alias;
}

Block LowerStacked(const Site& at, const Relation& relation) {
  const int beside = std::exchange(at.draft.stack, 0);
  Block block = Lower(at, *relation.inputs[0]);
  const Draws draws(at, block, relation);
  ShuffleInput(at, block);
  if (relation.kind == Relation::kAggregate) {
    AddAggregate(at, block, relation);
  } else {
    AddWindow(at, block, relation);
  }
  if (++at.draft.stack >= kTallestStack && at.with && !IsCorrelated(at, relation)) {
    Materialize(at, block);
  }
  at.draft.stack = std::max(at.draft.stack, beside);
  return block;
}

std::string WholeQuery(Draft& draft, const Relation& output) {
  WithClause own;
  const std::string query = Select({.draft = draft, .with = &own}, output);
  return own.tables.empty() ? query : "WITH " + Join(own.tables, ", ") + " SELECT * FROM (" + query + ')';
}

}  // namespace nq::sql::lowering
