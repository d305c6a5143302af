#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "base/context.h"
#include "engine/database.h"
#include "storage/table.h"

namespace nq::storage {

struct PartitionStatistics {
  int64_t bytes() const;

  int64_t rows = 0;
  std::vector<int64_t> column_bytes;  // logical sizes
  int64_t first_version = INT64_MAX;
  int64_t last_version = 0;  // that added or removed a row
};

// The partitions that hold a row, by number. A table that is not partitioned is one, with the number zero.
using TableStatistics = std::map<int64_t, PartitionStatistics>;

// They are measured when first asked for. After a change, only the rows that have come and gone are read.
std::shared_ptr<const TableStatistics> StatisticsOf(engine::Database& database, const Context& context,
                                                    const Table& table);

// Spares measuring again after a committed append whose size in each column is known.
void NoteAppend(const Table& before, const Table& after, const std::vector<int64_t>& column_bytes);

}  // namespace nq::storage
