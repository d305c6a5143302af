#include "warehouse/sources/stored_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json_fields.h"
#include "catalog/contents.h"
#include "engine/sql_text.h"
#include "model/layout.h"
#include "model/names.h"
#include "storage/newer_rows.h"
#include "storage/partitions.h"
#include "storage/rows.h"
#include "storage/statistics.h"
#include "storage/table.h"
#include "types/civil.h"
#include "types/text_form.h"
#include "types/type.h"
#include "warehouse/accounting/sizes.h"
#include "warehouse/operation.h"
#include "warehouse/sources/external_system.h"
#include "warehouse/sources/partition_summary.h"
#include "warehouse/table_version.h"

namespace nq::warehouse {
namespace {

// Milliseconds since the epoch or, if negative, before now; zero is the oldest version there is.
int64_t DecoratedTime(Operation& operation, const Decorated& decorated, int64_t oldest) {
  const std::optional<int64_t> millis = ParseInt64(decorated.time);
  if (!millis || *millis > INT64_MAX / 2000 || *millis < -INT64_MAX / 2000) {
    throw Invalid("Invalid table decorator: @" + decorated.time);
  }
  if (*millis == 0)
    return std::max(oldest, operation.snapshot().StartOfHistory(decorated.name).value_or(oldest));
  return *millis < 0 ? operation.context().start_micros + *millis * 1000 : *millis * 1000 + 999;
}

TableVersion FindPastVersion(Operation& operation, const Decorated& decorated, std::optional<int64_t> as_of) {
  const TableName& name = decorated.name;
  operation.UseDataset(name.parent());
  const int64_t oldest =
      operation.context().start_micros -
      operation.snapshot().GetDataset(name.parent())->options.time_travel_hours() * kMicrosPerHour;
  const int64_t time = as_of ? *as_of : DecoratedTime(operation, decorated, oldest);
  const std::string bad_time =
      fmt::format("Invalid snapshot time {} for table {}. ", time / 1000, name.ToString());
  catalog::Catalog& catalog = operation.services().catalog;
  if (time / 1000 > catalog.clock().Latest() / 1000) {
    operation.GetTable(name);
    throw Invalid(bad_time + "Cannot read from the future");
  }
  const int64_t until =
      std::max(time, catalog.clock().EndOfInstant(decorated.time.empty() ? time : time / 1000 * 1000));
  const catalog::Snapshot settled =
      IsTemporary(name.parent()) ? operation.snapshot() : catalog.SnapshotSettledAt(until);
  const TablePtr found = time < oldest ? nullptr : settled.FindTableAt(name, until);
  if (!found) {
    const int64_t earliest = std::max(oldest, operation.GetTable(name)->readable_since());
    const bool was_kept = time >= std::max(oldest, settled.StartOfHistory(name).value_or(INT64_MAX));
    throw Invalid(fmt::format(
        "{}Cannot read before {}{}", bad_time, earliest / 1000,
        was_kept ? ": that version has expired, as Nearquery bounds the history that it keeps." : ""));
  }
  if (!found->physical) throw WrongKind(*found);
  Table table = *found;
  table.until = 0;
  if (const TablePtr current = settled.FindTable(name); current && !current->row_policies.empty())
    table.row_policies = current->row_policies;
  if (const int64_t version = table.timeline->VersionAt(until);
      version < table.version || table.staged != 0) {
    table.version = std::min(version, table.version);
    table.staged = 0;
    table.staged_removals = nullptr;
    table.num_rows = operation.runner().FetchCount(storage::LiveRows(table));
  }
  return {std::make_shared<const Table>(std::move(table)), decorated.partition, time};
}

bool KeepsOwnHistory(const TablePtr& table) {
  const ExternalSystem* system =
      table && table->kind == TableKind::kExternal ? ExternalSystemOf(*table) : nullptr;
  return system != nullptr && system->bind_at != nullptr;
}

}  // namespace

TableVersion FindVersion(Operation& operation, const TableName& name, std::optional<int64_t> as_of) {
  const Decorated decorated(name);
  if (as_of && KeepsOwnHistory(operation.snapshot().FindTable(name)))
    return {operation.GetTable(name), "", as_of};
  if (as_of || !decorated.time.empty()) return FindPastVersion(operation, decorated, as_of);
  TableVersion version{operation.GetTable(decorated.name), decorated.partition};
  if (version.partition == kPartitionsSummary) return {SummaryOfPartitions(operation, *version.table)};
  if (!version.partition.empty()) storage::RequirePartitions(*version.table);
  return version;
}

TablePtr DescribedTable(Operation& operation, const TableName& name) {
  const Decorated decorated(name);
  if (!decorated.time.empty()) return FindPastVersion(operation, decorated, std::nullopt).table;
  TablePtr whole = operation.GetTableAnywhere(decorated.name);
  if (decorated.partition.empty()) return whole;
  if (decorated.partition == kPartitionsSummary) return SummaryOfPartitions(operation, *whole);
  const auto part = std::make_shared<Table>(*whole);
  const storage::TableStatistics statistics = PartitionsOf(operation, *whole, decorated.partition);
  part->name = name;
  part->num_rows = statistics.empty() ? 0 : statistics.begin()->second.rows;
  return part;
}

sql::TableSource StoredSource(Operation& operation, const TableVersion& version, bool with_row_id) {
  const Table& table = *version.table;
  sql::TableSource source{.name = table.name.ToString(), .schema = table.schema};
  if (!version.partition.empty()) source.name += "$" + version.partition;
  if (version.as_of) source.name += fmt::format("@{}", *version.as_of);
  std::string columns = engine::ColumnList(table.schema.size());
  const auto add = [&](const char* name, TypeKind kind, std::string_view value) {
    columns += fmt::format(", {} AS {}", value,
                           engine::ColumnName(table.schema.size() + source.pseudo_columns.size()));
    source.pseudo_columns.push_back({name, kind});
  };
  if (table.has_ingestion_time()) {
    add("_PARTITIONTIME", TypeKind::kTimestamp, "ingested");
    if (storage::RequirePartitions(table).unit == PartitionUnit::kDay)
      add("_PARTITIONDATE", TypeKind::kDate, "ingested::DATE");
  }
  if (with_row_id) add("$row", TypeKind::kInt64, "rowid");
  const std::string no_newer_rows =
      storage::HasNoNewerRows(operation.context(), operation.services().database, table);
  source.relation =
      fmt::format("(SELECT {} FROM {})", columns, storage::LiveRows(table, version.partition, no_newer_rows));
  return source;
}

}  // namespace nq::warehouse
