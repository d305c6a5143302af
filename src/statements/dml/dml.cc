#include "statements/dml/dml.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "engine/batch.h"
#include "engine/scan.h"
#include "engine/sql_text.h"
#include "engine/stored_rows.h"
#include "engine/vector.h"
#include "model/job_statistics.h"
#include "model/layout.h"
#include "model/names.h"
#include "model/table_metadata.h"
#include "sql/analyzer/analyzer.h"
#include "sql/functions/expressions.h"
#include "sql/lowering/literal_rows.h"
#include "sql/lowering/lowering.h"
#include "sql/tree/analyzed.h"
#include "storage/logical_size.h"
#include "storage/partitions.h"
#include "storage/rows.h"
#include "storage/statistics.h"
#include "storage/table.h"
#include "types/schema.h"
#include "types/type.h"
#include "types/value.h"
#include "warehouse/access/capture_rules.h"
#include "warehouse/access/row_filter.h"
#include "warehouse/boxed_rows.h"
#include "warehouse/operation.h"
#include "warehouse/sources/stored_tables.h"
#include "warehouse/write/quotas.h"
#include "warehouse/write/streaming_rules.h"
#include "warehouse/write/table_writer.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

// The first column of AnalyzeChange's rows.
enum Action : int64_t { kInsert = 1, kUpdate = 2, kDelete = 3 };

// Locks the table.
TablePtr Target(Invocation& run, const ast::Path& path, std::string statement_type) {
  const TableName name = run.paths().TableNameOf(path.parts);
  run.operation.LockRows(name);
  TablePtr table = run.operation.GetTable(name);
  if (table->kind != TableKind::kTable || table->result) {
    throw QueryError(fmt::format("DML over table {} is not supported, as it is a {}.", name.ToString(),
                                 table->result ? "query's result" : TableKindName(table->kind)));
  }
  if (!table->physical) throw QueryError(fmt::format("Table {} does not have a schema.", name.ToString()));
  warehouse::CountTableChange(run.operation, name, warehouse::TableChange::kDml);
  run.compiler.meter().Add(table->name.ToString(), {table->name, {{table}}});
  run.outcome.statistics = {.statement_type = std::move(statement_type), .schema = table->schema};
  run.outcome.target = table->name;
  return table;
}

// The ingestion time that a statement gives must be the start of a partition.
std::string CheckedIngestionTime(const Table& table, size_t column) {
  return fmt::format("CASE WHEN {0} IS DISTINCT FROM date_trunc('{1}', {0}) THEN {2} ELSE {0} END",
                     "given." + engine::ColumnName(column), UnitName(storage::RequirePartitions(table).unit),
                     sql::Raise("'Invalid value for _PARTITIONTIME: it must be the start of a partition'",
                                TypeKind::kTimestamp));
}

// Queues `change`, which gets a copy of the table to write to.
void ThenChange(Invocation& run, const TablePtr& before, std::function<DmlCounts(Table& table)> change) {
  run.operation.Then([&run, before, change = std::move(change)] {
    Table table = *before;
    QueryStatistics& statistics = run.outcome.statistics;
    statistics.dml = change(table);
    statistics.schema.reset();  // which only a dry run reports
    if (statistics.dml->total() > 0) run.operation.transaction().PutTable(std::move(table));
  });
}

// Rows of literals reach the engine as batches, and their size is known without asking it.
int64_t InsertLiterals(warehouse::Operation& operation, Table& table, const Schema& columns,
                       const std::vector<std::vector<Value>>& literals, const std::string& time) {
  const Table before = table;
  warehouse::BoxedRows rows(columns, literals.size(),
                            [&](size_t row, size_t column) { return literals[row][column]; });
  const engine::ScannedSource scanned(operation.context(), rows);
  const int64_t count = warehouse::InsertRows(operation, table, "FROM " + scanned.sql(), time);
  std::vector<int64_t> bytes(table.schema.size());
  for (const std::vector<Value>& row : literals) {
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] += storage::LogicalBytes(row[i]);
  }
  operation.AfterCommit([before, after = table, bytes] { storage::NoteAppend(before, after, bytes); });
  return count;
}

