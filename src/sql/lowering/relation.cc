#include <algorithm>
#include <span>

#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/expressions.h"
#include "sql/lowering/lowerer.h"

namespace nq::sql {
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

std::string Lowerer::ValuesSql(const std::vector<std::vector<ExprPtr>>& rows) {
  std::string sql = "(SELECT * FROM (VALUES ";
  for (const std::vector<ExprPtr>& row : rows) sql += '(' + Join(SqlOf(LowerAll(row)), ", ") + "),";
  sql.back() = ')';
  return sql + " AS " + NewAlias() + '(' + engine::ColumnList(rows[0].size()) + "))";
}

void Lowerer::InheritFaults(const Relation& output, const Relation& reader) {
  for (size_t i = 0; i < reader.columns.size(); ++i) {
    if (fallible_.contains(output.columns[i])) fallible_.insert(reader.columns[i]);
  }
}

Block Lowerer::LowerOutput(const Relation& relation) {
  Block block = Lower(*relation.inputs[0]);
  block.columns.clear();
  for (const ColumnId column : relation.columns) {
    if (live_[column]) block.columns.push_back(column);
  }
  return block;
}

Block Lowerer::LowerSet(const Relation& relation) {
  if (const auto rows = ConstantRows(relation); !rows.empty()) return Scan(ValuesSql(rows), relation.columns);
  std::vector<bool> wanted;
  wanted.reserve(relation.columns.size());
  for (const ColumnId column : relation.columns) wanted.push_back(live_[column]);
  std::vector<std::string> queries;
  queries.reserve(relation.inputs.size());
  for (const tree::RelationPtr& input : relation.inputs) {
    queries.push_back('(' + Select(*input, &wanted) + ')');
    InheritFaults(*input, relation);
  }
  switch (relation.set) {
    case tree::SetKind::kUnionAll:
      return Scan(UnionAll(queries), relation.columns);
    case tree::SetKind::kExcept:
      return Scan('(' + queries[0] + " EXCEPT " + UnionAll(std::span(queries).subspan(1)) + ')',
                  relation.columns);
    default:
      return Scan('(' + Join(queries, " INTERSECT ") + ')', relation.columns);
  }
}

void Lowerer::AddComputed(Block& block, const Relation& relation) {
  const std::vector<ExprPtr> exprs = LiveExprs(relation);
  if (exprs.empty()) return;
  Reopen(block);
  const Imports imports(*this, block, exprs);
  for (const tree::Computed& computed : relation.computed) {
    if (!live_[computed.column]) continue;
    Add(block, computed.column, Lower(*computed.expr).sql);
    if (IsFallible(*computed.expr)) fallible_.insert(computed.column);
  }
}

Block Lowerer::Lower(const Relation& relation) {
  switch (relation.kind) {
    case Relation::kSingleRow:
      return {};
    case Relation::kTable:
      return Scan(relation.table_sql, relation.columns);
    case Relation::kValues:
      return Scan(ValuesSql(relation.rows), relation.columns);
    case Relation::kCte:
      return ScanCte(relation);
    case Relation::kUnnest: {
      Block block;
      AddUnnest(block, relation, /*keeps_empty=*/false, nullptr);
      return block;
    }
    case Relation::kOutput:
      return LowerOutput(relation);
    case Relation::kWith:
      return LowerWith(relation);
    case Relation::kSet:
      return LowerSet(relation);
    case Relation::kJoin:
      return LowerJoin(relation);
    case Relation::kAggregate:
    case Relation::kWindow:
      return LowerStacked(relation);
    default:
      break;
  }
  Block block = Lower(*relation.inputs[0]);
  const Draws draws(*this, block, relation);
  switch (relation.kind) {
    case Relation::kFilter:
      if (relation.purpose != Relation::Purpose::kAccounting) AddFilter(block, relation.expr);
      if (relation.purpose == Relation::Purpose::kPolicy) {
        block.limit = " OFFSET 0";  // past which the engine moves no filter
        Wrap(block);
      }
      break;
    case Relation::kSort:
      Reopen(block);
      block.order = relation.order;
      break;
    case Relation::kLimit:
      if (!block.limit.empty()) Wrap(block);
      block.limit = " LIMIT " + std::to_string(std::min(relation.limit, kManyRows));
      if (relation.offset > 0)
        block.limit += " OFFSET " + std::to_string(std::min(relation.offset, kManyRows));
      break;
    default:
      AddComputed(block, relation);
  }
  return block;
}

}  // namespace nq::sql
