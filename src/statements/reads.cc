#include "statements/reads.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/partitioning.h"
#include "engine/sql_text.h"
#include "statements/logical_size.h"
#include "statements/routines.h"
#include "statements/scope.h"

namespace nq::statements {
namespace {

using Mentions = std::vector<const sql::TableRead*>;

// What the rows that any mention needs have in common on the columns from `first` to `last`; empty if one
// of them has no such filter.
std::string FilterOn(const Mentions& mentions, size_t first, size_t last) {
  std::vector<std::string> alternatives;
  for (const sql::TableRead* read : mentions) {
    std::vector<std::string> conditions;
    for (const sql::TableRead::Filter& filter : read->filters) {
      // The query may never give the filter a value on which it fails, so such a value only counts as read.
      if (filter.column >= first && filter.column <= last)
        conditions.push_back("coalesce(TRY((" + filter.sql + ") IS TRUE), true)");
    }
    if (conditions.empty()) return "";
    alternatives.push_back("(" + Join(conditions, " AND ") + ")");
  }
  return Join(alternatives, " OR ");
}

// A column counts once, however often the query mentions its table.
bool Needs(const Mentions& mentions, size_t column) {
  return std::any_of(mentions.begin(), mentions.end(),
                     [column](const sql::TableRead* read) { return read->columns[column]; });
}

Error FilterRequired(const catalog::Table& table, const catalog::Partitioning& partitioning) {
  return QueryError(
      fmt::format("Cannot query over table '{}.{}.{}' without a filter over column(s) '{}' that can be used "
                  "for partition elimination",
                  table.name.project, table.name.dataset, table.name.table,
                  partitioning.column ? table.schema[*partitioning.column].name
                                      : "_PARTITION_LOAD_TIME', '_PARTITIONDATE', '_PARTITIONTIME"));
}

// One stored table, and where the query's filters and needs have its columns.
struct Reading {
  const TableVersion& version;
  const Mentions& mentions;
  std::vector<std::optional<size_t>> places;  // of each column; nothing for one that a wildcard lacks
  size_t ingestion_time;                      // the place of _PARTITIONTIME, which _PARTITIONDATE follows
};

struct Cost {
  int64_t bytes = 0;
  std::optional<int64_t> partitions;  // nothing if counting them would cost about as much as the query
};

// The partitions that have a row that passes the filters; nothing if there are no filters.
std::optional<std::vector<int64_t>> PartitionsLeft(Scope& scope, const Reading& reading,
                                                   const catalog::Partitioning& partitioning) {
  const catalog::Table& table = *reading.version.table;
  const std::optional<size_t> place =
      partitioning.column ? reading.places[*partitioning.column] : reading.ingestion_time;
  const bool has_date = !partitioning.column && partitioning.unit == "DAY";
  std::string filter = place ? FilterOn(reading.mentions, *place, *place + (has_date ? 1 : 0)) : "";
  if (filter.empty() && !reading.version.partition.empty()) filter = "true";
  if (filter.empty() && partitioning.filter_required) throw FilterRequired(table, partitioning);
  if (filter.empty()) return std::nullopt;
  std::vector<int64_t> numbers;
  if (table.num_rows == 0) return numbers;
  const std::string query = fmt::format(
      "SELECT DISTINCT number::BIGINT FROM (SELECT {} AS number, {} AS c{}{} FROM {}) WHERE {} ORDER BY 1",
      partitioning.NumberSql(), partitioning.ColumnSql(), *place,
      has_date ? fmt::format(", ingested::DATE AS c{}", *place + 1) : "", reading.version.LiveRows(), filter);
  for (const auto& row : scope.Fetch(query, {TypeKind::kInt64})) numbers.push_back(row[0].int64());
  return numbers;
}

Cost CostOf(Scope& scope, const Reading& reading) {
  const catalog::Table& table = *reading.version.table;
  const auto partitioning = table.physical ? catalog::Partitioning::Of(table) : std::nullopt;
  const auto left = partitioning ? PartitionsLeft(scope, reading, *partitioning) : std::nullopt;
  std::vector<size_t> needed;
  for (size_t i = 0; i < reading.places.size(); ++i) {
    if (reading.places[i] && Needs(reading.mentions, *reading.places[i])) needed.push_back(i);
  }
  Cost cost{.partitions = left ? static_cast<int64_t>(left->size()) : 0};
  if (needed.empty() || (left && left->empty())) return cost;
  if (!left) {
    const std::vector<int64_t> bytes = ColumnBytes(scope, table);
    for (const size_t column : needed) cost.bytes += bytes[column];
    constexpr int64_t kRowsWorthCounting = 100'000;
    if (partitioning) cost.partitions = std::nullopt;
    if (partitioning && table.num_rows <= kRowsWorthCounting) cost.partitions = CountPartitions(scope, table);
    return cost;
  }
  std::vector<std::string> sums = ColumnSumsSql(table.schema);
  for (size_t i = 0; i < needed.size(); ++i) sums[i] = sums[needed[i]];
  sums.resize(needed.size());
  const std::string query = fmt::format("SELECT {} FROM {} AND {}", Join(sums, ", "),
                                        reading.version.LiveRows(), partitioning->ConditionSql(*left));
  const auto rows = scope.Fetch(query, std::vector<Type>(sums.size(), TypeKind::kInt64));
  for (const Value& sum : rows.at(0)) cost.bytes += sum.int64();
  return cost;
}

std::vector<Reading> ReadingsOf(Scope& scope, const Reads::Named& named, const Mentions& mentions) {
  const Schema& schema = named.wildcard_schema;
  if (schema.empty()) {
    const size_t width = named.tables[0].table->schema.size();
    Reading reading{named.tables[0], mentions, {}, width};
    for (size_t i = 0; i < std::min(width, mentions[0]->columns.size()); ++i) reading.places.emplace_back(i);
    return {reading};
  }
  std::vector<std::string> shards;
  for (const TableVersion& shard : named.tables) {
    shards.push_back(
        fmt::format("({}, {})", shards.size(),
                    engine::StringSql(shard.table->name.table.substr(named.name.table.size() - 1))));
  }
  const std::string filter = FilterOn(mentions, schema.size(), schema.size());
  std::vector<Reading> readings;
  for (const auto& row :
       scope.Fetch(fmt::format("SELECT shard::BIGINT FROM (VALUES {}) v(shard, c{}) WHERE {}",
                               Join(shards, ", "), schema.size(), filter.empty() ? "true" : filter),
                   {TypeKind::kInt64})) {
    Reading reading{named.tables[static_cast<size_t>(row[0].int64())], mentions, {}, schema.size() + 1};
    for (const Field& field : reading.version.table->schema) {
      const std::optional<size_t> place = FindField(schema, field.name);
      reading.places.push_back(place && schema[*place].kind == field.kind ? place : std::nullopt);
    }
    readings.push_back(std::move(reading));
  }
  return readings;
}

}  // namespace

void Reads::Add(const std::string& source_name, Named named) {
  if (named.tables.size() == 1) {
    const std::optional<int64_t>& time = named.tables[0].as_of;
    if (times_.try_emplace(named.name, time).first->second != time) {
      throw QueryError(
          fmt::format("Table '{}' is referenced at more than one point in time. If a 'FOR SYSTEM_TIME AS OF' "
                      "expression is "
                      "used, all references of a table should use the same TIMESTAMP value.",
                      named.name.ToString()));
    }
  }
  named_[source_name] = std::move(named);
}

bool Reads::IsStored(const std::string& source_name) const {
  const auto found = named_.find(source_name);
  if (found == named_.end()) return false;
  const Named& named = found->second;
  return named.wildcard_schema.empty() && named.tables.size() == 1 && named.tables[0].table->physical;
}

catalog::Properties Reads::Statistics() const {
  Json statistics;
  if (partitions_) statistics["totalPartitionsProcessed"] = std::to_string(*partitions_);
  for (const catalog::TableName& name : routines_)
    statistics["referencedRoutines"].push_back(RoutineReference(name));
  return catalog::Properties(std::move(statistics));
}

std::vector<catalog::TableName> Reads::Referenced() const {
  std::set<catalog::TableName> names;
  for (const auto& [source_name, named] : named_) names.insert(named.name);
  return {names.begin(), names.end()};
}

int64_t Reads::Bytes(Scope& scope, const std::vector<sql::TableRead>& reads) {
  std::map<std::string, Mentions> by_name;
  for (const sql::TableRead& read : reads) by_name[read.name].push_back(&read);
  int64_t total = 0;
  for (const auto& [name, mentions] : by_name) {
    const auto found = named_.find(name);
    if (found == named_.end() || found->second.tables.empty()) continue;
    for (const Reading& reading : ReadingsOf(scope, found->second, mentions)) {
      const Cost cost = CostOf(scope, reading);
      total += cost.bytes;
      partitions_ =
          partitions_ && cost.partitions ? std::optional(*partitions_ + *cost.partitions) : std::nullopt;
    }
  }
  return total;
}

}  // namespace nq::statements
