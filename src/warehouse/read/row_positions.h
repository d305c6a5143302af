#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "warehouse/operation.h"
#include "warehouse/table_version.h"

namespace nq::warehouse {

// Finds a stored table's rows by their position, at a cost that does not grow with it. Only the first use for
// a version or a partition scans the table.
class RowPositions {
 public:
  // A run of row ids, and the positions that its live rows have.
  struct Stretch {
    int64_t first_id;
    int64_t last_id;
    int64_t begin;
    int64_t end;
  };

  RowPositions(Operation& operation, const TableVersion& version);

  int64_t count() const { return stretches_->empty() ? 0 : stretches_->back().end; }
  // The position must be less than count().
  int64_t IdAt(int64_t position) const;

 private:
  Operation& operation_;
  std::string rows_;
  std::shared_ptr<const std::vector<Stretch>> stretches_;
};

}  // namespace nq::warehouse
