#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "storage/rows.h"
#include "storage/table.h"

namespace nq::warehouse {

// A table as a name with decorators, or FOR SYSTEM_TIME AS OF, picks it.
struct TableVersion {
  // What follows FROM to read its rows; may be extended with AND. Requires a physical table.
  std::string LiveRows() const { return storage::LiveRows(*table, partition); }

  TablePtr table;
  std::string partition;  // empty for all
  std::optional<int64_t> as_of;
};

}  // namespace nq::warehouse
