#include "statements/dml.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/partitioning.h"
#include "catalog/rows.h"
#include "engine/sql_text.h"
#include "engine/stored_rows.h"
#include "sql/functions/expressions.h"
#include "sql/lowering/literal_rows.h"
#include "sql/lowering/lowering.h"
#include "statements/boxed_rows.h"
#include "statements/logical_size.h"
#include "statements/reads.h"
#include "statements/row_policies.h"
#include "statements/session.h"
#include "statements/table_writer.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

// The first column of AnalyzeChange's rows.
enum Action : int64_t { kInsert = 1, kUpdate = 2, kDelete = 3 };

struct Counts {
  int64_t inserted = 0;
  int64_t updated = 0;
  int64_t deleted = 0;
  std::vector<int64_t> inserted_bytes;  // of each column, where that is known
};

catalog::Transaction Begin(Scope& scope, const catalog::TableName& name) {
  if (const Session* session = scope.session();
      session != nullptr && session->transaction && !scope.request().dry_run)
    session->transaction->Unshare(scope.context(), name);
  return scope.Begin({name});
}

catalog::TablePtr Target(Scope& scope, const catalog::TableName& name) {
  catalog::TablePtr table = scope.GetTable(name);
  if (table->kind != catalog::TableKind::kTable || table->result) {
    throw QueryError(fmt::format("DML over table {} is not supported, as it is a {}.", name.ToString(),
                                 table->result ? "query's result" : catalog::TableKindName(table->kind)));
  }
  if (!table->physical) throw QueryError(fmt::format("Table {} does not have a schema.", name.ToString()));
  scope.reads().Add(table->name.ToString(), {table->name, {{table}}});
  return table;
}

// The ingestion time that a statement gives must be the start of a partition.
std::string CheckedIngestionTime(const catalog::Table& table, size_t column) {
  return fmt::format("CASE WHEN {0} IS DISTINCT FROM date_trunc('{1}', {0}) THEN {2} ELSE {0} END",
                     "given." + engine::ColumnName(column), catalog::RequirePartitioning(table).unit,
                     sql::Raise("'Invalid value for _PARTITIONTIME: it must be the start of a partition'",
                                TypeKind::kTimestamp));
}

Counts Insert(Scope& scope, catalog::Transaction& transaction, catalog::Table& table, const ast::Dml& dml) {
  Schema columns = table.schema;
  const bool gives_time = catalog::HasIngestionTime(table) &&
                          std::any_of(dml.columns.begin(), dml.columns.end(), [](const ast::Name& name) {
                            return EqualsIgnoreCase(name.text, "_PARTITIONTIME");
                          });
  if (gives_time) columns.push_back(Field::Of("_PARTITIONTIME", TypeKind::kTimestamp));
  const sql::Query query = sql::AnalyzeInsert(dml, columns, scope.environment());
  scope.Account(query);
  if (scope.request().dry_run) return {};
  const std::string time = gives_time ? CheckedIngestionTime(table, table.schema.size()) : "";
  const auto literals = sql::LiteralRows(query);
  if (!literals) return {.inserted = InsertRows(transaction, table, sql::LowerQuery(query), time)};
  BoxedRows rows(columns, literals->size(),
                 [&](size_t row, size_t column) { return (*literals)[row][column]; });
  const engine::ScannedSource scanned(scope.context(), rows);
  Counts counts{.inserted = InsertRows(transaction, table, "FROM " + scanned.sql(), time)};
  counts.inserted_bytes.resize(table.schema.size());
  for (const std::vector<Value>& row : *literals) {
    for (size_t i = 0; i < table.schema.size(); ++i) counts.inserted_bytes[i] += LogicalBytes(row[i]);
  }
  return counts;
}

