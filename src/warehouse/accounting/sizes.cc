#include "warehouse/accounting/sizes.h"

#include "base/limits.h"
#include "storage/partitions.h"

namespace nq::warehouse {

storage::TableStatistics PartitionsOf(Operation& operation, const Table& table, const std::string& id) {
  const auto all = storage::StatisticsOf(operation.services().database, operation.context(), table);
  if (id.empty()) return *all;
  const auto [first, end] = all->equal_range(storage::RequirePartitions(table).NumberOf(id));
  return {first, end};
}

int64_t TableBytes(Operation& operation, const Table& table, const std::string& partition_id) {
  int64_t bytes = 0;
  for (const auto& [number, partition] : PartitionsOf(operation, table, partition_id))
    bytes += partition.bytes();
  return bytes;
}

int64_t BytesBilled(int64_t bytes_processed) {
  constexpr int64_t kMiB = limits::kMiB;
  return bytes_processed == 0 ? 0 : std::max<int64_t>((bytes_processed + kMiB - 1) / kMiB, 10) * kMiB;
}

}  // namespace nq::warehouse
