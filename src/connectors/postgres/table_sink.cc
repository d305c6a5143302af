#include "connectors/postgres/table_sink.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/ordered_pipeline.h"
#include "base/text.h"
#include "connectors/postgres/copy_encoder.h"
#include "connectors/postgres/login.h"
#include "connectors/postgres/postgres_errors.h"
#include "connectors/postgres/session.h"

namespace nq::connectors {
namespace {

// The name is compared as text too, as PostgreSQL would cut a long one short.
constexpr const char* kFindTable = R"(
  SELECT c.oid, n.nspname FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.oid = pg_catalog.to_regclass($1) AND c.relname::text = $2::text)";

// A trigger may fill a column, so with one it is left to PostgreSQL to find out.
constexpr const char* kListColumns = R"(
  SELECT a.attname, a.atttypid,
    a.attnotnull AND NOT a.atthasdef AND a.attidentity = '' AND t.typdefault IS NULL
      AND NOT EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = a.attrelid AND NOT tgisinternal)
  FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
  WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)";

// One row for each column of each key; the unique keys count only if there is no primary one.
constexpr const char* kListKeys = R"(
  SELECT i.indexrelid, a.attname FROM pg_catalog.pg_index i JOIN pg_catalog.pg_attribute a
    ON a.attrelid = i.indrelid AND a.attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1])
  WHERE i.indrelid = $1 AND i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL
    AND i.indisprimary = EXISTS (SELECT FROM pg_catalog.pg_index WHERE indrelid = $1 AND indisprimary)
  ORDER BY i.indexrelid, a.attnum)";

constexpr std::string_view kStagingTable = "pg_temp.nearquery_upsert";

using Names = std::vector<std::string>;

struct Column {
  std::string name;
  PostgresType type;
  bool needs_value;
};

struct Table {
  std::string id;
  std::string sql;  // its full name, quoted
  std::vector<Column> columns;
};

