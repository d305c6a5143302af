#include "statements/load_data.h"

#include <fmt/format.h>

#include "base/json_fields.h"
#include "base/text.h"
#include "statements/file_options.h"
#include "statements/load.h"
#include "statements/table_definition.h"
#include "types/text_form.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

formats::ReadOptions ReadOptionsOf(Scope& scope, const ast::LoadData& load) {
  if (load.files.connection) throw Unsupported("LOAD DATA ... WITH CONNECTION", load.position);
  std::vector<const ast::Option*> file_options;
  file_options.reserve(load.file_options.size());
  for (const ast::Option& option : load.file_options) file_options.push_back(&option);
  auto options = formats::ReadOptions::FromJson(
      ExternalConfigurationFrom(scope, file_options, PartitionColumns(scope, load.files)));
  if (options.format == formats::SourceFormat::kDatastoreBackup) {
    throw QueryError("LOAD DATA does not read the format DATASTORE_BACKUP; use a load job", load.position);
  }
  for (const ast::Column& column : load.definition.columns)
    options.schema.push_back(DefineColumn(scope, column));
  return options;
}

// The decorator, such as "20240102", of the partition that PARTITIONS(column = value) names.
std::string PartitionOf(Scope& scope, const catalog::Table& table, const ast::Expr& condition) {
  const Json* by_time = FindObject(table.properties.json(), "timePartitioning");
  const Json* by_range = FindObject(table.properties.json(), "rangePartitioning");
  if (by_time == nullptr && by_range == nullptr)
    throw QueryError("PARTITIONS needs a partitioned table", condition.position);
  const std::string column =
      FindString(by_time != nullptr ? *by_time : *by_range, "field").value_or("_PARTITIONTIME");
  if (condition.kind != ast::ExprKind::kBinary || condition.text != "=" ||
      !EqualsIgnoreCase(condition.operands[0]->text, column)) {
    throw QueryError(fmt::format("PARTITIONS must have the form {} = value", column), condition.position);
  }
  const std::optional<size_t> position = FindField(table.schema, column);
  const Value value = sql::EvaluateConstant(*condition.operands[1], scope.environment(),
                                            position ? table.schema[*position].type() : TypeKind::kTimestamp);
  if (value.is_null()) throw QueryError("The value in PARTITIONS cannot be NULL", condition.position);
  std::string text = ToText(value);
  if (by_time == nullptr) return text;
  std::erase_if(text, [](char letter) { return letter < '0' || letter > '9'; });
  const std::string unit = FindString(*by_time, "type").value_or("DAY");
  return text.substr(0, unit == "YEAR" ? 4 : unit == "MONTH" ? 6 : unit == "DAY" ? 8 : 10);
}

}  // namespace

Outcome RunLoadData(Scope& scope, const ast::LoadData& load) {
  const catalog::TableName name = TargetName(scope, load.table, load.temporary);
  scope.UseDataset(name.parent());
  const catalog::TablePtr existing = scope.snapshot().FindTable(name);
  const bool overwrite = load.overwrite || load.overwrite_partitions;
  Destination destination{.name = name,
                          .write = overwrite ? WriteDisposition::kTruncate : WriteDisposition::kAppend};
  if (load.partitions)
    destination.name.table += "$" + PartitionOf(scope, *scope.snapshot().GetTable(name), *load.partitions);

  formats::ReadOptions options = ReadOptionsOf(scope, load);
  if (options.schema.empty() && !options.self_describing()) {
    options.autodetect = true;
    if (existing && (!overwrite || load.partitions)) options.schema = existing->schema;
  }

  Outcome outcome = scope.NewOutcome("LOAD_DATA");
  outcome.target = name;
  if (scope.request().dry_run) return outcome;
  try {
    const Loaded loaded = Load(scope, destination, std::move(options), nullptr, [&](const Schema& schema) {
      ast::TableDefinition layout = load.definition;
      layout.columns.clear();  // the schema has them, and the hive partition keys too
      return DefineTable(scope, {.name = name, .schema = schema}, layout).properties;
    });
    outcome.statistics = outcome.statistics.With("loadQueryStatistics", loaded.Statistics());
    outcome.warnings = loaded.read.skipped;
  } catch (Error& error) {
    // A query's caller sees one message, so it must name the bad row.
    if (!error.details.empty()) error.message += "; " + error.details.back().message;
    throw;
  }
  return outcome;
}

}  // namespace nq::statements
