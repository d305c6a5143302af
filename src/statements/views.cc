#include "statements/views.h"

#include <fmt/format.h>

#include <set>

#include "base/json_fields.h"
#include "base/text.h"
#include "sql/parser/parser.h"
#include "statements/legacy.h"
#include "statements/query.h"

namespace nq::statements {

bool IsLegacyView(const catalog::Table& table) {
  return table.kind == catalog::TableKind::kView &&
         FindBool(RequireObject(table.properties.json(), "view"), "useLegacySql").value_or(true);
}

void RefuseIfPrivate(const catalog::Table& table) {
  if (ObjectOrEmpty(ObjectOrEmpty(table.properties.json(), "view"), "privacyPolicy").empty()) return;
  throw QueryError(fmt::format(
      "The view {} has a privacy policy, and queries that obey one are not supported by Nearquery.",
      table.name.ToString()));
}

std::string ViewQuery(const catalog::Table& view) {
  const bool is_logical = view.kind == catalog::TableKind::kView;
  return RequireString(RequireObject(view.properties.json(), is_logical ? "view" : "materializedView"),
                       "query");
}

catalog::Table WithViewSchema(Scope& scope, catalog::Table table) {
  scope.UseDataset(table.name.parent());
  Schema schema = IsLegacyView(table)
                      ? LegacyViewSchema(scope, table)
                      : NamedColumns(sql::AnalyzeQuery(*sql::ParseQueryText(ViewQuery(table)),
                                                       scope.StoredEnvironment(table.name.project)),
                                     "CREATE VIEW", {});
  // A column list lasts while the query has as many columns.
  if (table.internal.json().contains("namesColumns") && schema.size() == table.schema.size()) {
    for (size_t i = 0; i < schema.size(); ++i) schema[i].name = table.schema[i].name;
  } else {
    table.internal = table.internal.With("namesColumns", nullptr);
  }
  CopyDescriptions(table.schema, schema);
  table.schema = std::move(schema);
  return table;
}

void CopyDescriptions(const Schema& notes, Schema& schema) {
  for (Field& field : schema) {
    if (const auto index = FindField(notes, field.name)) {
      field.description = notes[*index].description;
      CopyDescriptions(notes[*index].fields, field.fields);
    }
  }
}

Schema NamedColumns(const sql::Query& query, const std::string& statement, Position position) {
  std::set<std::string> seen;
  for (const StructField& column : query.columns) {
    if (column.name.empty()) {
      throw QueryError(
          fmt::format("{} columns must be named, but column {} has no name", statement, seen.size() + 1),
          position);
    }
    if (!seen.insert(AsciiLower(column.name)).second) {
      throw QueryError(fmt::format("{} has columns with duplicate name {}", statement, column.name),
                       position);
    }
  }
  return ResultSchema(query, RepeatedNames::kRefuse);
}

}  // namespace nq::statements
