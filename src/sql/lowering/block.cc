#include <unordered_set>

#include "base/limits.h"
#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/expressions.h"
#include "sql/functions/probing.h"
#include "sql/lowering/block.h"
#include "sql/lowering/steps.h"

namespace nq::sql::lowering {

void Add(const Site& at, Block& block, ColumnId column, std::string sql) {
  at.Define(column, std::move(sql));
  block.columns.push_back(column);
  block.computes = true;
}

std::vector<SortKey> SortKeys(const Site& at, const std::vector<tree::OrderKey>& keys) {
  std::vector<SortKey> lowered;
  lowered.reserve(keys.size());
  for (const tree::OrderKey& key : keys)
    lowered.push_back({Lower(at, *key.expr), key.descending, key.nulls_first});
  return lowered;
}

std::string Render(const Site& at, const Block& block, const std::vector<std::string>& items, bool ordered) {
  CountStep(at.draft, items.size());
  std::string sql;
  if (!block.ctes.empty())
    sql = (block.recursive ? "WITH RECURSIVE " : "WITH ") + Join(block.ctes, ", ") + ' ';
  sql += "SELECT " + (items.empty() ? "NULL AS nothing" : Join(items, ", "));
  if (!block.from.empty()) sql.append(" FROM ").append(block.from);
  if (!block.where.empty()) sql += " WHERE " + Join(block.where, " AND ");
  if (!block.group_by.empty()) sql += " GROUP BY " + block.group_by;
  if (!block.order.empty() && (ordered || !block.limit.empty())) {
    std::vector<std::string> terms;
    for (const SortKey& key : SortKeys(at, block.order)) {
      for (std::string& term : SortTerms(key)) terms.push_back(std::move(term));
    }
    sql += " ORDER BY " + Join(terms, ", ");
  }
  CheckSqlSize(sql);
  return sql + block.limit;
}

Wrapped Wrap(const Site& at, Block& block, bool sorts) {
  Block outer;
  if (!sorts) outer.order = block.order;
  for (const tree::OrderKey& key : outer.order) block.columns.push_back(key.expr->column);
  std::unordered_set<ColumnId> seen;
  std::vector<std::string> items;
  for (const ColumnId column : block.columns) {
    if (!seen.insert(column).second) continue;
    items.push_back(at.sql(column) + " AS v" + std::to_string(column));
    outer.columns.push_back(column);
  }
  std::string alias = at.NewAlias();
  std::string query = '(' + Render(at, block, items, sorts) + ')';
  outer.from = query + " AS " + alias;
  for (const ColumnId column : outer.columns) at.Define(column, alias + ".v" + std::to_string(column));
  block = std::move(outer);
  return {std::move(query), std::move(alias)};
}

void Reopen(const Site& at, Block& block) {
  if (!block.is_open()) Wrap(at, block);
}

void ReopenSorted(const Site& at, Block& block) {
  if (!block.is_open() || !block.order.empty()) Wrap(at, block, /*sorts=*/true);
}

void ShuffleTies(const Site& at, Block& block) {
  if (!at.draft.shuffles) return;
  Reopen(at, block);
  const ColumnId key = at.NewColumn();
  Add(at, block, key, ShuffleKey());
  block.order.push_back({tree::Reference(key, TypeKind::kInt64)});
}

void ShuffleInput(const Site& at, Block& block) {
  if (!at.draft.shuffles) return;
  Reopen(at, block);
  block.order.clear();
  ShuffleTies(at, block);
}

Block Scan(const Site& at, const std::string& source, const std::vector<ColumnId>& columns) {
  const std::string alias = at.NewAlias();
  Block block{.from = source + " AS " + alias};
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!at.IsLive(columns[i])) continue;
    at.Define(columns[i], alias + '.' + engine::ColumnName(i));
    block.columns.push_back(columns[i]);
  }
  return block;
}

std::string Select(const Site& at, const Relation& output, const std::vector<bool>* wanted) {
  const Block block = Lower(at, output);
  std::vector<std::string> items;
  for (size_t i = 0; i < output.columns.size(); ++i) {
    if (!wanted || (*wanted)[i]) items.push_back(at.sql(output.columns[i]) + " AS " + engine::ColumnName(i));
  }
  return Render(at, block, items, /*ordered=*/true);
}

}  // namespace nq::sql::lowering
