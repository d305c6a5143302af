#include "warehouse/write/table_writer.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/notices.h"
#include "base/text.h"
#include "catalog/contents.h"
#include "engine/scan.h"
#include "engine/sql_text.h"
#include "model/layout.h"
#include "model/names.h"
#include "model/table_metadata.h"
#include "platform/clock.h"
#include "sql/functions/column_rules.h"
#include "sql/functions/expressions.h"
#include "storage/partitions.h"
#include "storage/rows.h"
#include "types/schema.h"
#include "types/type.h"
#include "warehouse/access/row_filter.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/schema_change.h"
#include "warehouse/tables/tables.h"

namespace nq::warehouse {
namespace {

// The destination need not say how an existing table is laid out, but what it says must be so.
void CheckSameLayout(const Layout& own, const Layout& wanted, const Schema& schema) {
  Validate(wanted, schema);
  if (wanted.partitioning && wanted.clustering.empty() && !own.clustering.empty())
    NotifyOfLikelyRefusal("a job that gives the partitioning of a clustered table without its clustering");
  if ((!wanted.partitioning || own.PartitionsLike(wanted)) &&
      (wanted.clustering.empty() || own.ClustersLike(wanted)))
    return;
  throw LayoutsDiffer(own, wanted);
}

// The existing table as it must be before the rows go in.
Table Prepared(Operation& operation, Table table, const Destination& destination, const Schema& incoming,
               Writer writer) {
  if (table.kind != TableKind::kTable || table.result) throw WrongKind(table);
  const std::string partition = Decorated(destination.name).partition;
  const bool truncates = destination.write == WriteDisposition::kTruncate ||
                         destination.write == WriteDisposition::kTruncateData;
  if (writer == Writer::kQuery) RefuseIfIceberg(table, "being the destination of a query");
  if (truncates) RefuseIfIceberg(table, "loads that replace rows");
  if (destination.write != WriteDisposition::kAppend && table.num_rows > 0) {
    const int64_t removed =
        partition.empty() ? table.num_rows
                          : storage::RemoveRows(operation.transaction(), table,
                                                storage::RequirePartitions(table).ConditionSql(partition));
    if (!truncates && removed > 0) throw TableExists(destination.name);
    if (truncates) RequireFullAccess(operation.context().caller, table);
  }
  const bool replaces = destination.write == WriteDisposition::kTruncate && partition.empty();
  const SchemaRules rules{
      .error_prefix = writer == Writer::kQuery ? "Invalid schema update. " : MismatchPrefix(table.name),
      .add_fields = destination.allow_field_addition,
      .relax_fields = destination.allow_field_relaxation,
      .nullable_fills_required = writer == Writer::kQuery};
  Schema schema = replaces ? incoming : MergeSchemas(table.schema, incoming, rules);
  if (table.options.iceberg && SchemaToJson(schema) != SchemaToJson(table.schema))
    RefuseIfIceberg(table, "loads that update the schema");
  CheckSameLayout(table.options.layout, destination.options.layout, schema);
  if (replaces) {
    table.options.constraints = {};
    table.row_policies.clear();
  }
  if (truncates && partition.empty()) {
    table.schema.clear();
    table.num_rows = 0;
  }
  ChangeSchema(operation, table, std::move(schema));
  storage::Compact(operation.transaction(), table);
  return table;
}

Table Created(Operation& operation, const Destination& destination, const Schema& schema) {
  const Decorated decorated(destination.name);
  Table table{{.name = decorated.name, .schema = schema, .options = destination.options}};
  if (!decorated.partition.empty() && !table.options.layout.partitioning)
    table.options.layout.partitioning.emplace();
  return *CreateTable(operation, std::move(table));
}

// Of the rows that have just been added.
void CheckPartitionCount(Operation& operation, const Table& table, int64_t rows) {
  // Google's limit: partitions that one statement or job writes
  constexpr int64_t kPartitionsPerJob = 4'000;
  const auto partitioning = rows > kPartitionsPerJob ? storage::Partitions::Of(table) : std::nullopt;
  if (!partitioning) return;
  const std::string query = fmt::format(
      "SELECT count(DISTINCT {0}) FROM {1} WHERE born BETWEEN {2} - {3} AND {2}", partitioning->NumberSql(),
      table.physical->sql(), table.staged != 0 ? table.staged : table.version, int64_t{storage::kUpdated});
  const int64_t count = operation.transaction().engine().Fetch(query, {TypeKind::kInt64}).at(0).at(0).int64();
  if (count <= kPartitionsPerJob) return;
  throw QueryError(
      fmt::format("Too many partitions produced by query, allowed {}, query produces at least {} partitions",
                  kPartitionsPerJob, count));
}

int64_t InsertIntoPartition(Operation& operation, Table& table, const std::string& select,
                            const std::string& id, engine::RowOrder order) {
  const storage::Partitions partitioning = storage::RequirePartitions(table);
  const std::string condition = partitioning.ConditionSql(id);
  if (!partitioning.column)
    return InsertRows(operation, table, select, fmt::format("make_timestamp({})", partitioning.StartOf(id)),
                      order);
  const std::string stray =
      engine::StringSql("Some rows belong to different partitions rather than destination partition " + id);
  return InsertRows(operation, table,
                    fmt::format("FROM ({}) WHERE CASE WHEN {} THEN true ELSE {} END", select, condition,
                                sql::Raise(stray, TypeKind::kBool)),
                    "", order);
}

Written Write(Operation& operation, const Destination& destination, const Rows& rows, Writer writer) {
  const Decorated decorated(destination.name);
  if (!decorated.time.empty())
    throw Invalid("Cannot write to a past version of a table: " + destination.name.ToString());
  const catalog::Snapshot snapshot = operation.Lock({destination.name}).snapshot();
  Table table =
      destination.create_if_needed && !snapshot.FindTable(decorated.name)
          ? Created(operation, destination, rows.schema)
          : Prepared(operation, TableToChange(operation, decorated.name), destination, rows.schema, writer);
  Compiler defaults(operation);
  std::vector<std::string> columns =
      ReshapeColumns(rows.schema, table.schema, "incoming", &defaults.environment());
  for (size_t i = 0; i < columns.size(); ++i) columns[i] += " AS " + engine::ColumnName(i);
  const std::string select = fmt::format("SELECT {} FROM ({}) incoming", Join(columns, ", "), rows.sql);
  const int64_t count = decorated.partition.empty()
                            ? InsertRows(operation, table, select, "", rows.order)
                            : InsertIntoPartition(operation, table, select, decorated.partition, rows.order);
  return {UpdateTable(operation, std::move(table)), count};
}

}  // namespace

std::string IngestionTimeSql(const Table& table) {
  return fmt::format("make_timestamp({})", storage::RequirePartitions(table).StartOf(NowMicros()));
}

int64_t InsertRows(Operation& operation, Table& table, const std::string& select,
                   const std::string& ingestion_time, engine::RowOrder order, storage::Cause cause) {
  std::vector<std::string> columns;
  for (const Field& field : table.schema)
    columns.push_back(sql::EnforceColumn(field, "given." + engine::ColumnName(columns.size())));
  if (table.has_ingestion_time())
    columns.push_back(ingestion_time.empty() ? IngestionTimeSql(table) : ingestion_time);
  const int64_t count = storage::AppendRows(operation.transaction(), table, Join(columns, ", "),
                                            fmt::format("({}) given", select), order, cause);
  CheckPartitionCount(operation, table, count);
  storage::RemoveExpiredRows(operation.transaction(), table);
  return count;
}

Written WriteRows(Operation& operation, const Destination& destination, const Rows& rows, Writer writer) {
  if (rows.schema.empty()) throw Invalid("No schema specified on job or table.");
  try {
    return Write(operation, destination, rows, writer);
  } catch (Error& error) {
    // Rules for values are enforced in SQL, but a load is no query.
    if (writer == Writer::kLoad && error.reason == Reason::kInvalidQuery) {
      error.reason = Reason::kInvalid;
      error.location.clear();
    }
    throw;
  }
}

Written WriteRows(Operation& operation, const Destination& destination, engine::BatchSource& source) {
  return WriteRows(operation, destination, std::vector{&source});
}

Written WriteRows(Operation& operation, const Destination& destination,
                  const std::vector<engine::BatchSource*>& parts) {
  const engine::ScannedSource scanned(operation.context(), parts);
  const auto order = parts.size() > 1 ? engine::RowOrder::kBySource : engine::RowOrder::kByEngine;
  return WriteRows(operation, destination, {parts.front()->schema(), "FROM " + scanned.sql(), order},
                   Writer::kLoad);
}

void CheckTakesOrderedRows(const Layout& layout) {
  if (layout.partitioning && layout.partitioning->field)
    throw QueryError(fmt::format("Result of ORDER BY queries cannot be partitioned by field '{}'.",
                                 *layout.partitioning->field));
  if (!layout.clustering.empty()) throw QueryError("Result of ORDER BY queries cannot be clustered.");
}

Error LayoutsDiffer(const Layout& own, const Layout& given) {
  return Invalid(
      fmt::format("Incompatible table partitioning specification. Expects partitioning specification {}, but "
                  "input partitioning specification is {}",
                  own.Describe(), given.Describe()));
}

}  // namespace nq::warehouse
