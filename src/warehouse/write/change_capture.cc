#include "warehouse/write/change_capture.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "catalog/saved_catalog.h"
#include "engine/scan.h"
#include "engine/sql_text.h"
#include "platform/clock.h"
#include "sql/functions/column_rules.h"
#include "storage/rows.h"
#include "types/civil.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/schema_change.h"
#include "warehouse/tables/iceberg_tables.h"
#include "warehouse/write/table_writer.h"

namespace nq::warehouse {
namespace {

constexpr const char* kChangeType = "_CHANGE_TYPE";
constexpr const char* kSequenceNumber = "_CHANGE_SEQUENCE_NUMBER";
constexpr int64_t kDeletesKeptMicros = 2 * kMicrosPerDay;

void CheckChange(const engine::Batch& batch, size_t row, size_t type, std::optional<size_t> sequence) {
  static const RE2 sequence_form("[[:xdigit:]]{1,16}(/[[:xdigit:]]{1,16}){0,3}");
  const Value given = batch.reader(type).GetValue(row, TypeKind::kString);
  if (given.is_null() || (given.string() != "UPSERT" && given.string() != "DELETE"))
    throw Invalid("The given value is not a valid CHANGE_TYPE. It must be UPSERT or DELETE.");
  if (!sequence) return;
  const Value number = batch.reader(*sequence).GetValue(row, TypeKind::kString);
  if (!number.is_null() && !RE2::FullMatch(number.string(), sequence_form))
    throw Invalid(
        "_CHANGE_SEQUENCE_NUMBER must be one to four parts of up to 16 hexadecimal digits, joined by /.");
}

// The columns of a primary key, in the engine's SQL.
struct CaptureKey {
  explicit CaptureKey(const Table& table) {
    for (const std::string& name : table.options.constraints.primary_key) {
      const size_t place = FindField(table.schema, name).value();
      columns.push_back(engine::ColumnName(place));
      fields.push_back(table.schema[place]);
      signature += fmt::format("{} {},", AsciiLower(name), fields.back().type().ToString());
    }
  }

  // As one value, in which NULL equals NULL. `sequences` has the key in its first columns.
  std::string Of(const std::string& alias, bool in_sequences = false) const {
    std::vector<std::string> parts;
    for (size_t i = 0; i < columns.size(); ++i)
      parts.push_back(
          fmt::format("k{} := {}.{}", i, alias, in_sequences ? engine::ColumnName(i) : columns[i]));
    return fmt::format("struct_pack({})", Join(parts, ", "));
  }

  // An EXISTS would make the engine group the whole table.
  std::string IsAmong(const std::string& winners, const std::string& alias, bool in_sequences = false) const {
    return fmt::format("{} IN (SELECT {} FROM {})", Of(alias, in_sequences), Of("won"), winners);
  }

