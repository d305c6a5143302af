#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/functions/expressions.h"
#include "sql/functions/function.h"
#include "sql/functions/probing.h"
#include "sql/lowering/correlation.h"
#include "sql/lowering/steps.h"
#include "sql/rewrite/predicates.h"
#include "sql/rewrite/risk.h"
#include "sql/tree/fingerprint.h"

namespace nq::sql::lowering {
namespace {

// The expressions that have a column already.
struct Materialized {
  std::unordered_map<std::string, ColumnId> by_sql;
  // The SQL of what may fail names its place, and so differs each time that it is written.
  std::unordered_multimap<size_t, tree::Computed> by_fingerprint;
};

// A column of the block with the expression's value. Aggregates may repeat their arguments, and the engine
// takes one that reads only outer columns for the outer query's.
ExprPtr Materialize(const Site& at, Block& block, const ExprPtr& expr, Materialized& done) {
  if (expr->kind == Expr::kColumn && !IsOuter(at, expr->column)) return expr;
  const size_t fingerprint = tree::Fingerprint(*expr);
  for (auto [same, end] = done.by_fingerprint.equal_range(fingerprint); same != end; ++same) {
    if (same->second.expr->type == expr->type && tree::SameExpr(*same->second.expr, *expr))
      return tree::Reference(same->second.column, expr->type);
  }
  std::string sql = Lower(at, *expr).sql;
  if (const auto same = done.by_sql.find(sql); same != done.by_sql.end() && !expr->is_volatile)
    return tree::Reference(same->second, expr->type);
  const ColumnId column = done.by_sql[sql] = at.NewColumn();
  const auto is_counted = [](const Expr& part) { return part.choice != 0; };
  if (!expr->is_volatile && MayFail(*expr, Risk::kRange) && !tree::AnyExpr(*expr, is_counted))
    done.by_fingerprint.emplace(fingerprint, tree::Computed{column, expr});
  Add(at, block, column, std::move(sql));
  return tree::Reference(column, expr->type);
}

// The engine gives each FILTER a copy of every aggregate's input, which for a PIVOT is quadratic. A function
// that passes over NULLs needs none.
tree::Aggregate WithoutFilter(tree::Aggregate aggregate) {
  static const std::set<std::string_view> kSkipNulls = {"SUM", "AVG", "MIN", "MAX", "COUNT"};
  const Expr& call = *aggregate.call;
  if (!aggregate.filter || call.kind != Expr::kCall || !kSkipNulls.contains(call.signature->function->name))
    return aggregate;
  auto chosen = tree::MakeExpr(Expr::kExternal, call.args[0]->type,
                               {std::exchange(aggregate.filter, nullptr), call.args[0]});
  chosen->lower = [](const std::vector<std::string>& sql) {
    return Substitute("CASE WHEN $1 THEN $2 END", sql);
  };
  auto changed = std::make_shared<Expr>(call);
  changed->args[0] = chosen;
  aggregate.call = changed;
  return aggregate;
}

// The engine takes time for each field of a STRUCT that grows with the number of its fields. So ANY_VALUE of
// a wide row also picks each field by itself, and the engine drops whichever is not used.
std::vector<tree::Computed> WideRowFields(const Site& at, Block& block, const Relation& relation) {
  constexpr size_t kManyFields = 100;
  std::vector<tree::Computed> fields;
  Materialized done;
  for (const tree::Aggregate& aggregate : relation.aggregates) {
    const Expr& call = *aggregate.call;
    if (!at.IsLive(aggregate.column) || !IsCallOf(call, "ANY_VALUE") || aggregate.filter ||
        call.is_volatile || call.args[0]->kind != Expr::kStruct || call.args[0]->args.size() < kManyFields)
      continue;
    std::vector<ColumnId>& picked = at.draft.picked_fields[aggregate.column] = {};
    for (const ExprPtr& field : call.args[0]->args)
      fields.push_back({picked.emplace_back(at.NewColumn()), Materialize(at, block, field, done)});
  }
  return fields;
}

// In a correlated subquery, the engine loses the one group that an aggregation makes of no rows.
bool NeedsPhantomRow(const Site& at, const Relation& relation) {
  const bool has_total =
      relation.computed.empty() || std::ranges::any_of(relation.grouping_sets, &std::vector<size_t>::empty);
  return has_total && &relation != at.scalar_aggregate && IsCorrelated(at, relation);
}

// Adds a row of NULLs, which the calls then pass over. Returns the column that is TRUE in the other rows.
ColumnId AddPhantomRow(const Site& at, Block& block, std::vector<tree::Aggregate>& calls) {
  const ColumnId real = at.NewColumn();
  Add(at, block, real, "TRUE");
  for (tree::Aggregate& call : calls) {
    if (!call.filter) call.filter = tree::Reference(real, TypeKind::kBool);
  }
  const Wrapped rows = Wrap(at, block);
  const std::vector<std::string> nulls(block.columns.size(), "NULL");
  block.from =
      "(SELECT * FROM " + block.from + " UNION ALL SELECT " + Join(nulls, ", ") + ") AS " + rows.alias;
  return real;
}

}  // namespace

std::vector<tree::Aggregate> MaterializeCalls(const Site& at, Block& block, const Relation& relation) {
  Materialized done;
  std::vector<tree::Aggregate> calls;
  for (const tree::Aggregate& written : relation.aggregates) {
    if (!at.IsLive(written.column)) continue;
    const tree::Aggregate aggregate = WithoutFilter(written);
    auto call = std::make_shared<Expr>(*aggregate.call);
    for (ExprPtr& arg : call->args) {
      const bool stays = arg->kind == Expr::kLiteral || (call->kind == Expr::kExternal && arg->constant);
      if (!stays) arg = Materialize(at, block, arg, done);
    }
    tree::Aggregate& copy = calls.emplace_back(aggregate);
    std::erase_if(copy.order_by, [](const tree::OrderKey& key) { return key.expr->kind == Expr::kLiteral; });
    tree::ForEachExpr(
        copy, [&](ExprPtr& part) { part = &part == &copy.call ? call : Materialize(at, block, part, done); });
  }
  return calls;
}

std::string LowerAggregateCall(const Site& at, const tree::Aggregate& aggregate,
                               std::optional<Window> window) {
  const Expr& expr = *aggregate.call;
  if (expr.kind == Expr::kExternal) {
    // Refuses: an aggregate function in JavaScript within `PIVOT` or `MATCH_RECOGNIZE`
    if (aggregate.filter)
      throw Unsupported("An aggregate function in JavaScript in this place", expr.position);
    return Lower(at, expr).sql;
  }
  Call call{at.context(), LowerAll(at, expr.args), expr.type, expr.safe};
  Modifiers& modifiers = call.modifiers;
  modifiers.distinct = aggregate.distinct;
  if (aggregate.ignore_nulls)
    modifiers.nulls = *aggregate.ignore_nulls ? NullHandling::kIgnore : NullHandling::kRespect;
  modifiers.order_by = SortKeys(at, aggregate.order_by);
  modifiers.limit = aggregate.limit;
  if (aggregate.filter) modifiers.filter = Lower(at, *aggregate.filter).sql;
  modifiers.over = std::move(window);
  const Written written(at.context(), &expr.place);
  return LowerCall(*expr.signature, call);
}

void AddAggregate(const Site& at, Block& block, const Relation& relation) {
  const bool needs_phantom = NeedsPhantomRow(at, relation);
  // Under ARRAY(), each group comes where its first row did.
  const bool keeps_order = at.keeps_order && !relation.computed.empty() && block.order.size() == 1 &&
                           block.order[0].expr->type.is(TypeKind::kInt64) && !block.order[0].descending;
  const ExprPtr position = keeps_order ? block.order[0].expr : nullptr;
  if (position) block.columns.push_back(position->column);
  ReopenSorted(at, block);

  struct Key {
    ExprPtr value;
    ColumnId grouped;  // the value itself, unless equal values may differ
  };
  std::vector<Key> keys;
  const Imports imports(at, block, LiveExprs(at, relation));
  for (const tree::Computed& computed : relation.computed) {
    Materialized unshared;
    Key& key = keys.emplace_back(Materialize(at, block, computed.expr, unshared));
    key.grouped = key.value->column;
    const Argument value = Lower(at, *key.value);
    if (std::string sql = GroupingKey(value); sql != value.sql)
      Add(at, block, key.grouped = at.NewColumn(), std::move(sql));
  }
  std::vector<tree::Aggregate> calls = MaterializeCalls(at, block, relation);
  const std::vector<tree::Computed> fields =
      needs_phantom ? std::vector<tree::Computed>() : WideRowFields(at, block, relation);
  const std::optional<ColumnId> real =
      needs_phantom ? std::optional(AddPhantomRow(at, block, calls)) : std::nullopt;
  Reopen(at, block);

  const auto list = [&](const std::vector<size_t>& indexes) {
    std::vector<std::string> names;
    names.reserve(indexes.size());
    for (const size_t index : indexes) names.push_back(at.sql(keys[index].grouped));
    return Join(names, ", ");
  };
  block.columns.clear();
  std::vector<size_t> all;
  for (size_t i = 0; i < keys.size(); ++i) {
    all.push_back(i);
    if (!at.IsLive(relation.computed[i].column)) continue;
    std::string sql = at.sql(keys[i].value->column);
    if (keys[i].grouped != keys[i].value->column)
      sql = fmt::format("CASE WHEN GROUPING({}) = 0 THEN any_value({}) END", list({i}), sql);
    Add(at, block, relation.computed[i].column, std::move(sql));
  }
  std::vector<std::string> sets;
  sets.reserve(relation.grouping_sets.size());
  for (const std::vector<size_t>& set : relation.grouping_sets) sets.push_back('(' + list(set) + ')');
  block.group_by = sets.empty() ? list(all) : "GROUPING SETS (" + Join(sets, ", ") + ')';
  if (real && !keys.empty()) {
    std::vector<std::string> rolled_up;
    rolled_up.reserve(all.size());
    for (const size_t key : all) rolled_up.push_back("GROUPING(" + list({key}) + ") = 1");
    block.group_by += " HAVING bool_or(" + at.sql(*real) + ") OR " + Join(rolled_up, " AND ");
  }
  for (const tree::Aggregate& call : calls) {
    Add(at, block, call.column,
        call.call->kind == Expr::kGrouping ? "GROUPING(" + list({call.call->index}) + ')'
                                           : LowerAggregateCall(at, call, std::nullopt));
  }
  // Each takes the first row that comes, as ANY_VALUE does of rows, which are never NULL.
  for (const auto& [column, field] : fields)
    Add(at, block, column, Call{at.context()}.Pick("first", Lower(at, *field)));
  if (position) {
    Add(at, block, at.NewColumn(), "min(" + at.sql(position->column) + ')');
    block.order = {{tree::Reference(block.columns.back(), TypeKind::kInt64)}};
  }
  // With no keys there is one row, even if no aggregate is left in the select list to say so.
  if (block.group_by.empty()) block.group_by = "()";
}

}  // namespace nq::sql::lowering
