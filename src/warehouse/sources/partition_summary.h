#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "storage/table.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

struct Partition {
  std::string id;
  int64_t rows = 0;
  int64_t bytes = 0;
  int64_t created_ms = 0;
  int64_t modified_ms = 0;
};
// Those of a partitioned table that hold a row, by id.
std::vector<Partition> DescribePartitions(Operation& operation, const Table& table);

// The decorator of the read-only table that lists a table's partitions.
inline constexpr std::string_view kPartitionsSummary = "__PARTITIONS_SUMMARY__";

// That table.
TablePtr SummaryOfPartitions(Operation& operation, const Table& table);

}  // namespace nq::warehouse
