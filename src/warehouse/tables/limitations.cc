#include "warehouse/tables/limitations.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace nq::warehouse {
namespace {

using Breach = std::optional<std::string>;

Breach OfColumnNames(const Table& table) {
  for (const Field& field : table.schema) {
    const std::string name = AsciiUpper(field.name);
    if (table.kind == TableKind::kTable &&
        (name == "_CHANGE_TYPE" || name == "_CHANGE_TIMESTAMP" || name == "_CHANGE_SEQUENCE_NUMBER"))
      return fmt::format("Invalid field name \"{}\". The name is reserved.", field.name);
  }
  return std::nullopt;
}

Breach OfPrimaryKey(const Table& table) {
  using enum TypeKind;
  // Google's limit: columns of a primary key
  constexpr size_t kMostColumns = 16;
  constexpr TypeKind kKinds[] = {kBigNumeric, kBool,    kBytes,  kDate,     kDatetime,
                                 kInt64,      kNumeric, kString, kTimestamp};
  const std::vector<std::string>& key = table.options.constraints.primary_key;
  if (key.size() > kMostColumns)
    return fmt::format("A primary key can have at most {} columns.", kMostColumns);
  for (const std::string& name : key) {
    const auto index = FindField(table.schema, name);
    if (index && std::ranges::count(kKinds, table.schema[*index].type().kind()) == 0)
      return fmt::format("The key column {} has the type {}, which a key cannot have.", name,
                         table.schema[*index].type().ToString());
  }
  return std::nullopt;
}

Breach OfClustering(const Table& table) {
  for (const std::string& name : table.options.layout.clustering) {
    const auto index = FindField(table.schema, name);
    if (index && !table.schema[*index].collation.empty())
      return fmt::format("Collation is not supported on the clustering field {}.", name);
  }
  return std::nullopt;
}

Breach OfPartitioning(const Table& table) {
  // Google's limit: ranges of an integer partitioning
  constexpr int64_t kMostRanges = 10'000;
  const std::optional<Partitioning>& by = table.options.layout.partitioning;
  if (!by && table.kind == TableKind::kTable && table.options.layout.requires_filter.value_or(false))
    return "Cannot require a partition filter on a table that is not partitioned.";
  if (by && !by->by_time() && (by->end - by->start - 1) / by->interval >= kMostRanges)
    return fmt::format("Too many ranges: a table that is partitioned by range can have at most {}.",
                       kMostRanges);
  return std::nullopt;
}

Breach OfView(const Table& table) {
  // Google's limit: characters in a view
  constexpr size_t kMostCharacters = size_t{256} * 1024;
  if (table.options.view && Utf8Length(table.view_query()) > kMostCharacters)
    return "The view is too large. The maximum length of a view's query is 256K characters.";
  return std::nullopt;
}

Breach OfMaterializedView(const Table& table) {
  const std::optional<MaterializedView>& view = table.options.materialized_view;
  if (view && view->allows_non_incremental.value_or(false) && !view->echo.json().contains("maxStaleness") &&
      !table.options.echo.json().contains("maxStaleness"))
    return "A materialized view with allow_non_incremental_definition must have max_staleness.";
  return std::nullopt;
}

}  // namespace

void CheckLimitations(const Table& table, const Table* before) {
  for (const auto rule :
       {OfColumnNames, OfPrimaryKey, OfClustering, OfPartitioning, OfView, OfMaterializedView}) {
    const Breach breach = rule(table);
    if (breach && (before == nullptr || rule(*before) != breach)) throw Invalid(*breach);
  }
}

}  // namespace nq::warehouse
