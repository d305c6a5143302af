#include "statements/stored_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json_fields.h"
#include "catalog/partitioning.h"
#include "catalog/rows.h"
#include "engine/sql_text.h"
#include "statements/partition_summary.h"
#include "statements/row_policies.h"
#include "statements/scope.h"
#include "types/text_form.h"

namespace nq::statements {
namespace {

constexpr int64_t kDefaultHistoryHours = 168;

// Milliseconds since the epoch or, if negative, before now; zero is the oldest version there is.
int64_t DecoratedTime(Scope& scope, const catalog::Decorated& decorated, int64_t oldest) {
  const std::optional<int64_t> millis = ParseInt64(decorated.time);
  if (!millis || *millis > INT64_MAX / 2000 || *millis < -INT64_MAX / 2000) {
    throw Invalid("Invalid table decorator: @" + decorated.time);
  }
  if (*millis == 0) return std::max(oldest, scope.snapshot().StartOfHistory(decorated.name).value_or(oldest));
  return *millis < 0 ? scope.context().start_micros + *millis * 1000 : *millis * 1000 + 999;
}

}  // namespace

std::string TableVersion::LiveRows() const {
  const std::string rows = catalog::LiveRows(*table);
  return partition.empty() ? rows
                           : rows + " AND " + catalog::RequirePartitioning(*table).ConditionSql(partition);
}

TableVersion FindVersion(Scope& scope, const catalog::TableName& name, std::optional<int64_t> as_of) {
  const catalog::Decorated decorated(name);
  if (!as_of && decorated.time.empty()) {
    TableVersion version{scope.GetTable(decorated.name), decorated.partition};
    if (version.partition == kPartitionsSummary) return {DescribedTable(scope, name)};
    if (!version.partition.empty()) catalog::RequirePartitioning(*version.table);
    return version;
  }
  scope.UseDataset(name.parent());
  const Json& dataset = scope.snapshot().GetDataset(name.parent())->properties.json();
  const int64_t oldest =
      scope.context().start_micros -
      FindInt(dataset, "maxTimeTravelHours").value_or(kDefaultHistoryHours) * kMicrosPerHour;
  const int64_t time = as_of ? *as_of : DecoratedTime(scope, decorated, oldest);
  const catalog::TablePtr found =
      time < oldest ? nullptr : scope.snapshot().FindTableAt(decorated.name, time);
  const std::string bad_time =
      fmt::format("Invalid snapshot time {} for table {}. ", time / 1000, decorated.name.ToString());
  if (!found) {
    const int64_t earliest = std::max(oldest, scope.GetTable(decorated.name)->since);
    const bool was_kept =
        time >= std::max(oldest, scope.snapshot().StartOfHistory(decorated.name).value_or(INT64_MAX));
    throw Invalid(fmt::format(
        "{}Cannot read before {}{}", bad_time, earliest / 1000,
        was_kept ? ": that version has expired, as Nearquery bounds the history that it keeps." : ""));
  }
  if (time / 1000 > NowMillis()) throw Invalid(bad_time + "Cannot read from the future");
  if (!found->physical) throw catalog::WrongKind(*found);
  catalog::Table table = *found;
  if (const catalog::TablePtr current = scope.snapshot().FindTable(decorated.name);
      current && HasPolicies(*current)) {
    table.internal = WithPoliciesOf(*current, table.internal);
  }
  if (time < table.version || table.staged != 0) {
    table.version = std::min(time, table.version);
    table.staged = 0;
    table.staged_removals = nullptr;
    table.num_rows = scope.FetchCount(catalog::LiveRows(table));
  }
  return {std::make_shared<const catalog::Table>(std::move(table)), decorated.partition, time};
}

sql::TableSource StoredSource(const TableVersion& version, bool with_row_id) {
  const catalog::Table& table = *version.table;
  sql::TableSource source{.name = table.name.ToString(), .schema = table.schema};
  if (!version.partition.empty()) source.name += "$" + version.partition;
  if (version.as_of) source.name += fmt::format("@{}", *version.as_of);
  std::string columns = engine::ColumnList(table.schema.size());
  const auto add = [&](const char* name, TypeKind kind, std::string_view value) {
    columns += fmt::format(", {} AS {}", value,
                           engine::ColumnName(table.schema.size() + source.pseudo_columns.size()));
    source.pseudo_columns.push_back({name, kind});
  };
  if (catalog::HasIngestionTime(table)) {
    add("_PARTITIONTIME", TypeKind::kTimestamp, "ingested");
    if (catalog::RequirePartitioning(table).unit == "DAY")
      add("_PARTITIONDATE", TypeKind::kDate, "ingested::DATE");
  }
  if (with_row_id) add("$row", TypeKind::kInt64, "rowid");
  source.relation = fmt::format("(SELECT {} FROM {})", columns, version.LiveRows());
  return source;
}

}  // namespace nq::statements
