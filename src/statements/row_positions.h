#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "statements/stored_tables.h"

namespace nq::statements {

// Finds a stored table's rows by their position, at a cost that does not grow with it. Only the first use for
// a version or a partition scans the table.
class RowPositions {
 public:
  RowPositions(Scope& scope, const TableVersion& version);

  int64_t count() const { return stretches_->empty() ? 0 : stretches_->back().end; }
  // The position must be less than count().
  int64_t IdAt(int64_t position) const;

 private:
  Scope& scope_;
  std::string rows_;
  std::shared_ptr<const std::vector<catalog::PhysicalTable::Stretch>> stretches_;
};

}  // namespace nq::statements