// The target rows that the changes remove or replace.
struct Touched {
  Counts counts;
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
Counts Change(Scope& scope, catalog::Transaction& transaction, catalog::Table& table, const ast::Dml& dml) {
  RequireFullAccess(scope.context().caller, table);
  const TableVersion version{scope.GetTable(table.name)};
  const sql::TableSource target = StoredSource(version, /*with_row_id=*/true);
  const sql::Query query = sql::AnalyzeChange(dml, target, scope.environment());
  scope.Account(query);
  if (scope.request().dry_run) return {};

  Schema schema;
  for (const StructField& column : query.columns) schema.push_back(Field::Of("", column.type));
  const auto changes = scope.Store(sql::LowerQuery(query), schema);
  const Touched touched = FindTouched(*changes, MayUpdateMatches(dml));
  const std::string scan = scope.Scannable(schema, [changes] { return changes->Read(); });
  if (const std::vector<int64_t>& ids = touched.ids; !ids.empty()) {
    std::string condition = fmt::format("rowid BETWEEN {} AND {}", ids.front(), ids.back());
    if (ids.back() - ids.front() >= static_cast<int64_t>(ids.size())) {
      condition += fmt::format(" AND rowid IN (SELECT {} FROM {} s)",
                               "s." + engine::ColumnName(schema.size() - 1), scan);
    }
    catalog::RemoveRows(transaction, table, condition);
  }
  if (touched.counts.inserted + touched.counts.updated > 0) {
    std::vector<std::string> columns;
    for (size_t i = 0; i + 1 < schema.size(); ++i) columns.push_back(fmt::format("s.c{} AS c{}", i + 1, i));
    const std::string time =
        catalog::HasIngestionTime(table)
            ? fmt::format("coalesce({}, {})", CheckedIngestionTime(table, table.schema.size()),
                          IngestionTimeSql(transaction, table))
            : "";
    InsertRows(
        transaction, table,
        fmt::format("SELECT {} FROM {} s WHERE s.c0 <> {}", Join(columns, ", "), scan, int64_t{kDelete}),
        time);
  }
  catalog::Compact(transaction, table);
  return touched.counts;
}

Outcome Finish(Scope& scope, catalog::Transaction& transaction, catalog::Table table,
               std::string statement_type, const Counts& counts) {
  Outcome outcome = scope.NewOutcome(std::move(statement_type));
  outcome.target = table.name;
  if (scope.request().dry_run) {
    outcome.schema = std::move(table.schema);
    return outcome;
  }
  if (counts.inserted + counts.updated + counts.deleted > 0) {
    const catalog::TablePtr changed = transaction.PutTable(std::move(table));
    transaction.Commit();
    if (!counts.inserted_bytes.empty())
      NoteAppend(*scope.GetTable(changed->name), *changed, counts.inserted_bytes);
  }
  Json statistics = outcome.statistics.json();
  statistics["numDmlAffectedRows"] = std::to_string(counts.inserted + counts.updated + counts.deleted);
  Json& by_kind = statistics["dmlStats"] = Json::object();
  if (counts.inserted > 0) by_kind["insertedRowCount"] = std::to_string(counts.inserted);
  if (counts.deleted > 0) by_kind["deletedRowCount"] = std::to_string(counts.deleted);
  if (counts.updated > 0) by_kind["updatedRowCount"] = std::to_string(counts.updated);
  outcome.statistics = catalog::Properties(std::move(statistics));
  return outcome;
}

}  // namespace

Outcome RunDml(Scope& scope, const ast::Dml& dml) {
  constexpr std::array<const char*, 4> kStatementTypes = {"INSERT", "UPDATE", "DELETE", "MERGE"};
  const catalog::TableName name = scope.TableNameOf(dml.target.parts);
  catalog::Transaction transaction = Begin(scope, name);
  catalog::Table table = *Target(scope, name);
  const Counts counts = dml.kind == ast::Dml::kInsert ? Insert(scope, transaction, table, dml)
                                                      : Change(scope, transaction, table, dml);
  return Finish(scope, transaction, std::move(table), kStatementTypes.at(dml.kind), counts);
}

Outcome RunTruncate(Scope& scope, const ast::Truncate& truncate) {
  const catalog::TableName name = scope.TableNameOf(truncate.table.parts);
  catalog::Transaction transaction = Begin(scope, name);
  catalog::Table table = *Target(scope, name);
  RequireFullAccess(scope.context().caller, table);
  const Counts counts{.deleted = table.num_rows};
  if (table.num_rows > 0 && !scope.request().dry_run) {
    // Rows that are marked dead stay within reach of time travel, and of a ROLLBACK.
    catalog::RemoveRows(transaction, table, "true");
    catalog::Compact(transaction, table);
  }
  return Finish(scope, transaction, std::move(table), "TRUNCATE_TABLE", counts);
}

}  // namespace nq::statements
