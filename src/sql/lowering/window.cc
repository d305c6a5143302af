#include <algorithm>
#include <set>

#include "engine/sql_text.h"
#include "sql/functions/expressions.h"
#include "sql/functions/shifted_key.h"
#include "sql/lowering/correlation.h"
#include "sql/lowering/steps.h"

namespace nq::sql::lowering {
namespace {

// Each holds the results of all before it, in memory that the engine does not count.
// Limit: windows of one `SELECT` that differ in their partitions or order
constexpr size_t kWindowSorts = 250;

using Bound = tree::Frame::Bound;

struct RankedFrame {
  ColumnId rank;
  ColumnId start;  // distances from the row's rank
  ColumnId end;
};

// More rows than any partition has, and safe in the engine's arithmetic.
constexpr int64_t kManyFrameRows = int64_t{1} << 50;

bool HasOffset(const Bound& bound) {
  return bound.kind == Bound::kPreceding || bound.kind == Bound::kFollowing;
}

bool HasRangeOffset(const tree::Aggregate& call) {
  return call.frame && call.frame->is_range && (HasOffset(call.frame->start) || HasOffset(call.frame->end));
}

std::string BoundSql(const Bound& bound, const std::string& offset) {
  switch (bound.kind) {
    case Bound::kUnboundedPreceding:
      return "UNBOUNDED PRECEDING";
    case Bound::kUnboundedFollowing:
      return "UNBOUNDED FOLLOWING";
    case Bound::kCurrentRow:
      return "CURRENT ROW";
    default:
      return offset + (bound.kind == Bound::kPreceding ? " PRECEDING" : " FOLLOWING");
  }
}

std::string OffsetSql(const Bound& bound, bool is_range) {
  if (!HasOffset(bound)) return "";
  if (!is_range) return std::to_string(std::min(bound.offset.int64(), kManyFrameRows));
  return engine::LiteralSql(bound.offset) + (bound.offset.type().is(TypeKind::kInt64) ? "::HUGEINT" : "");
}

// The ORDER BY of a RANGE frame with offsets, on which the engine does arithmetic.
std::string RangeOrder(const SortKey& key) {
  const std::string nulls = key.nulls_first.value_or(!key.descending) ? " NULLS FIRST" : " NULLS LAST";
  // The engine's NaN is the greatest value and BigQuery's the least, so the order of -x is reversed.
  if (key.key.type.is(TypeKind::kFloat64))
    return "-(" + key.key.sql + (key.descending ? ") ASC" : ") DESC") + nulls;
  return key.key.sql + (key.key.type.is(TypeKind::kInt64) ? "::HUGEINT" : "") +
         (key.descending ? " DESC" : " ASC") + nulls;
}

// The engine's arithmetic on a decimal key would overflow, or does not exist. So each row is tripled into its
// key and the two ends of its frame, all of those are ranked, and the frame is measured in ranks.
RankedFrame RankFrame(const Site& at, Block& block, const tree::Aggregate& call) {
  const tree::OrderKey& key = call.window_order[0];
  const auto step = [&](std::string sql) {
    const ColumnId column = at.NewColumn();
    Add(at, block, column, std::move(sql));
    Wrap(at, block);
    return column;
  };
  const auto sql = [&](ColumnId column) { return at.sql(column); };
  const ColumnId row = step("row_number() OVER ()");
  const ColumnId role = step("unnest([0, 1, 2])");
  const auto wide = [&](const Argument& value) {
    return LowerCast(value, TypeKind::kBigNumeric, at.context());
  };
  const auto point = [&](const Bound& bound) {
    const Value offset = HasOffset(bound) ? bound.offset : Value::Int64(0);
    const bool subtracts = (bound.kind == Bound::kPreceding) != key.descending;
    return ShiftedKey(wide(Lower(at, *key.expr)), wide(Argument::Constant(offset)), subtracts ? "-1" : "1");
  };
  const ColumnId rank =
      step("CASE WHEN " + Lower(at, *key.expr).sql + " IS NOT NULL THEN dense_rank() OVER (ORDER BY CASE " +
           sql(role) + " WHEN 0 THEN " + point({}) + " WHEN 1 THEN " + point(call.frame->start) + " ELSE " +
           point(call.frame->end) + " END) END");
  const auto distance = [&](int of) {
    return step("coalesce(abs(" + sql(rank) + " - max(" + sql(rank) + ") FILTER (WHERE " + sql(role) + " = " +
                std::to_string(of) + ") OVER (PARTITION BY " + sql(row) + ")), 0)");
  };
  const RankedFrame ranked{rank, distance(1), distance(2)};
  block.where.push_back(sql(role) + " = 0");
  return ranked;
}

Window MakeWindow(const Site& at, const tree::Aggregate& call, const std::optional<RankedFrame>& ranked) {
  Window window;
  for (const ExprPtr& key : call.partition_by) window.partition.push_back(GroupingKey(Lower(at, *key)));
  for (SortKey& key : SortKeys(at, call.window_order)) {
    if (ranked) key.key = {at.sql(ranked->rank), TypeKind::kInt64};
    for (std::string& term :
         HasRangeOffset(call) && !ranked ? std::vector{RangeOrder(key)} : SortTerms(key)) {
      window.order.push_back(std::move(term));
    }
  }
  window.spans_partition = window.order.empty() && (!call.frame || call.frame->is_range);
  if (const std::optional<tree::Frame>& frame = call.frame) {
    window.spans_partition |=
        frame->start.kind == Bound::kUnboundedPreceding && frame->end.kind == Bound::kUnboundedFollowing;
    window.frame =
        (frame->is_range ? "RANGE BETWEEN " : "ROWS BETWEEN ") +
        BoundSql(frame->start, ranked ? at.sql(ranked->start) : OffsetSql(frame->start, frame->is_range)) +
        " AND " + BoundSql(frame->end, ranked ? at.sql(ranked->end) : OffsetSql(frame->end, frame->is_range));
  }
  return window;
}

}  // namespace

void AddWindow(const Site& at, Block& block, const Relation& relation) {
  const std::vector<tree::OrderKey> order = at.keeps_order ? block.order : std::vector<tree::OrderKey>();
  for (const tree::OrderKey& key : order) block.columns.push_back(key.expr->column);
  ReopenSorted(at, block);
  const Imports imports(at, block, LiveExprs(at, relation));
  const std::vector<tree::Aggregate> calls = MaterializeCalls(at, block, relation);
  Reopen(at, block);

  std::vector<std::optional<RankedFrame>> ranked(calls.size());
  for (size_t i = 0; i < calls.size(); ++i) {
    const TypeKind kind =
        HasRangeOffset(calls[i]) ? calls[i].window_order[0].expr->type.kind() : TypeKind::kInt64;
    if (kind == TypeKind::kNumeric || kind == TypeKind::kBigNumeric)
      ranked[i] = RankFrame(at, block, calls[i]);
  }

  // A call may ask for other window functions as columns of its input. A first pass collects them.
  std::vector<ColumnId> inputs;
  std::vector<std::string> results;
  const auto lower_calls = [&](const std::function<std::string(const std::string&)>& precompute) {
    results.clear();
    std::set<std::pair<std::vector<std::string>, std::vector<std::string>>> sorts;
    for (const tree::Aggregate& call : calls) {
      Window window = MakeWindow(at, call, ranked[results.size()]);
      sorts.emplace(window.partition, window.order);
      if (sorts.size() > kWindowSorts) throw TooComplex(kWindowSorts, "different windows in one SELECT");
      window.precompute = precompute;
      results.push_back(LowerAggregateCall(at, call, std::move(window)));
    }
  };
  lower_calls([&](const std::string& sql) {
    Add(at, block, inputs.emplace_back(at.NewColumn()), sql);
    return sql;
  });
  if (!inputs.empty()) {
    Wrap(at, block);
    size_t next = 0;
    lower_calls([&](const std::string&) { return at.sql(inputs[next++]); });
  }
  for (size_t i = 0; i < calls.size(); ++i) Add(at, block, calls[i].column, std::move(results[i]));
  block.order = order;
}

}  // namespace nq::sql::lowering
