#include "storage/statistics.h"

#include <fmt/format.h>

#include <memory>
#include <mutex>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.h"
#include "base/text.h"
#include "engine/database.h"
#include "storage/logical_size.h"
#include "storage/partitions.h"
#include "storage/rows.h"
#include "storage/table.h"
#include "types/type.h"

namespace nq::storage {
namespace {

// Those of one physical table, which tables of several versions and partitionings may share.
struct Measurements {
  struct Entry {
    std::string partition_sql;
    int64_t version = 0;
    int64_t dead_rows = 0;
    std::shared_ptr<const TableStatistics> statistics = std::make_shared<TableStatistics>();
  };

  // The latest that is not after the version, or else that of no rows.
  Entry Before(const std::string& partition_sql, int64_t version) const {
    Entry best{partition_sql};
    for (const Entry& entry : entries) {
      if (entry.partition_sql == partition_sql && entry.version <= version && entry.version > best.version)
        best = entry;
    }
    return best;
  }

  void Add(Entry entry) {
    constexpr size_t kKept = 8;
    if (entries.size() == kKept) entries.erase(entries.begin());
    entries.push_back(std::move(entry));
  }

  std::mutex mutex;
  std::vector<Entry> entries;
};

const std::string kOnePartition = "0";

std::string PartitionSql(const Table& table) {
  const auto partitions = Partitions::Of(table);
  return partitions ? partitions->NumberSql() : kOnePartition;
}

enum class Change { kAdded, kRemoved };

// Counts `rows`, which is what follows FROM, towards the statistics, and returns their number.
int64_t Count(engine::Connection& connection, const Table& table, const std::string& rows, Change change,
              TableStatistics& statistics) {
  constexpr size_t kFirstSum = 4;
  const std::string query =
      fmt::format("SELECT ({0})::BIGINT, count(*), min({1}), max({1}), {2} FROM {3} {4}", PartitionSql(table),
                  change == Change::kAdded ? "born" : "died", Join(ColumnSumsSql(table.schema), ", "), rows,
                  table.options.layout.partitioning ? "GROUP BY 1" : "HAVING count(*) > 0");
  const int64_t sign = change == Change::kAdded ? 1 : -1;
  int64_t count = 0;
  for (const auto& row :
       connection.Fetch(query, std::vector<Type>(kFirstSum + table.schema.size(), TypeKind::kInt64))) {
    PartitionStatistics& partition = statistics[row[0].int64()];
    count += row[1].int64();
    partition.rows += sign * row[1].int64();
    partition.first_version = std::min(partition.first_version, row[2].int64());
    partition.last_version = std::max(partition.last_version, row[3].int64());
    partition.column_bytes.resize(table.schema.size());
    for (size_t i = 0; i < table.schema.size(); ++i)
      partition.column_bytes[i] += sign * row[kFirstSum + i].int64();
  }
  return count;
}

std::shared_ptr<const TableStatistics> OfCommitted(engine::Database& database, const Context& context,
                                                   const Table& table) {
  auto& measurements = table.physical->caches().Of<Measurements>();
  const std::lock_guard lock(measurements.mutex);
  Measurements::Entry entry = measurements.Before(PartitionSql(table), table.version);
  if (entry.version == table.version) return entry.statistics;
  const auto since = [&](std::string_view column) {
    return fmt::format("{0} WHERE {1} > {2} AND {1} <= {3}", table.physical->sql(), column, entry.version,
                       table.version);
  };
  engine::Connection connection(database, context);
  const auto statistics = std::make_shared<TableStatistics>(*entry.statistics);
  Count(connection, table, since("born"), Change::kAdded, *statistics);
  if (table.dead_rows != entry.dead_rows)
    entry.dead_rows += Count(connection, table, since("died"), Change::kRemoved, *statistics);
  std::erase_if(*statistics, [](const auto& partition) { return partition.second.rows == 0; });
  measurements.Add({entry.partition_sql, table.version, entry.dead_rows, statistics});
  return statistics;
}

PartitionStatistics OfResult(const Table& table) {
  PartitionStatistics all{table.num_rows, std::vector<int64_t>(table.schema.size())};
  const auto rows = table.result->Read();
  while (const auto batch = rows->Next()) {
    for (size_t i = 0; i < table.schema.size(); ++i)
      all.column_bytes[i] += LogicalBytes(batch->reader(i), table.schema[i].type(), batch->rows());
  }
  return all;
}

}  // namespace

int64_t PartitionStatistics::bytes() const { return std::reduce(column_bytes.begin(), column_bytes.end()); }

std::shared_ptr<const TableStatistics> StatisticsOf(engine::Database& database, const Context& context,
                                                    const Table& table) {
  const auto statistics = std::make_shared<TableStatistics>();
  if (table.num_rows == 0) return statistics;
  if (table.result) {
    statistics->emplace(0, OfResult(table));
  } else if (table.staged != 0) {
    engine::Connection connection(database, context);
    Count(connection, table, LiveRows(table), Change::kAdded, *statistics);
  } else if (const auto partitions = Partitions::Of(table); partitions && partitions->OldestKept()) {
    *statistics = *OfCommitted(database, context, table);
    std::erase_if(*statistics,
                  [&](const auto& partition) { return partitions->HasExpired(partition.first); });
  } else {
    return OfCommitted(database, context, table);
  }
  return statistics;
}

void NoteAppend(const Table& before, const Table& after, const std::vector<int64_t>& column_bytes) {
  if (after.staged != 0 || after.physical != before.physical || after.dead_rows != before.dead_rows ||
      after.options.layout.partitioning)
    return;
  auto& measurements = after.physical->caches().Of<Measurements>();
  const std::unique_lock lock(measurements.mutex, std::try_to_lock);
  if (!lock) return;
  const Measurements::Entry known = measurements.Before(kOnePartition, before.version);
  if (before.num_rows > 0 && known.version != before.version) return;
  const auto statistics =
      std::make_shared<TableStatistics>(before.num_rows > 0 ? *known.statistics : TableStatistics());
  PartitionStatistics& all = (*statistics)[0];
  all.column_bytes.resize(column_bytes.size());
  for (size_t i = 0; i < column_bytes.size(); ++i) all.column_bytes[i] += column_bytes[i];
  all.rows = after.num_rows;
  all.first_version = std::min(all.first_version, after.version);
  all.last_version = after.version;
  measurements.Add({kOnePartition, after.version, after.dead_rows, statistics});
}

}  // namespace nq::storage