bool Contains(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string QuotedList(Names names) {
  for (std::string& name : names) name = QuotePostgresName(name);
  return Join(names, ", ");
}

Table FindTable(PostgresSession& session, const PostgresTarget& target) {
  const std::string name = QuotePostgresName(target.table);
  const std::string given = target.schema.empty() ? name : QuotePostgresName(target.schema) + '.' + name;
  const PostgresResult found = session.Execute(kFindTable, {given, target.table});
  if (found.rows() == 0 || (!target.schema.empty() && found.text(0, 1) != target.schema)) {
    throw errors::TargetTableNotFound(given);
  }
  Table table{std::string(found.text(0, 0)), QuotePostgresName(found.text(0, 1)) + '.' + name, {}};
  // Column types must not change between here and COPY.
  session.Execute("LOCK TABLE ONLY " + table.sql + " IN ROW EXCLUSIVE MODE");
  const PostgresResult columns = session.Execute(kListColumns, {table.id});
  for (int i = 0; i < columns.rows(); ++i) {
    table.columns.push_back({std::string(columns.text(i, 0)),
                             static_cast<PostgresType>(std::stoul(std::string(columns.text(i, 1)))),
                             columns.text(i, 2) == "t"});
  }
  return table;
}

const Column& MatchColumn(const Table& table, const std::string& name) {
  std::vector<const Column*> similar;
  for (const Column& column : table.columns) {
    if (column.name == name) return column;
    if (EqualsIgnoreCase(column.name, name)) similar.push_back(&column);
  }
  if (similar.empty()) throw errors::TargetColumnNotFound(name, table.sql);
  if (similar.size() > 1) throw errors::TargetColumnAmbiguous(name, table.sql);
  return *similar[0];
}

// The first key all of whose columns are supplied.
Names FindKey(PostgresSession& session, const Table& table, const Names& supplied) {
  const PostgresResult keys = session.Execute(kListKeys, {table.id});
  if (keys.rows() == 0) throw errors::UpsertWithoutKey(table.sql);
  Names key;
  std::string omitted;
  for (int i = 0; i < keys.rows(); ++i) {
    key.emplace_back(keys.text(i, 1));
    if (i + 1 < keys.rows() && keys.text(i + 1, 0) == keys.text(i, 0)) continue;
    const auto missing =
        std::find_if(key.begin(), key.end(), [&](const auto& name) { return !Contains(supplied, name); });
    if (missing == key.end()) return key;
    if (omitted.empty()) omitted = *missing;
    key.clear();
  }
  throw errors::UpsertKeyOmitted(omitted, table.sql);
}

std::string UpsertSql(const Table& table, const Names& supplied, const Names& key) {
  Names assignments;
  for (const std::string& name : supplied) {
    if (!Contains(key, name))
      assignments.push_back(fmt::format("{0} = EXCLUDED.{0}", QuotePostgresName(name)));
  }
  return fmt::format("INSERT INTO {} AS target ({}) OVERRIDING SYSTEM VALUE TABLE {} ON CONFLICT ({}) DO {}",
                     table.sql, QuotedList(supplied), kStagingTable, QuotedList(key),
                     assignments.empty() ? "NOTHING" : "UPDATE SET " + Join(assignments, ", "));
}

class TableSink final : public engine::BatchSink {
 public:
  TableSink(const PostgresLogin& login, const PostgresTarget& target, Schema schema,
            std::shared_ptr<CancelToken> cancel)
      : schema_(std::move(schema)), session_(login, std::move(cancel)) {
    session_.Execute("BEGIN");
    const Table table = FindTable(session_, target);
    const Names supplied = MatchColumns(table);
    if (target.upsert) {
      upsert_ = UpsertSql(table, supplied, FindKey(session_, table, supplied));
      // Behind a pooler, the server's session outlives ours.
      session_.Execute(
          fmt::format("CREATE TEMPORARY TABLE {} ON COMMIT DROP AS SELECT {} FROM {} WITH NO DATA",
                      kStagingTable, QuotedList(supplied), table.sql));
    }
    for (const Column& column : table.columns) {
      if (column.needs_value && !Contains(supplied, column.name)) {
        throw errors::TargetColumnOmitted(column.name, table.sql);
      }
    }
    session_.Execute(fmt::format("COPY {} ({}) FROM STDIN (FORMAT {})",
                                 target.upsert ? kStagingTable : table.sql, QuotedList(supplied),
                                 binary_ ? "binary" : "text"));
    if (binary_) session_.CopyData(kBinaryCopyHeader);
  }

  void Write(engine::Batch batch) override {
    if (pipeline_.full()) session_.CopyData(pipeline_.Pop().view());
    pipeline_.Push([this, batch = std::move(batch)] {
      constexpr size_t kUsualCellBytes = 16;
      formats::RowBuffer out(batch.rows() * schema_.size() * kUsualCellBytes);
      (binary_ ? EncodeCopyBinary : EncodeCopyText)(batch, schema_, out);
      return out;
    });
  }

  void Commit() override {
    while (!pipeline_.empty()) session_.CopyData(pipeline_.Pop().view());
    if (binary_) session_.CopyData(kBinaryCopyTrailer);
    session_.EndCopy();
    if (!upsert_.empty()) session_.Execute(upsert_);
    session_.Commit();
  }

 private:
  // Returns the table's names for the columns of the schema.
  Names MatchColumns(const Table& table) {
    Names supplied;
    for (const Field& field : schema_) {
      const Column& column = MatchColumn(table, field.name);
      if (Contains(supplied, column.name)) throw errors::TargetColumnTwice(column.name, table.sql);
      supplied.push_back(column.name);
      binary_ = binary_ && HasBinaryForm(field.kind, column.type);
    }
    return supplied;
  }

  Schema schema_;
  PostgresSession session_;
  bool binary_ = true;
  std::string upsert_;  // moves the staged rows into the table
  OrderedPipeline<formats::RowBuffer> pipeline_;
};

}  // namespace

void CheckAlloyDbTypes(const Schema& schema) {
  using enum TypeKind;
  for (const Field& field : schema) {
    for (const TypeKind refused : {kArray, kBytes, kGeography, kInterval, kStruct}) {
      if (field.type().is(refused)) throw errors::TypeNotForAlloyDb(field);
    }
  }
}

std::unique_ptr<engine::BatchSink> NewPostgresSink(const PostgresLogin& login, const PostgresTarget& target,
                                                   Schema schema, std::shared_ptr<CancelToken> cancel) {
  CheckAlloyDbTypes(schema);
  return std::make_unique<TableSink>(login, target, std::move(schema), std::move(cancel));
}

}  // namespace nq::connectors
