#include "warehouse/compiler/query_rows.h"

#include <fmt/format.h>

#include <set>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "engine/sql_text.h"
#include "engine/stored_rows.h"
#include "sql/analyzer/analyzer.h"
#include "sql/functions/column_rules.h"
#include "sql/lowering/lowering.h"
#include "sql/tree/plain_scan.h"
#include "types/type.h"

namespace nq::warehouse {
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

Rows PrepareQuery(Compiler& compiler, const sql::ast::Query& query, RepeatedNames repeated) {
  const sql::Query analyzed = sql::AnalyzeQuery(query, compiler.environment());
  Rows rows{ResultSchema(analyzed, repeated)};
  rows.sql = compiler.Lower(analyzed);
  const sql::PlainSource source = sql::PlainSourceOf(analyzed);
  rows.ordered = analyzed.ordered;
  rows.streams = analyzed.ordered || source.is_sort || compiler.meter().IsStored(source.table_name);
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

}  // namespace nq::warehouse
