#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "catalog/operations.h"
#include "catalog/partitioning.h"
#include "catalog/rows.h"
#include "jobs/job_types.h"
#include "statements/clones.h"
#include "statements/logical_size.h"
#include "statements/row_policies.h"
#include "statements/scope.h"
#include "statements/stored_tables.h"
#include "statements/table_reader.h"
#include "types/civil.h"

namespace nq::jobs {
namespace {

constexpr const char* kLayoutKeys[] = {"timePartitioning", "rangePartitioning", "clustering"};

std::vector<catalog::TableName> SourcesFrom(const Submission& submission) {
  std::vector<catalog::TableName> sources;
  for (const Json& source : ArrayOrEmpty(submission.options, "sourceTables"))
    sources.push_back(catalog::TableNameFrom(source, submission.context.project));
  if (sources.empty())
    sources.push_back(
        catalog::TableNameFrom(RequireObject(submission.options, "sourceTable"), submission.context.project));
  if (sources.size() > limits::kCopySources)
    throw Invalid(fmt::format("Too many source tables: a copy job takes at most {}.", limits::kCopySources));
  return sources;
}

void CheckAlike(const catalog::Table& first, const catalog::Table& other) {
  if (TypesOf(first.schema) != TypesOf(other.schema) ||
      !std::equal(first.schema.begin(), first.schema.end(), other.schema.begin(),
                  [](const Field& a, const Field& b) { return EqualsIgnoreCase(a.name, b.name); })) {
    throw Invalid(
        fmt::format("Incompatible table schemas: the tables {} and {} of a copy must have the same schema.",
                    first.name.ToString(), other.name.ToString()));
  }
  for (const char* key : kLayoutKeys) {
    if (ObjectOrEmpty(first.properties.json(), key) == ObjectOrEmpty(other.properties.json(), key)) continue;
    throw Invalid(fmt::format("The tables {} and {} of a copy must have the same {}.", first.name.ToString(),
                              other.name.ToString(), key));
  }
}

Json Statistics(int64_t rows, int64_t bytes) {
  return {{"copiedRows", std::to_string(rows)}, {"copiedLogicalBytes", std::to_string(bytes)}};
}

// Writes no rows, and returns the destination as it is then.
catalog::Table Prepare(statements::Scope& scope, catalog::Transaction& transaction,
                       const statements::Destination& destination, const statements::Rows& shape) {
  const statements::Rows none{shape.schema, fmt::format("FROM ({}) LIMIT 0", shape.sql)};
  return *WriteRows(scope, transaction, destination, none, statements::Writer::kLoad).table;
}

// Whether the destination is new or replaced, and so takes the schema of the rows.
bool StartsAfresh(const catalog::Snapshot& snapshot, const statements::Destination& destination) {
  return catalog::Decorated(destination.name).partition.empty() &&
         (destination.write == statements::WriteDisposition::kTruncate ||
          !snapshot.FindTable(destination.name));
}

// Rows of ingestion-time tables go to the partitions that they came from.
int64_t CopyWithIngestionTime(statements::Scope& scope, catalog::Transaction& transaction,
                              const std::vector<catalog::TableName>& sources,
                              const statements::Destination& destination, const statements::Rows& shape) {
  catalog::Table table = Prepare(scope, transaction, destination, shape);
  int64_t rows = 0;
  for (const catalog::TableName& name : sources) {
    const statements::TableVersion source = FindVersion(scope, name, std::nullopt);
    CheckAlike(*source.table, table);
    rows += statements::InsertRows(transaction, table, "FROM " + source.LiveRows(), "given.ingested");
  }
  UpdateTable(transaction, std::move(table));
  return rows;
}

Json CopyRows(statements::Scope& scope, catalog::Transaction& transaction,
              const std::vector<catalog::TableName>& sources, statements::Destination destination) {
  catalog::TablePtr first;
  std::vector<std::string> scans;
  int64_t bytes = 0;
  for (const catalog::TableName& name : sources) {
    const statements::TableRows source = ScanTable(scope, name);
    statements::RequireFullAccess(scope.context().caller, *source.table);
    if (!first) first = source.table;
    CheckAlike(*first, *source.table);
    scans.push_back("(" + source.rows.sql + ")");
    if (catalog::Decorated(name).partition.empty()) {
      bytes += TableBytes(scope, *source.table);
    } else {
      for (const int64_t column : MeasureColumns(scope, first->schema, scans.back())) bytes += column;
    }
  }
  for (const char* key : kLayoutKeys) {
    if (const Json* layout = FindObject(first->properties.json(), key))
      destination.properties = destination.properties.With(key, *layout);
  }
  const statements::Rows rows{first->schema, Join(scans, " UNION ALL ")};
  if (sources.size() == 1 && catalog::Decorated(sources[0]).partition.empty() &&
      StartsAfresh(transaction.snapshot(), destination)) {
    catalog::Table table = Prepare(scope, transaction, destination, rows);
    if (HasIngestionTime(table) == HasIngestionTime(*first) && BorrowRows(transaction, table, *first))
      return Statistics(UpdateTable(transaction, std::move(table))->num_rows, bytes);
  }
  if (HasIngestionTime(*first) && catalog::Decorated(destination.name).partition.empty()) {
    return Statistics(CopyWithIngestionTime(scope, transaction, sources, destination, rows), bytes);
  }
  return Statistics(WriteRows(scope, transaction, destination, rows, statements::Writer::kLoad).rows, bytes);
}

// Copies the rows, and with them what guards and describes them. A copy that appends keeps the destination's
// keys and adds to its policies; any other replaces both.
Json Copy(statements::Scope& scope, catalog::Transaction& transaction,
          const std::vector<catalog::TableName>& sources, statements::Destination destination) {
  const catalog::Decorated target(destination.name);
  const catalog::TablePtr before = transaction.snapshot().FindTable(target.name);
  const bool replaces =
      !before || (target.partition.empty() && destination.write != statements::WriteDisposition::kAppend);
  if (before && replaces) statements::RequireFullAccess(scope.context().caller, *before);
  std::map<catalog::TableName, catalog::TablePtr> tables;
  for (const catalog::TableName& name : sources) {
    const catalog::TablePtr table = FindVersion(scope, name, std::nullopt).table;
    tables.emplace(table->name, table);
  }
  const catalog::Table definition =
      statements::DefinitionOf(*FindVersion(scope, sources[0], std::nullopt).table, target.name);
  if (!before) {
    Json properties = definition.properties.json();
    properties.update(destination.properties.json());
    destination.properties = catalog::Properties(std::move(properties));
  }

  Json statistics = CopyRows(scope, transaction, sources, destination);
  catalog::Table table = *transaction.snapshot().GetTable(target.name);
  if (replaces) {
    table.properties = table.properties.With("tableConstraints",
                                             definition.properties.json().value("tableConstraints", Json()));
    table.internal = statements::WithPoliciesOf({}, table.internal);
  }
  for (const auto& [name, source] : tables) {
    if (replaces || name != table.name) statements::AddPoliciesOf(*source, table);
  }
  UpdateTable(transaction, std::move(table));
  return statistics;
}

Json Clone(statements::Scope& scope, catalog::Transaction& transaction, const catalog::TableName& source,
           const statements::Destination& destination, const std::string& operation) {
  if (const catalog::TablePtr existing = transaction.snapshot().FindTable(destination.name)) {
    const bool replaces =
        destination.write == statements::WriteDisposition::kTruncate && operation != "SNAPSHOT";
    if (!replaces) throw catalog::TableExists(destination.name);
    statements::RequireFullAccess(scope.context().caller, *existing);
    DeleteTable(transaction, destination.name);
  } else if (!destination.create_if_needed) {
    throw catalog::TableNotFound(destination.name);
  }
  using statements::CopyKind;
  const CopyKind kind = operation == "SNAPSHOT" ? CopyKind::kSnapshot
                                                : (operation == "CLONE" ? CopyKind::kClone : CopyKind::kCopy);
  catalog::Table table = CopyOf(scope, transaction, source, std::nullopt, destination.name, kind);
  for (const auto& member : destination.properties.json().items())
    table.properties = table.properties.With(member.key(), member.value());
  const int64_t bytes = TableBytes(scope, *FindVersion(scope, source, std::nullopt).table);
  return Statistics(CreateTable(transaction, std::move(table))->num_rows, bytes);
}

std::string OperationFrom(const Submission& submission, size_t sources) {
  std::string operation = AsciiUpper(FindString(submission.options, "operationType").value_or("COPY"));
  if (operation == "COPY" || operation == "OPERATION_TYPE_UNSPECIFIED") return "COPY";
  if (operation != "SNAPSHOT" && operation != "RESTORE" && operation != "CLONE") {
    throw Invalid(fmt::format("Invalid value for operationType: {} is not a valid value", operation));
  }
  if (sources != 1)
    throw Invalid(fmt::format("A copy job with the operationType {} takes one source table.", operation));
  return operation;
}

}  // namespace

Plan PlanCopy(const Submission& submission) {
  std::vector<catalog::TableName> sources = SourcesFrom(submission);
  std::string operation = OperationFrom(submission, sources.size());
  statements::Destination destination = DestinationFrom(submission, statements::WriteDisposition::kEmpty);
  if (destination.write == statements::WriteDisposition::kTruncateData)
    throw Invalid("WRITE_TRUNCATE_DATA is not supported for copy jobs.");
  if (const auto text = FindString(submission.options, "destinationExpirationTime")) {
    const auto micros = ParseTimestamp(*text);
    if (!micros) throw Invalid(fmt::format("Invalid value for destinationExpirationTime: {}", *text));
    destination.properties = destination.properties.With("expirationTime", std::to_string(*micros / 1000));
  }
  return {LocationOf(submission, destination.name.parent()),
          [&services = submission.services, sources = std::move(sources), destination,
           operation = std::move(operation)](const Context& context, statements::JobLog& /*jobs*/,
                                             Report& report) {
            statements::Scope scope(services, context);
            catalog::Transaction transaction(services.catalog, context, {LockOf(destination)});
            scope.UseDataset(destination.name.parent());
            const Json statistics = operation == "COPY"
                                        ? Copy(scope, transaction, sources, destination)
                                        : Clone(scope, transaction, sources[0], destination, operation);
            transaction.Commit();
            report.statistics = report.statistics.With("copy", statistics);
          }};
}

}  // namespace nq::jobs
