#include "statements/table_writer.h"

#include <fmt/format.h>

#include <utility>

#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/operations.h"
#include "catalog/partitioning.h"
#include "catalog/properties.h"
#include "catalog/rows.h"
#include "engine/sql_text.h"
#include "sql/functions/column_rules.h"
#include "sql/functions/expressions.h"
#include "statements/row_policies.h"
#include "statements/schema_change.h"
#include "statements/scope.h"

namespace nq::statements {
namespace {

std::string MismatchPrefix(const catalog::TableName& name) {
  return fmt::format("Provided Schema does not match Table {}. ", name.ToString());
}

// Moves the rows to a new physical table if the schema has other columns or fields.
void ChangeSchema(catalog::Transaction& transaction, catalog::Table& table, Schema schema) {
  ValidateTableSchema(schema);
  const catalog::Table before = table;
  table.schema = std::move(schema);
  if (table.kind != catalog::TableKind::kTable || TypesOf(before.schema) == TypesOf(table.schema)) return;
  std::vector<std::string> columns =
      ReshapeColumns(before.schema, table.schema, before.physical ? before.physical->sql() : "", nullptr);
  for (size_t i = 0; i < columns.size(); ++i)
    columns[i] = sql::EnforceColumn(table.schema[i], "(" + columns[i] + ")");
  catalog::MoveRows(transaction, table, before, Join(columns, ", "));
}

void CheckSameLayout(const catalog::Table& table, const Destination& destination, const Schema& schema) {
  const catalog::Properties wanted = catalog::CheckedTableProperties(destination.properties, schema);
  for (const char* key : {"timePartitioning", "rangePartitioning", "clustering"}) {
    const auto layout = [key](const catalog::Properties& properties) {
      nlohmann::json unordered = ObjectOrEmpty(properties.json(), key);
      unordered.erase("expirationMs");
      unordered.erase("requirePartitionFilter");
      return AsciiLower(unordered.dump());
    };
    if (FindObject(wanted.json(), key) != nullptr && layout(wanted) != layout(table.properties)) {
      throw Invalid(
          fmt::format("Incompatible table partitioning specification. Expects {} {}, but input has {}", key,
                      Dump(ObjectOrEmpty(table.properties.json(), key)), Dump(wanted.json().at(key))));
    }
  }
}

// The existing table as it must be before the rows go in.
catalog::Table Prepared(catalog::Transaction& transaction, catalog::Table table,
                        const Destination& destination, const Schema& incoming, Writer writer) {
  if (table.kind != catalog::TableKind::kTable || table.result) throw catalog::WrongKind(table);
  const std::string partition = catalog::Decorated(destination.name).partition;
  const bool truncates = destination.write == WriteDisposition::kTruncate ||
                         destination.write == WriteDisposition::kTruncateData;
  if (destination.write != WriteDisposition::kAppend && table.num_rows > 0) {
    const int64_t removed =
        partition.empty() ? table.num_rows
                          : catalog::RemoveRows(transaction, table,
                                                catalog::RequirePartitioning(table).ConditionSql(partition));
    if (!truncates && removed > 0) throw catalog::TableExists(destination.name);
    if (truncates) RequireFullAccess(transaction.context().caller, table);
  }
  const bool replaces = destination.write == WriteDisposition::kTruncate && partition.empty();
  const SchemaRules rules{
      .error_prefix = writer == Writer::kQuery ? "Invalid schema update. " : MismatchPrefix(table.name),
      .add_fields = destination.allow_field_addition,
      .relax_fields = destination.allow_field_relaxation,
      .nullable_fills_required = writer == Writer::kQuery};
  Schema schema = replaces ? incoming : MergeSchemas(table.schema, incoming, rules);
  CheckSameLayout(table, destination, schema);
  if (replaces) {
    table.properties = table.properties.With("tableConstraints", nullptr);
    table.internal = WithPoliciesOf({}, table.internal);
  }
  if (truncates && partition.empty()) {
    table.schema.clear();
    table.num_rows = 0;
  }
  ChangeSchema(transaction, table, std::move(schema));
  catalog::Compact(transaction, table);
  return table;
}

catalog::Table Created(catalog::Transaction& transaction, const Destination& destination,
                       const Schema& schema) {
  const catalog::Decorated decorated(destination.name);
  catalog::Table table{.name = decorated.name, .schema = schema, .properties = destination.properties};
  if (!decorated.partition.empty() && !catalog::Partitioning::Of(table)) {
    table.properties = table.properties.With("timePartitioning", {{"type", "DAY"}});
  }
  return *catalog::CreateTable(transaction, std::move(table));
}

// Of the rows that have just been added.
void CheckPartitionCount(catalog::Transaction& transaction, const catalog::Table& table, int64_t rows) {
  constexpr int64_t kPartitionsPerJob = 4'000;
  const auto partitioning = rows > kPartitionsPerJob ? catalog::Partitioning::Of(table) : std::nullopt;
  if (!partitioning) return;
  const std::string query =
      fmt::format("SELECT count(DISTINCT {}) FROM {} WHERE born = {}", partitioning->NumberSql(),
                  table.physical->sql(), table.staged != 0 ? table.staged : table.version);
  const int64_t count = transaction.engine().Fetch(query, {TypeKind::kInt64}).at(0).at(0).int64();
  if (count <= kPartitionsPerJob) return;
  throw QueryError(
      fmt::format("Too many partitions produced by query, allowed {}, query produces at least {} partitions",
                  kPartitionsPerJob, count));
}

int64_t InsertIntoPartition(catalog::Transaction& transaction, catalog::Table& table,
                            const std::string& select, const std::string& id, engine::RowOrder order) {
  const catalog::Partitioning partitioning = catalog::RequirePartitioning(table);
  const std::string condition = partitioning.ConditionSql(id);
  if (!partitioning.column)
    return InsertRows(transaction, table, select, fmt::format("make_timestamp({})", partitioning.StartOf(id)),
                      order);
  const std::string stray =
      engine::StringSql("Some rows belong to different partitions rather than destination partition " + id);
  return InsertRows(transaction, table,
                    fmt::format("FROM ({}) WHERE CASE WHEN {} THEN true ELSE {} END", select, condition,
                                sql::Raise(stray, TypeKind::kBool)),
                    "", order);
}

Written Write(Scope& scope, catalog::Transaction& transaction, const Destination& destination,
              const Rows& rows, Writer writer) {
  const catalog::Decorated decorated(destination.name);
  if (!decorated.time.empty())
    throw Invalid("Cannot write to a past version of a table: " + destination.name.ToString());
  const catalog::Snapshot snapshot = transaction.snapshot();
  catalog::Table table =
      destination.create_if_needed && !snapshot.FindTable(decorated.name)
          ? Created(transaction, destination, rows.schema)
          : Prepared(transaction, *snapshot.GetTable(decorated.name), destination, rows.schema, writer);
  std::vector<std::string> columns = ReshapeColumns(rows.schema, table.schema, "incoming", &scope);
  for (size_t i = 0; i < columns.size(); ++i) columns[i] += " AS " + engine::ColumnName(i);
  const std::string select = fmt::format("SELECT {} FROM ({}) incoming", Join(columns, ", "), rows.sql);
  const int64_t count = decorated.partition.empty() ? InsertRows(transaction, table, select, "", rows.order)
                                                    : InsertIntoPartition(transaction, table, select,
                                                                          decorated.partition, rows.order);
  return {catalog::UpdateTable(transaction, std::move(table)), count};
}

}  // namespace

catalog::Lock LockOf(const Destination& destination) { return destination.name; }

std::string IngestionTimeSql(const catalog::Transaction& transaction, const catalog::Table& table) {
  return fmt::format("make_timestamp({})", catalog::RequirePartitioning(table).StartOf(transaction.stamp()));
}

int64_t InsertRows(catalog::Transaction& transaction, catalog::Table& table, const std::string& select,
                   const std::string& ingestion_time, engine::RowOrder order) {
  std::vector<std::string> columns;
  for (const Field& field : table.schema)
    columns.push_back(sql::EnforceColumn(field, "given." + engine::ColumnName(columns.size())));
  if (catalog::HasIngestionTime(table))
    columns.push_back(ingestion_time.empty() ? IngestionTimeSql(transaction, table) : ingestion_time);
  const int64_t count =
      catalog::AppendRows(transaction, table, Join(columns, ", "), fmt::format("({}) given", select), order);
  CheckPartitionCount(transaction, table, count);
  catalog::RemoveExpiredRows(transaction, table);
  return count;
}

Written WriteRows(Scope& scope, catalog::Transaction& transaction, const Destination& destination,
                  const Rows& rows, Writer writer) {
  if (rows.schema.empty()) throw Invalid("No schema specified on job or table.");
  try {
    return Write(scope, transaction, destination, rows, writer);
  } catch (Error& error) {
    // Rules for values are enforced in SQL, but a load is no query.
    if (writer == Writer::kLoad && error.reason == Reason::kInvalidQuery) {
      error.reason = Reason::kInvalid;
      error.location.clear();
    }
    throw;
  }
}

Written WriteRows(Scope& scope, catalog::Transaction& transaction, const Destination& destination,
                  engine::BatchSource& source) {
  return WriteRows(scope, transaction, destination, std::vector{&source});
}

Written WriteRows(Scope& scope, catalog::Transaction& transaction, const Destination& destination,
                  const std::vector<engine::BatchSource*>& parts) {
  const engine::ScannedSource scanned(scope.context(), parts);
  const auto order = parts.size() > 1 ? engine::RowOrder::kBySource : engine::RowOrder::kByEngine;
  return WriteRows(scope, transaction, destination, {parts.front()->schema(), "FROM " + scanned.sql(), order},
                   Writer::kLoad);
}

catalog::Table WithSchema(Scope& /*scope*/, catalog::Transaction& transaction, catalog::Table table,
                          const Schema& schema) {
  const SchemaRules rules{
      .error_prefix = MismatchPrefix(table.name), .add_fields = true, .relax_fields = true, .replaces = true};
  ChangeSchema(transaction, table, MergeSchemas(table.schema, schema, rules));
  return table;
}

}  // namespace nq::statements
