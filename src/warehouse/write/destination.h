#pragma once

#include <cstdint>

#include "model/names.h"
#include "model/table_metadata.h"

namespace nq::warehouse {

enum class WriteDisposition { kEmpty, kAppend, kTruncate, kTruncateData };

// Where a load, a copy or a query puts its rows.
struct Destination {
  TableName name;  // the table may carry a $partition decorator
  bool create_if_needed = true;
  WriteDisposition write = WriteDisposition::kEmpty;
  bool allow_field_addition = false;
  bool allow_field_relaxation = false;
  // For a table that is created. An existing one must have the same partitioning and
  // clustering, where they are given.
  TableOptions options;
};

}  // namespace nq::warehouse
