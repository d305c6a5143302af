#include "statements/partition_summary.h"

#include <fmt/format.h>

#include <utility>

#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/partitioning.h"
#include "catalog/rows.h"
#include "engine/stored_rows.h"
#include "statements/information_schema/metadata_view.h"
#include "statements/logical_size.h"
#include "statements/stored_tables.h"

namespace nq::statements {
namespace {

catalog::Table Summary(Scope& scope, const catalog::Table& table) {
  auto rows = std::make_shared<Json>(Json::array());
  for (const Partition& partition : PartitionsOf(scope, table)) {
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
  return {.schema = schema,
          .location = table.location,
          .created_ms = table.created_ms,
          .modified_ms = table.modified_ms,
          .num_rows = static_cast<int64_t>(rows->size()),
          .result = std::make_shared<const engine::StoredRows>(*MetadataRows(schema, rows))};
}

}  // namespace

std::vector<Partition> PartitionsOf(Scope& scope, const catalog::Table& table) {
  const catalog::Partitioning by = catalog::RequirePartitioning(table);
  std::vector<Partition> partitions;
  if (table.num_rows == 0) return partitions;
  // The removal of a row changes its partition too.
  const std::string removals =
      fmt::format("SELECT {} AS number, max(died) AS removed FROM {} WHERE died <= {} GROUP BY 1",
                  by.NumberSql(), table.physical->sql(), table.version);
  const std::string query = fmt::format(
      "SELECT {0}, n, size, least(made // 1000, {1}), least(greatest(changed, removed) // 1000, {1}) "
      "FROM (SELECT number, min({2}) AS {2}, count(*) AS n, {3} AS size, min(born) AS made, max(born) AS "
      "changed "
      "FROM (SELECT *, {4} AS number FROM {5}) GROUP BY number) live "
      "LEFT JOIN ({6}) gone ON live.number IS NOT DISTINCT FROM gone.number ORDER BY 1",
      by.IdSql(), table.modified_ms, by.ColumnSql(), Join(ColumnSumsSql(table.schema), " + "), by.NumberSql(),
      catalog::LiveRows(table), removals);
  constexpr TypeKind kCount = TypeKind::kInt64;
  for (const auto& row : scope.Fetch(query, {TypeKind::kString, kCount, kCount, kCount, kCount}))
    partitions.push_back({row[0].string(), row[1].int64(), row[2].int64(), row[3].int64(), row[4].int64()});
  return partitions;
}

catalog::TablePtr DescribedTable(Scope& scope, const catalog::TableName& name) {
  const catalog::Decorated decorated(name);
  if (!decorated.time.empty()) return FindVersion(scope, name, std::nullopt).table;
  catalog::TablePtr whole = scope.GetTableAnywhere(decorated.name);
  if (decorated.partition.empty()) return whole;
  catalog::RequirePartitioning(*whole);
  catalog::Table part = decorated.partition == kPartitionsSummary ? Summary(scope, *whole) : *whole;
  if (part.physical) part.num_rows = scope.FetchCount(TableVersion{whole, decorated.partition}.LiveRows());
  part.name = name;
  return std::make_shared<const catalog::Table>(std::move(part));
}

}  // namespace nq::statements
