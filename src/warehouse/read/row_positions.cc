#include "warehouse/read/row_positions.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "types/type.h"
#include "warehouse/operation.h"
#include "warehouse/table_version.h"

namespace nq::warehouse {
namespace {

using Stretch = RowPositions::Stretch;

// Where the rows of a physical table that were last paged through lie: those that `rows` selects.
struct Paging {
  std::mutex mutex;
  std::string rows;
  std::shared_ptr<const std::vector<Stretch>> stretches;
};

std::vector<Stretch> StretchesOf(Operation& operation, const std::string& rows) {
  const std::string sql =
      fmt::format("SELECT min(rowid), max(rowid), count(*) FROM {} GROUP BY rowid >> 16 ORDER BY 1", rows);
  std::vector<Stretch> stretches;
  for (const auto& row :
       operation.runner().Fetch(sql, {TypeKind::kInt64, TypeKind::kInt64, TypeKind::kInt64})) {
    const int64_t begin = stretches.empty() ? 0 : stretches.back().end;
    stretches.push_back({row[0].int64(), row[1].int64(), begin, begin + row[2].int64()});
  }
  return stretches;
}

}  // namespace

RowPositions::RowPositions(Operation& operation, const TableVersion& version)
    : operation_(operation), rows_(version.LiveRows()) {
  auto& paging = version.table->physical->caches().Of<Paging>();
  const std::lock_guard lock(paging.mutex);
  // The same text selects the same rows, except in a transaction that is still writing.
  if (paging.rows != rows_ || version.table->staged != 0) {
    paging.stretches = std::make_shared<const std::vector<Stretch>>(StretchesOf(operation, rows_));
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
  return operation_.runner().Fetch(sql, {TypeKind::kInt64}).at(0).at(0).int64();
}

}  // namespace nq::warehouse
