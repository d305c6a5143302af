#include "statements/query.h"

#include <fmt/format.h>

#include <unordered_set>
#include <utility>

#include "base/text.h"
#include "catalog/operations.h"
#include "engine/sql_text.h"
#include "engine/stored_rows.h"
#include "sql/functions/column_rules.h"
#include "sql/lowering/lowering.h"

namespace nq::statements {
namespace {

void NameNestedFields(Field& field) {
  std::unordered_set<std::string> seen;
  for (size_t i = 0; i < field.fields.size(); ++i) {
    Field& part = field.fields[i];
    if (part.name.empty() || !seen.insert(AsciiLower(part.name)).second)
      part.name = fmt::format("_field_{}", i + 1);
    NameNestedFields(part);
  }
}

}  // namespace

Schema ResultSchema(const sql::Query& query, RepeatedNames repeated) {
  Schema schema;
  std::unordered_set<std::string> seen;
  std::vector<std::string> duplicates;
  int unnamed = 0;
  for (const StructField& column : query.columns) {
    const std::string base = column.name.empty() ? fmt::format("f{}_", unnamed++) : column.name;
    std::string name = base;
    for (int copy = 1; !seen.insert(AsciiLower(name)).second; ++copy) name = fmt::format("{}_{}", base, copy);
    if (name != base) duplicates.push_back(base);
    NameNestedFields(schema.emplace_back(Field::Of(std::move(name), column.type)));
  }
  if (repeated == RepeatedNames::kRefuse && !duplicates.empty()) {
    throw QueryError("Duplicate column names in the result are not supported. Found duplicate(s): " +
                     Join(duplicates, ", "));
  }
  return schema;
}

Rows PrepareQuery(Scope& scope, const sql::ast::Query& query, RepeatedNames repeated) {
  const sql::Query analyzed = sql::AnalyzeQuery(query, scope.environment());
  Rows rows{ResultSchema(analyzed, repeated)};
  scope.Account(analyzed);
  rows.sql = sql::LowerQuery(analyzed);
  rows.streams = scope.Streams(analyzed);
  std::vector<std::string> columns;
  for (const Field& field : rows.schema) {
    const std::string name = engine::ColumnName(columns.size());
    const std::string enforced = sql::EnforceColumn(field, "q." + name);
    columns.push_back(enforced == "q." + name ? name : fmt::format("{} AS {}", enforced, name));
  }
  if (const std::string list = Join(columns, ", "); list != engine::ColumnList(columns.size())) {
    rows.sql = fmt::format("SELECT {} FROM ({}) q", list, rows.sql);
  }
  return rows;
}

Outcome RunQuery(Scope& scope, const sql::ast::Query& query) {
  const auto& destination = scope.request().destination;
  std::optional<catalog::Transaction> transaction;
  if (destination && !scope.request().dry_run)
    transaction.emplace(scope.services().catalog, scope.context(), std::vector{LockOf(*destination)});
  Rows rows = PrepareQuery(scope, query, destination ? RepeatedNames::kRefuse : RepeatedNames::kRename);
  if (destination) scope.UseDataset(destination->name.parent());
  Outcome outcome = scope.NewOutcome("SELECT");
  outcome.schema = rows.schema;
  if (transaction) {
    outcome.result = WriteRows(scope, *transaction, *destination, rows, Writer::kQuery).table;
    transaction->Commit();
  } else if (!scope.request().dry_run) {
    outcome.result =
        scope.services().catalog.AddResult(scope.context(), scope.Store(rows.sql, std::move(rows.schema)));
  } else if (!destination) {
    outcome.target = catalog::NewResultName(scope.context().project);  // the table that it would have filled
  }
  return outcome;
}

}  // namespace nq::statements
