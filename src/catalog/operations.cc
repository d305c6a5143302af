#include "catalog/operations.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <set>
#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/contents.h"
#include "catalog/partitioning.h"
#include "catalog/properties.h"
#include "catalog/rows.h"
#include "platform/chance.h"

namespace nq::catalog {
namespace {

Properties WithDatasetDefaults(const Table& table, const Dataset& dataset) {
  const Json& defaults = dataset.properties.json();
  const Json& own = table.properties.json();
  const auto partition_lifetime = FindInt(defaults, "defaultPartitionExpirationMs");
  if (const Json* partitioning = FindObject(own, "timePartitioning");
      partitioning != nullptr && partition_lifetime) {
    Json completed = *partitioning;
    if (!FindInt(completed, "expirationMs")) completed["expirationMs"] = std::to_string(*partition_lifetime);
    return table.properties.With("timePartitioning", std::move(completed));
  }
  const int64_t lifetime = FindInt(defaults, "defaultTableExpirationMs").value_or(0);
  if (lifetime == 0 || FindInt(own, "expirationTime")) return table.properties;
  return table.properties.With("expirationTime",
                               std::to_string(NowMillis() + std::min(lifetime, INT64_MAX / 2)));
}

// The API has requirePartitionFilter in two places. Whichever a change touches decides both.
Properties WithOneFilterSetting(const Properties& properties, const Properties& before) {
  constexpr const char* kMember = "requirePartitionFilter";
  const Json* partitioning = FindObject(properties.json(), "timePartitioning");
  if (partitioning == nullptr) return properties;
  std::optional<bool> required = FindBool(properties.json(), kMember);
  if (const auto inner = FindBool(*partitioning, kMember);
      inner && required == FindBool(before.json(), kMember))
    required = inner;
  const Json value = required ? Json(*required) : Json();
  return properties.With(kMember, value)
      .With("timePartitioning", Properties(*partitioning).With(kMember, value).json());
}

void CheckNamesDifferBeyondCase(const Snapshot& snapshot, const DatasetName& name) {
  for (const DatasetPtr& other : snapshot.ListDatasets(name.project)) {
    if (other->name != name && EqualsIgnoreCase(other->name.dataset, name.dataset))
      throw DatasetExists(other->name);
  }
  std::set<std::string> seen;
  for (const TablePtr& table : snapshot.ListTables(name)) {
    if (seen.insert(AsciiLower(table->name.table)).second) continue;
    throw Invalid(fmt::format(
        "Dataset {} cannot be case-insensitive: it has two tables whose names are {} but for case.",
        name.ToString(), table->name.table));
  }
}

}  // namespace

DatasetPtr CreateDataset(Transaction& transaction, Dataset dataset) {
  ValidateName(dataset.name);
  if (transaction.snapshot().FindDataset(dataset.name) || dataset.name.dataset == ResultTables::kDataset) {
    throw DatasetExists(dataset.name);
  }
  dataset.location = CanonicalLocation(dataset.location);
  return UpdateDataset(transaction, std::move(dataset));
}

DatasetPtr UpdateDataset(Transaction& transaction, Dataset dataset) {
  dataset.properties = CheckedDatasetProperties(dataset.properties);
  if (IgnoresCase(dataset)) CheckNamesDifferBeyondCase(transaction.snapshot(), dataset.name);
  return transaction.PutDataset(std::move(dataset));
}

void DeleteDataset(Transaction& transaction, const DatasetName& name, bool with_contents) {
  const Snapshot snapshot = transaction.snapshot();
  const DatasetPtr dataset = snapshot.GetDataset(name);
  if (!with_contents &&
      !(snapshot.ListTables(name).empty() && snapshot.ListDocuments(DocumentPrefix(name)).empty())) {
    throw Error(Reason::kResourceInUse, fmt::format("Dataset {} is still in use", name.ToString()));
  }
  transaction.DropDataset(dataset->name);
}

TablePtr CreateTable(Transaction& transaction, Table table) {
  const Snapshot snapshot = transaction.snapshot();
  const DatasetPtr dataset = snapshot.GetDataset(table.name.parent());
  ValidateName(table.name);
  if (snapshot.FindTable(table.name)) throw TableExists(table.name);
  ValidateTableSchema(table.schema);
  table.name.dataset = dataset->name.dataset;
  table.location = dataset->location;
  table.properties = WithDatasetDefaults(table, *dataset);
  if (const Json* given = FindObject(table.properties.json(), "materializedView")) {
    Json view = {{"enableRefresh", true}, {"refreshIntervalMs", "1800000"}};
    view.update(*given);
    view["lastRefreshTime"] = std::to_string(NowMillis());
    table.properties = table.properties.With("materializedView", std::move(view));
  }
  if (table.kind == TableKind::kTable && !table.physical) {
    for (const char* member : {"defaultCollation", "defaultRoundingMode"}) {
      const Json* inherited = FindMember(dataset->properties.json(), member);
      if (inherited != nullptr && !table.properties.json().contains(member))
        table.properties = table.properties.With(member, *inherited);
    }
    for (Field& field : table.schema) ApplyFieldDefaults(table.properties, field);
    ResetRows(transaction, table);
  }
  return UpdateTable(transaction, std::move(table));
}

TablePtr UpdateTable(Transaction& transaction, Table table) {
  if (table.result)
    throw Error(Reason::kAccessDenied, "Access Denied: the result of a query cannot be changed");
  ValidateTableSchema(table.schema);
  const TablePtr before = transaction.snapshot().FindTable(table.name);
  table.properties = WithOneFilterSetting(CheckedTableProperties(table.properties, table.schema),
                                          before ? before->properties : Properties());
  if (before && before->kind == TableKind::kTable &&
      !EqualsIgnoreCase(DescribePartitioning(*before), DescribePartitioning(table))) {
    throw Invalid(fmt::format("Cannot change the partitioning of a table from {} to {}",
                              DescribePartitioning(*before), DescribePartitioning(table)));
  }
  return transaction.PutTable(std::move(table));
}

void DeleteTable(Transaction& transaction, const TableName& name) {
  const Decorated decorated(name);
  const TablePtr found = transaction.snapshot().GetTable(decorated.partition.empty() ? name : decorated.name);
  if (decorated.partition.empty()) return transaction.DropTable(found->name);
  if (found->kind != TableKind::kTable || !found->physical) throw WrongKind(*found);
  Table table = *found;
  RemoveRows(transaction, table, RequirePartitioning(table).ConditionSql(decorated.partition));
  Compact(transaction, table);
  transaction.PutTable(std::move(table));
}

TableName NewResultName(const std::string& project) {
  return {project, std::string(ResultTables::kDataset), "anon" + RandomHex(32)};
}

void ApplyFieldDefaults(const Properties& table_properties, Field& field) {
  const Json& json = table_properties.json();
  if (field.kind == TypeKind::kString && field.collation.empty())
    field.collation = FindString(json, "defaultCollation").value_or("");
  if ((field.kind == TypeKind::kNumeric || field.kind == TypeKind::kBigNumeric) &&
      field.rounding_mode.empty()) {
    field.rounding_mode = FindString(json, "defaultRoundingMode").value_or("");
  }
  for (Field& part : field.fields) ApplyFieldDefaults(table_properties, part);
}

}  // namespace nq::catalog