  std::vector<std::string> columns;
  Schema fields;
  std::string signature;
};

// Of each key, the change that holds in the end: the table's columns, whether it deletes, and its sequence
// number, padded so that it compares as text. A change without one overrides all before it.
std::string WinnersSql(Operation& operation, const Table& table, const CaptureKey& key, const Schema& given,
                       const std::string& scan) {
  Compiler defaults(operation);
  std::vector<std::string> columns = ReshapeColumns(given, table.schema, "given", &defaults.environment());
  for (size_t i = 0; i < columns.size(); ++i) {
    // A key is compared as it will be stored, which may round it.
    if (std::ranges::count(key.columns, engine::ColumnName(i)) > 0)
      columns[i] = sql::EnforceColumn(table.schema[i], columns[i]);
    columns[i] += " AS " + engine::ColumnName(i);
  }
  const std::optional<size_t> sequence = FindField(given, kSequenceNumber);
  const std::string padded = !sequence ? "NULL::VARCHAR"
                                       : fmt::format(
                                             "array_to_string(list_transform(string_split(upper(given.c{}), "
                                             "'/'), lambda part: lpad(part, 16, '0')), '/')",
                                             *sequence);
  const std::string keys = Join(key.columns, ", ");
  const std::string changes = fmt::format(
      "(SELECT {}, given.c{} = 'DELETE' AS deletes, {} AS number, row_number() OVER () AS place FROM {} "
      "given)",
      Join(columns, ", "), FindField(given, kChangeType).value(), padded, scan);
  if (!sequence) {
    std::vector<std::string> latest;
    for (size_t i = 0; i < columns.size(); ++i)
      latest.push_back(fmt::format("arg_max_null({}, place)", engine::ColumnName(i)));
    return fmt::format("SELECT {}, arg_max(deletes, place), NULL::VARCHAR FROM {} GROUP BY {}",
                       Join(latest, ", "), changes, keys);
  }
  std::string winners = fmt::format(
      "(FROM (SELECT *, max(place) FILTER (number IS NULL) OVER (PARTITION BY {0}) AS reset FROM {1}) "
      "WHERE place >= coalesce(reset, 0) "
      "QUALIFY row_number() OVER (PARTITION BY {0} ORDER BY number DESC NULLS LAST, place DESC) = 1) won",
      keys, changes);
  if (table.capture.sequences) {
    winners += fmt::format(
        " ANTI JOIN (FROM {} WHERE died > {}) known ON {} = {} AND known.c{} > CASE WHEN won.reset IS NULL "
        "THEN won.number END",
        table.capture.sequences->sql(), NowMicros(), key.Of("won"), key.Of("known", true),
        key.columns.size());
  }
  return fmt::format("SELECT {}, deletes, number FROM {}", engine::ColumnList(table.schema.size()), winners);
}

// A row of `sequences` has a key and its latest number. Its `died` is when that of a delete is forgotten.
void KeepSequences(catalog::Transaction& transaction, Table& table, const CaptureKey& key,
                   const std::string& winners) {
  engine::Connection& engine = transaction.engine();
  Schema fields = key.fields;
  fields.push_back(Field::Of("", TypeKind::kString));
  if (const auto saved = table.capture.sequences; saved && catalog::IsSaved(*saved)) {
    table.capture.sequences = transaction.CreatePhysical(fields, /*with_ingestion_time=*/false);
    engine.Execute(fmt::format("INSERT INTO {} FROM {}", table.capture.sequences->sql(), saved->sql()));
  }
  if (table.capture.sequences) {
    engine.Execute(fmt::format("DELETE FROM {} known WHERE {} OR died <= {}", table.capture.sequences->sql(),
                               key.IsAmong(winners, "known", true), NowMicros()));
  } else {
    table.capture.sequences = transaction.CreatePhysical(fields, /*with_ingestion_time=*/false);
  }
  engine.Execute(
      fmt::format("INSERT INTO {} SELECT {}, number, 0, CASE WHEN deletes THEN {} ELSE {} END FROM {} WHERE "
                  "number IS NOT NULL",
                  table.capture.sequences->sql(), Join(key.columns, ", "), NowMicros() + kDeletesKeptMicros,
                  INT64_MAX, winners));
}

}  // namespace

Schema WithChangeColumns(Schema columns) {
  for (const char* name : {kChangeType, kSequenceNumber}) {
    if (!FindField(columns, name)) columns.push_back(Field::Of(name, TypeKind::kString));
  }
  return columns;
}

bool HasChangeColumns(const Schema& rows) {
  return FindField(rows, kChangeType) || FindField(rows, kSequenceNumber);
}

void ApplyChanges(Operation& operation, Table table, formats::AppendedRows& rows) {
  const std::optional<size_t> type = FindField(rows.schema(), kChangeType);
  const std::optional<size_t> sequence = FindField(rows.schema(), kSequenceNumber);
  if (!type) throw Invalid("_CHANGE_SEQUENCE_NUMBER needs _CHANGE_TYPE.");
  if (table.options.constraints.primary_key.empty())
    throw Invalid(fmt::format("Change data capture needs a primary key, which the table {} lacks.",
                              table.name.ToString()));
  if (table.search_index)
    throw Invalid("Change data capture is not supported on a table with a search index.");
  RefuseIfIceberg(table, "Change data capture");
  rows.CheckEach([&](const engine::Batch& batch, size_t row) { CheckChange(batch, row, *type, sequence); });

  const CaptureKey key(table);
  if (table.capture.key != key.signature) table.capture = {.key = key.signature};
  table.capture.latest_micros = NowMicros();
  Schema won = table.schema;
  won.push_back(Field::Of("", TypeKind::kBool));
  won.push_back(Field::Of("", TypeKind::kString));
  const engine::ScannedSource scanned(operation.context(), rows);
  const auto stored =
      operation.runner().Store(WinnersSql(operation, table, key, rows.schema(), scanned.sql()), won);
  const std::string winners = fmt::format(
      "{} won({}, deletes, number)", operation.runner().Scannable(won, [stored] { return stored->Read(); }),
      engine::ColumnList(table.schema.size()));

  catalog::Transaction& transaction = operation.transaction();
  if (table.num_rows > 0) {
    storage::OwnRows(transaction, table);
    storage::RemoveRows(transaction, table, key.IsAmong(winners, table.physical->name()));
  }
  InsertRows(operation, table, fmt::format("FROM {} WHERE NOT deletes", winners));
  if (sequence || table.capture.sequences) KeepSequences(transaction, table, key, winners);
  storage::Compact(transaction, table);
  transaction.PutTable(std::move(table));
}

}  // namespace nq::warehouse
