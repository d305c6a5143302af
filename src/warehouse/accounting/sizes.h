#pragma once

#include <cstdint>
#include <string>

#include "storage/statistics.h"
#include "storage/table.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// Of the table's partitions, or of the one with that id.
storage::TableStatistics PartitionsOf(Operation& operation, const Table& table, const std::string& id = "");

// BigQuery's logical size of the same; zero for a table that stores no rows.
int64_t TableBytes(Operation& operation, const Table& table, const std::string& partition_id = "");

// By BigQuery's on-demand rule: whole MiB, and at least ten if anything is read.
int64_t BytesBilled(int64_t bytes_processed);

}  // namespace nq::warehouse
