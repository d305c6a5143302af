#include "statements/row_positions.h"

#include <fmt/format.h>

#include <algorithm>

#include "statements/scope.h"

namespace nq::statements {
namespace {

using Stretch = catalog::PhysicalTable::Stretch;

std::vector<Stretch> StretchesOf(Scope& scope, const std::string& rows) {
  const std::string sql =
      fmt::format("SELECT min(rowid), max(rowid), count(*) FROM {} GROUP BY rowid >> 16 ORDER BY 1", rows);
  std::vector<Stretch> stretches;
  for (const auto& row : scope.Fetch(sql, {TypeKind::kInt64, TypeKind::kInt64, TypeKind::kInt64})) {
    const int64_t begin = stretches.empty() ? 0 : stretches.back().end;
    stretches.push_back({row[0].int64(), row[1].int64(), begin, begin + row[2].int64()});
  }
  return stretches;
}

}  // namespace

RowPositions::RowPositions(Scope& scope, const TableVersion& version)
    : scope_(scope), rows_(version.LiveRows()) {
  catalog::PhysicalTable::Paging& paging = version.table->physical->paging();
  const std::lock_guard lock(paging.mutex);
  // The same text selects the same rows, except in a transaction that is still writing.
  if (paging.rows != rows_ || version.table->staged != 0) {
    paging.stretches = std::make_shared<const std::vector<Stretch>>(StretchesOf(scope, rows_));
    paging.rows = rows_;
  }
  stretches_ = paging.stretches;
}

int64_t RowPositions::IdAt(int64_t position) const {
  const Stretch& stretch = *std::ranges::upper_bound(*stretches_, position, {}, &Stretch::end);
  const int64_t offset = position - stretch.begin;
  if (stretch.last_id - stretch.first_id + 1 == stretch.end - stretch.begin) return stretch.first_id + offset;
  const std::string sql = fmt::format("SELECT rowid FROM {} AND rowid BETWEEN {} AND {} LIMIT 1 OFFSET {}",
                                      rows_, stretch.first_id, stretch.last_id, offset);
  return scope_.Fetch(sql, {TypeKind::kInt64}).at(0).at(0).int64();
}

}  // namespace nq::statements
