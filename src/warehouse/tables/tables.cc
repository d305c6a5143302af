#include "warehouse/tables/tables.h"

#include <fmt/format.h>

#include <optional>
#include <vector>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/contents.h"
#include "model/dataset.h"
#include "model/layout.h"
#include "model/locations.h"
#include "model/notes.h"
#include "model/table_metadata.h"
#include "platform/clock.h"
#include "sql/functions/column_rules.h"
#include "storage/partitions.h"
#include "storage/rows.h"
#include "warehouse/access/row_filter.h"
#include "warehouse/schema_change.h"
#include "warehouse/stored_models.h"
#include "warehouse/tables/iceberg_tables.h"
#include "warehouse/tables/limitations.h"

namespace nq::warehouse {
namespace {

void TakeLifetime(const DatasetOptions& dataset, TableOptions& table) {
  if (std::optional<Partitioning>& by = table.layout.partitioning;
      by && by->by_time() && dataset.partition_lifetime_ms && !table.iceberg) {
    if (!by->expiration_ms) by->expiration_ms = dataset.partition_lifetime_ms;
  } else if (dataset.table_lifetime_ms && !table.expires_ms) {
    table.expires_ms = NowMillis() + std::min(*dataset.table_lifetime_ms, INT64_MAX / 2);
  }
}

void TakeKey(const DatasetOptions& dataset, TableOptions& table) {
  const Json* key = FindObject(dataset.echo.json(), "defaultEncryptionConfiguration");
  if (key != nullptr && FindMember(table.echo.json(), "encryptionConfiguration") == nullptr)
    table.echo = table.echo.With("encryptionConfiguration", *key);
}

void TakeColumnDefaults(const ColumnDefaults& dataset, Table& table) {
  ColumnDefaults& own = table.options.column_defaults;
  if (!own.collation) own.collation = dataset.collation;
  if (!own.rounding_mode) own.rounding_mode = dataset.rounding_mode;
  for (Field& field : table.schema) own.ApplyTo(field);
}

}  // namespace

Table TableToChange(Operation& operation, const TableName& name) {
  const TablePtr table = operation.Lock({name}).snapshot().GetTable(name);
  if (table->result) operation.GetTableAnywhere(name);
  if (IsTemporary(name.parent())) operation.UseDataset(name.parent());
  return *table;
}

TablePtr CreateTable(Operation& operation, Table table) {
  catalog::Transaction& transaction = operation.Lock({table.name});
  const catalog::Snapshot snapshot = transaction.snapshot();
  const DatasetPtr dataset = snapshot.GetDataset(table.name.parent());
  if (IsTemporary(dataset->name))
    RequireOwner(operation.context().caller, dataset->owner, "Dataset " + dataset->name.ToString());
  ValidateName(table.name);
  if (snapshot.FindTable(table.name)) throw TableExists(table.name);
  if (!OmniCloudOf(dataset->location).empty() &&
      (table.kind == TableKind::kTable || table.kind == TableKind::kSnapshot))
    throw Invalid(fmt::format("The location {} has no standard tables, only external tables and views.",
                              dataset->location));
  ValidateTableSchema(table.schema);
  table.name.dataset = dataset->name.dataset;
  const std::string& location = operation.context().location;
  table.location = catalog::HoldsResults(dataset->name) && !location.empty() ? location : dataset->location;
  TakeLifetime(dataset->options, table.options);
  if (table.options.iceberg) SettleIcebergStorage(operation, table);
  if (table.options.materialized_view) table.options.materialized_view->refreshed_ms = NowMillis();
  if (table.kind == TableKind::kTable && !table.physical) {
    TakeColumnDefaults(dataset->options.column_defaults, table);
    TakeKey(dataset->options, table.options);
    storage::ResetRows(transaction, table);
  }
  return UpdateTable(operation, std::move(table));
}

TablePtr UpdateTable(Operation& operation, Table table) {
  if (table.result)
    throw Error(Reason::kAccessDenied, "Access Denied: the result of a query cannot be changed");
  catalog::Transaction& transaction = operation.Lock({table.name});
  Validate(table);
  const TablePtr before = transaction.snapshot().FindTable(table.name);
  if (!before && FindModel(transaction.snapshot(), table.name)) throw ModelExists(table.name);
  CheckLimitations(table, before.get());
  CheckIcebergTable(table, before.get());
  if (before) {
    const Layout& layout = before->options.layout;
    if (before->options.kind() != table.options.kind())
      throw Invalid("The type of a table cannot be changed.");
    if (!layout.PartitionsLike(table.options.layout)) {
      throw Invalid(fmt::format("Cannot change the partitioning of a table from {} to {}",
                                layout.DescribePartitioning(), table.options.layout.DescribePartitioning()));
    }
  }
  return transaction.PutTable(std::move(table));
}

void DeleteTable(Operation& operation, const TableName& name) {
  const Decorated decorated(name);
  Table table = TableToChange(operation, decorated.partition.empty() ? name : decorated.name);
  catalog::Transaction& transaction = operation.transaction();
  if (decorated.partition.empty()) return transaction.DropTable(table.name);
  if (table.kind != TableKind::kTable || !table.physical) throw WrongKind(table);
  RequireFullAccess(operation.context().caller, table);
  storage::RemoveRows(transaction, table,
                      storage::RequirePartitions(table).ConditionSql(decorated.partition));
  storage::Compact(transaction, table);
  transaction.PutTable(std::move(table));
}

void ChangeSchema(Operation& operation, Table& table, Schema schema) {
  ValidateTableSchema(schema);
  const Table before = table;
  table.schema = std::move(schema);
  if (table.kind != TableKind::kTable || TypesOf(before.schema) == TypesOf(table.schema)) return;
  std::vector<std::string> columns =
      ReshapeColumns(before.schema, table.schema, before.physical ? before.physical->name() : "", nullptr);
  for (size_t i = 0; i < columns.size(); ++i)
    columns[i] = sql::EnforceColumn(table.schema[i], "(" + columns[i] + ")");
  storage::RewriteRows(operation.transaction(), table, before, Join(columns, ", "));
}

void ExtendSchema(Operation& operation, Table& table, const Schema& schema) {
  const SchemaRules rules{
      .error_prefix = MismatchPrefix(table.name), .add_fields = true, .relax_fields = true, .replaces = true};
  for (const Field& field : schema) {
    if (!table.schema.empty() && !field.default_expression.empty() && !FindField(table.schema, field.name))
      throw Invalid(std::string(kNewFieldWithDefault));
  }
  ChangeSchema(operation, table, MergeSchemas(table.schema, schema, rules));
}

std::string MismatchPrefix(const TableName& name) {
  return fmt::format("Provided Schema does not match Table {}. ", name.ToString());
}

}  // namespace nq::warehouse
