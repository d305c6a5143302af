#include "warehouse/sources/partition_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/json.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "engine/stored_rows.h"
#include "storage/partitions.h"
#include "types/schema.h"
#include "warehouse/accounting/sizes.h"
#include "warehouse/sources/json_rows.h"

namespace nq::warehouse {

std::vector<Partition> DescribePartitions(Operation& operation, const Table& table) {
  const storage::Partitions by = storage::RequirePartitions(table);
  // A version that is older than the timeline is close to the system's time then.
  const auto millis = [&](int64_t mark) {
    return table.timeline->TimeOf(storage::VersionOf(mark)).value_or(std::min(mark, table.since)) / 1000;
  };
  std::vector<Partition> partitions;
  for (const auto& [number, partition] : PartitionsOf(operation, table))
    partitions.push_back({by.IdOf(number), partition.rows, partition.bytes(), millis(partition.first_version),
                          millis(partition.last_version)});
  std::ranges::sort(partitions, {}, &Partition::id);
  return partitions;
}

TablePtr SummaryOfPartitions(Operation& operation, const Table& table) {
  auto rows = std::make_shared<Json>(Json::array());
  for (const Partition& partition : DescribePartitions(operation, table)) {
    Json& row = rows->emplace_back();
    row["project_id"] = table.name.project;
    row["dataset_id"] = table.name.dataset;
    row["table_id"] = table.name.table;
    row["partition_id"] = partition.id;
    row["creation_time"] = row["creation_timestamp"] = partition.created_ms;
    row["last_modified_time"] = row["last_modified_timestamp"] = partition.modified_ms;
  }
  const Schema schema = MetadataSchema(
      "project_id, dataset_id, table_id, partition_id, creation_time INT64, creation_timestamp TIMESTAMP, "
      "last_modified_time INT64, last_modified_timestamp TIMESTAMP");
  Table summary{{.name = table.name,
                 .schema = schema,
                 .location = table.location,
                 .created_ms = table.created_ms,
                 .modified_ms = table.modified_ms}};
  summary.name.table += fmt::format("${}", kPartitionsSummary);
  summary.num_rows = static_cast<int64_t>(rows->size());
  summary.result = std::make_shared<const engine::StoredRows>(*MetadataRows(schema, rows));
  return std::make_shared<const Table>(std::move(summary));
}

}  // namespace nq::warehouse