void PrepareInsert(Invocation& run, const TablePtr& target, const ast::Dml& dml) {
  if (target->has_ingestion_time() && dml.columns.empty())
    throw QueryError(
        "Omitting INSERT target column list is unsupported for ingestion-time partitioned table " +
            target->name.ToString(),
        dml.target.position);
  Schema columns = target->schema;
  const bool gives_time =
      target->has_ingestion_time() && std::ranges::any_of(dml.columns, [](const ast::Name& name) {
        return EqualsIgnoreCase(name.text, "_PARTITIONTIME");
      });
  if (gives_time) columns.push_back(Field::Of("_PARTITIONTIME", TypeKind::kTimestamp));
  const sql::Query query = sql::AnalyzeInsert(dml, columns, run.environment());
  if (run.request.cursor != nullptr && run.request.cursor->table == target->name)
    throw QueryError("A continuous query cannot write to the table that it reads", dml.target.position);
  run.compiler.meter().Count(query);
  ThenChange(
      run, target, [&operation = run.operation, query, columns, gives_time](Table& table) -> DmlCounts {
        const std::string time = gives_time ? CheckedIngestionTime(table, table.schema.size()) : "";
        const auto literals = sql::LiteralRows(query);
        return {.inserted = literals ? InsertLiterals(operation, table, columns, *literals, time)
                                     : warehouse::InsertRows(operation, table, sql::LowerQuery(query), time)};
      });
}

// The target rows that the changes remove or replace.
struct Touched {
  DmlCounts counts;
  std::vector<int64_t> ids;  // sorted, each once
};

Touched FindTouched(const engine::StoredRows& changes, bool may_update) {
  Touched touched;
  const auto rows = changes.Read();
  while (const std::optional<engine::Batch> batch = rows->Next()) {
    const engine::VectorReader actions = batch->reader(0);
    const engine::VectorReader ids = batch->reader(batch->columns() - 1);
    for (size_t row = 0; row < batch->rows(); ++row) {
      const auto action = actions.Get<int64_t>(row);
      if (action == kInsert) {
        ++touched.counts.inserted;
      } else {
        touched.ids.push_back(ids.Get<int64_t>(row));
        if (action == kUpdate) ++touched.counts.updated;
      }
    }
  }
  std::sort(touched.ids.begin(), touched.ids.end());
  const auto repeats = std::unique(touched.ids.begin(), touched.ids.end());
  if (repeats != touched.ids.end() && may_update) {
    throw QueryError("UPDATE/MERGE must match at most one source row for each target row");
  }
  touched.ids.erase(repeats, touched.ids.end());
  touched.counts.deleted = static_cast<int64_t>(touched.ids.size()) - touched.counts.updated;
  return touched;
}

bool MayUpdateMatches(const ast::Dml& dml) {
  return dml.kind == ast::Dml::kUpdate ||
         std::any_of(dml.clauses.begin(), dml.clauses.end(), [](const ast::MergeClause& clause) {
           return clause.when == ast::MergeClause::kMatched && clause.action == ast::MergeClause::kUpdate;
         });
}

