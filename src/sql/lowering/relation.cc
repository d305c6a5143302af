#include <algorithm>
#include <span>

#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/expressions.h"
#include "sql/lowering/correlation.h"
#include "sql/lowering/join_keys.h"
#include "sql/lowering/let.h"
#include "sql/lowering/steps.h"
#include "sql/lowering/stored_arrays.h"
#include "sql/rewrite/predicates.h"

namespace nq::sql::lowering {
namespace {

// More rows than any table has, and safe in the engine's arithmetic.
constexpr int64_t kManyRows = int64_t{1} << 60;

// The expression of a column, if the relation is one row of constants.
ExprPtr ConstantCell(const Relation& relation, ColumnId column) {
  for (const tree::Computed& computed : relation.computed) {
    if (computed.column == column) return computed.expr->constant ? computed.expr : nullptr;
  }
  return relation.inputs.empty() ? nullptr : ConstantCell(*relation.inputs[0], column);
}

bool IsOneRow(const Relation& relation) {
  if (relation.kind == Relation::kOutput || relation.kind == Relation::kCompute)
    return IsOneRow(*relation.inputs[0]);
  return relation.kind == Relation::kSingleRow;
}

// The rows of `SELECT 1, 'a' UNION ALL SELECT 2, 'b' ...`, which the engine plans far faster as VALUES.
std::vector<std::vector<ExprPtr>> ConstantRows(const Relation& set) {
  std::vector<std::vector<ExprPtr>> rows;
  for (const tree::RelationPtr& input : set.inputs) {
    if (set.set != tree::SetKind::kUnionAll || !IsOneRow(*input)) return {};
    std::vector<ExprPtr>& row = rows.emplace_back();
    for (const ColumnId column : input->columns) {
      row.push_back(ConstantCell(*input, column));
      if (!row.back() || !LiteralValue(*row.back())) return {};
    }
  }
  return rows;
}

// A balanced tree keeps the engine's recursion shallow.
std::string UnionAll(std::span<const std::string> queries) {
  if (queries.size() == 1) return queries[0];
  const size_t half = queries.size() / 2;
  return '(' + UnionAll(queries.first(half)) + " UNION ALL " + UnionAll(queries.subspan(half)) + ')';
}

std::string ValuesSql(const Site& at, const std::vector<std::vector<ExprPtr>>& rows) {
  std::string sql = "(SELECT * FROM (VALUES ";
  for (const std::vector<ExprPtr>& row : rows) sql += '(' + Join(SqlOf(LowerAll(at, row)), ", ") + "),";
  sql.back() = ')';
  return sql + " AS " + at.NewAlias() + '(' + engine::ColumnList(rows[0].size()) + "))";
}

Block LowerOutput(const Site& at, const Relation& relation) {
  Block block = Lower(at, *relation.inputs[0]);
  block.columns.clear();
  for (const ColumnId column : relation.columns) {
    if (at.IsLive(column)) block.columns.push_back(column);
  }
  return block;
}

Block LowerSet(const Site& at, const Relation& relation) {
  if (const auto rows = ConstantRows(relation); !rows.empty())
    return Scan(at, ValuesSql(at, rows), relation.columns);
  std::vector<bool> wanted;
  wanted.reserve(relation.columns.size());
  for (const ColumnId column : relation.columns) wanted.push_back(at.IsLive(column));
  std::vector<std::string> queries;
  queries.reserve(relation.inputs.size());
  for (const tree::RelationPtr& input : relation.inputs) {
    queries.push_back('(' + Select(at, *input, &wanted) + ')');
    InheritTraits(at, *input, relation);
  }
  switch (relation.set) {
    case tree::SetKind::kUnionAll:
      return Scan(at, UnionAll(queries), relation.columns);
    case tree::SetKind::kExcept:
      return Scan(at, '(' + queries[0] + " EXCEPT " + UnionAll(std::span(queries).subspan(1)) + ')',
                  relation.columns);
    default:
      return Scan(at, '(' + Join(queries, " INTERSECT ") + ')', relation.columns);
  }
}

void KeepFiltersAbove(const Site& at, Block& block) {
  block.limit = " OFFSET 0";
  Wrap(at, block);
  for (const ColumnId column : block.columns) at.draft.weights.erase(column);
}

// With `inherited`, only what its columns stand for.
size_t WeightOf(const Site& at, const Expr& expr, bool inherited) {
  const auto known = expr.kind == Expr::kColumn ? at.draft.weights.find(expr.column) : at.draft.weights.end();
  size_t weight = known != at.draft.weights.end() ? known->second : inherited ? 0 : 1;
  for (const ExprPtr& arg : expr.args) weight += WeightOf(at, *arg, inherited);
  return weight;
}

std::optional<ColumnId> PickedField(const Site& at, const Expr& expr,
                                    const std::unordered_set<ColumnId>& present) {
  if (expr.kind != Expr::kField || expr.args[0]->kind != Expr::kColumn) return std::nullopt;
  const auto fields = at.draft.picked_fields.find(expr.args[0]->column);
  if (fields == at.draft.picked_fields.end() || !present.contains(fields->second[expr.index]))
    return std::nullopt;
  return fields->second[expr.index];
}

// The engine moves a filter down by writing each column's expression in its place. That doubles with every
// step that names the column twice, so it is stopped where the filter would grow too heavy.
void AddComputed(const Site& at, Block& block, const Relation& relation) {
  constexpr size_t kHeaviestFilter = 2'000;
  const std::vector<ExprPtr> exprs = LiveExprs(at, relation);
  if (exprs.empty()) return;
  StoreArrays(at, block, exprs);
  Reopen(at, block);
  bool is_heavy = false;
  const Imports imports(at, block, exprs);
  const std::unordered_set<ColumnId> present(block.columns.begin(), block.columns.end());
  for (const tree::Computed& computed : relation.computed) {
    if (!at.IsLive(computed.column)) continue;
    const std::optional<ColumnId> picked = PickedField(at, *computed.expr, present);
    Add(at, block, computed.column, picked ? at.sql(*picked) : Lower(at, *computed.expr).sql);
    if (IsFallible(at, *computed.expr)) at.draft.fallible.insert(computed.column);
    if (at.level > 0) continue;
    at.draft.weights[computed.column] = WeightOf(at, *computed.expr, /*inherited=*/false);
    is_heavy |= WeightOf(at, *computed.expr, /*inherited=*/true) > kHeaviestFilter;
  }
  if (is_heavy) KeepFiltersAbove(at, block);
}

}  // namespace

bool HasAtMostOneRow(const Relation& relation) {
  switch (relation.kind) {
    case Relation::kSingleRow:
      return true;
    case Relation::kAggregate:
      return relation.computed.empty() && relation.grouping_sets.size() <= 1;
    case Relation::kJoin:
    case Relation::kSet:
      return false;
    default:
      return (relation.kind == Relation::kLimit && relation.limit <= 1) ||
             (!relation.inputs.empty() && HasAtMostOneRow(*relation.inputs[0]));
  }
}

void InheritTraits(const Site& at, const Relation& output, const Relation& reader) {
  for (size_t i = 0; i < reader.columns.size(); ++i) {
    if (at.draft.fallible.contains(output.columns[i])) at.draft.fallible.insert(reader.columns[i]);
    if (const auto weight = at.draft.weights.find(output.columns[i]); weight != at.draft.weights.end())
      at.draft.weights[reader.columns[i]] = size_t{weight->second};
  }
}

Block Lower(const Site& at, const Relation& relation) {
  switch (relation.kind) {
    case Relation::kSingleRow:
      return {};
    case Relation::kTable:
      return Scan(at, relation.table_sql, relation.columns);
    case Relation::kValues:
      return Scan(at, ValuesSql(at, relation.rows), relation.columns);
    case Relation::kCte:
      return ScanCte(at, relation);
    case Relation::kUnnest:
      return ScanArray(at, relation);
    case Relation::kOutput:
      return LowerOutput(at, relation);
    case Relation::kWith:
      return LowerWith(at, relation);
    case Relation::kSet:
      return LowerSet(at, relation);
    case Relation::kJoin:
      return LowerJoin(at, relation);
    case Relation::kAggregate:
    case Relation::kWindow:
      return LowerStacked(at, relation);
    default:
      break;
  }
  if (relation.kind == Relation::kFilter && relation.purpose != Relation::Purpose::kAccounting &&
      relation.inputs[0]->kind == Relation::kJoin)
    at.draft.tests_above[relation.inputs[0].get()] = Conjuncts(relation.expr);
  Block block = Lower(at, *relation.inputs[0]);
  const Draws draws(at, block, relation);
  switch (relation.kind) {
    case Relation::kFilter:
      if (relation.purpose == Relation::Purpose::kAccounting) break;
      if (at.level > 0 && !IsCorrelated(at, *relation.inputs[0])) {
        AddCorrelatedFilter(at, block, relation.expr);
      } else {
        AddFilter(at, block, relation.expr);
      }
      if (relation.purpose == Relation::Purpose::kPolicy) KeepFiltersAbove(at, block);
      break;
    case Relation::kSort:
      Reopen(at, block);
      block.order = relation.order;
      ShuffleTies(at, block);
      break;
    case Relation::kLimit:
      if (!block.limit.empty()) Wrap(at, block);
      if (block.order.empty()) ShuffleTies(at, block);
      block.limit = " LIMIT " + std::to_string(std::min(relation.limit, kManyRows));
      if (relation.offset > 0)
        block.limit += " OFFSET " + std::to_string(std::min(relation.offset, kManyRows));
      break;
    default:
      AddComputed(at, block, relation);
  }
  return block;
}

}  // namespace nq::sql::lowering
