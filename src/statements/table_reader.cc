#include "statements/table_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/partitioning.h"
#include "engine/sql_text.h"
#include "engine/stored_rows.h"
#include "sql/lowering/lowering.h"
#include "sql/parser/parser.h"
#include "statements/partition_summary.h"
#include "statements/row_policies.h"
#include "statements/row_positions.h"
#include "statements/scope.h"
#include "statements/stored_tables.h"

namespace nq::statements {
namespace {

class NoRows final : public engine::BatchSource {
 public:
  explicit NoRows(Schema schema) : schema_(std::move(schema)) {}
  const Schema& schema() const override { return schema_; }
  std::optional<engine::Batch> Next() override { return std::nullopt; }

 private:
  Schema schema_;
};

catalog::TablePtr StoredTable(Scope& scope, const catalog::TableName& name) {
  const catalog::Decorated decorated(name);
  if (decorated.partition == kPartitionsSummary) return DescribedTable(scope, name);
  catalog::TablePtr table = decorated.time.empty() ? scope.GetTableAnywhere(decorated.name)
                                                   : FindVersion(scope, name, std::nullopt).table;
  if (table->kind != catalog::TableKind::kTable && table->kind != catalog::TableKind::kSnapshot)
    throw catalog::WrongKind(*table);
  return table;
}

sql::NamePath PathOf(const catalog::TableName& name) { return {name.project, name.dataset, name.table}; }

TablePage PageOf(Scope& scope, const TableVersion& version, int64_t first, int64_t count) {
  const catalog::Table& table = *version.table;
  const std::string all =
      fmt::format("SELECT {} FROM {}", engine::ColumnList(table.schema.size()), version.LiveRows());
  const auto partitioning = catalog::Partitioning::Of(table);
  const bool counted = version.partition.empty() && !(partitioning && partitioning->expiration_ms > 0);
  if (counted && (first >= table.num_rows || count == 0))
    return {table.num_rows, std::make_unique<NoRows>(table.schema)};
  if (counted && first == 0) {
    return {
        table.num_rows,
        scope.Stream(count >= table.num_rows ? all : fmt::format("{} LIMIT {}", all, count), table.schema)};
  }
  const RowPositions positions(scope, version);
  const int64_t total = positions.count();
  if (first >= total || count == 0) return {total, std::make_unique<NoRows>(table.schema)};
  const int64_t last = first + std::min(count, total - first) - 1;
  const std::string page =
      fmt::format("{} AND rowid BETWEEN {} AND {}", all, positions.IdAt(first), positions.IdAt(last));
  return {total, scope.Stream(page, table.schema)};
}

}  // namespace

TableRows ScanTable(Scope& scope, const catalog::TableName& name) {
  const catalog::TablePtr table = StoredTable(scope, name);
  sql::ast::FromItem from{.path = {.parts = PathOf(name)}};
  const sql::ast::Query query{
      .select = {.items = {{.star = true}},
                 .from = std::make_shared<const sql::ast::FromItem>(std::move(from))}};
  return {table,
          {.schema = table->schema,
           .sql = sql::LowerQuery(sql::AnalyzeQuery(query, scope.environment())),
           .streams = RowFilter(scope.context().caller, *table).empty()}};
}

TablePage ReadTable(Scope& scope, const catalog::TableName& name, int64_t first, int64_t count) {
  const catalog::TablePtr table = StoredTable(scope, name);
  if (table->result) return {table->num_rows, table->result->Read(first, count)};
  if (table->schema.empty()) return {0, std::make_unique<NoRows>(Schema())};
  RequireFullAccess(scope.context().caller, *table);
  return PageOf(scope, {table, catalog::Decorated(name).partition}, first, count);
}

}  // namespace nq::statements