// Computes every change first, so that none sees another; then the old rows die and the new ones are added.
DmlCounts Change(warehouse::Operation& operation, Table& table, const sql::Query& query, bool may_update) {
  Schema schema;
  for (const StructField& column : query.columns) schema.push_back(Field::Of("", column.type));
  const auto changes = operation.runner().Store(sql::LowerQuery(query), schema);
  const Touched touched = FindTouched(*changes, may_update);
  const std::string scan = operation.runner().Scannable(schema, [changes] { return changes->Read(); });
  if (const std::vector<int64_t>& ids = touched.ids; !ids.empty()) {
    std::string condition = fmt::format("rowid BETWEEN {} AND {}", ids.front(), ids.back());
    if (ids.back() - ids.front() >= static_cast<int64_t>(ids.size())) {
      condition += fmt::format(" AND rowid IN (SELECT {} FROM {} s)",
                               "s." + engine::ColumnName(schema.size() - 1), scan);
    }
    warehouse::CheckNotStreaming(operation, table, condition);
    const std::string is_updated =
        touched.counts.updated == 0 ? "false"
        : touched.counts.deleted == 0
            ? "true"
            : fmt::format("rowid IN (SELECT s.{} FROM {} s WHERE s.c0 = {})",
                          engine::ColumnName(schema.size() - 1), scan, int64_t{kUpdate});
    storage::RemoveRows(operation.transaction(), table, condition, is_updated);
  }
  const auto add = [&](int64_t count, Action action) {
    if (count == 0) return;
    std::vector<std::string> columns;
    for (size_t i = 0; i + 1 < schema.size(); ++i) columns.push_back(fmt::format("s.c{} AS c{}", i + 1, i));
    const std::string time =
        table.has_ingestion_time()
            ? fmt::format("coalesce({}, {})", CheckedIngestionTime(table, table.schema.size()),
                          warehouse::IngestionTimeSql(table))
            : "";
    warehouse::InsertRows(
        operation, table,
        fmt::format("SELECT {} FROM {} s WHERE s.c0 = {}", Join(columns, ", "), scan, int64_t{action}), time,
        engine::RowOrder::kByEngine, action == kUpdate ? storage::kUpdated : storage::kPlain);
  };
  add(touched.counts.updated, kUpdate);
  add(touched.counts.inserted, kInsert);
  storage::Compact(operation.transaction(), table);
  return touched.counts;
}

}  // namespace

void PrepareDml(Invocation& run, const ast::Dml& dml) {
  constexpr std::array<const char*, 4> kStatementTypes = {"INSERT", "UPDATE", "DELETE", "MERGE"};
  if (dml.kind != ast::Dml::kInsert)
    warehouse::JoinMutations(run.operation, run.paths().TableNameOf(dml.target.parts));
  const TablePtr target = Target(run, dml.target, kStatementTypes.at(dml.kind));
  if (dml.kind == ast::Dml::kInsert) return PrepareInsert(run, target, dml);
  warehouse::RequireFullAccess(run.operation.context().caller, *target);
  warehouse::RefuseUnderCapture(*target, "UPDATE, DELETE and MERGE");
  const sql::Query query = sql::AnalyzeChange(
      dml, warehouse::StoredSource(run.operation, {target}, /*with_row_id=*/true), run.environment());
  run.compiler.meter().Count(query);
  ThenChange(run, target, [&run, query, may_update = MayUpdateMatches(dml)](Table& table) {
    return Change(run.operation, table, query, may_update);
  });
}

void PrepareTruncate(Invocation& run, const ast::Truncate& truncate) {
  const TablePtr target = Target(run, truncate.table, "TRUNCATE_TABLE");
  RefuseIfIceberg(*target, "TRUNCATE TABLE");
  warehouse::RequireFullAccess(run.operation.context().caller, *target);
  ThenChange(run, target, [&operation = run.operation](Table& table) -> DmlCounts {
    if (table.num_rows == 0) return {};
    warehouse::CheckNotStreaming(operation, table, "true");
    catalog::Transaction& transaction = operation.transaction();
    // Rows that are marked dead stay within reach of time travel, and of a ROLLBACK.
    const int64_t deleted = storage::RemoveRows(transaction, table, "true");
    table.capture.sequences = nullptr;  // so that a source can be replayed from its start
    storage::Compact(transaction, table);
    return {.deleted = deleted};
  });
}

}  // namespace nq::statements
