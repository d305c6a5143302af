#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/registered.h"
#include "base/text.h"
#include "connectors/iceberg/columns.h"
#include "connectors/iceberg/locations.h"
#include "connectors/iceberg/metadata_file.h"
#include "connectors/iceberg/scan.h"
#include "formats/format.h"
#include "model/table_metadata.h"
#include "sql/lowering/lowering.h"
#include "types/schema.h"
#include "warehouse/accounting/demand.h"
#include "warehouse/sources/external_system.h"

// External tables whose format is ICEBERG.
namespace nq::connectors::iceberg {
namespace {

// Clients send the options of other formats with their default values.
bool IsUnsetOption(const Json& value) {
  if (value.is_structured()) return std::ranges::all_of(value, IsUnsetOption);
  if (value.is_string()) return value.get<std::string>().empty() || value == "NONE";
  return value.is_null() || value == false || value == 0;
}

std::string MetadataUri(const Json& configuration) {
  constexpr std::string_view kTaken[] = {"sourceFormat", "sourceUris",   "autodetect",
                                         "schema",       "connectionId", "metadataCacheMode"};
  for (const auto& option : configuration.items()) {
    // Refuses: the options of other formats on an Iceberg table
    if (std::ranges::count(kTaken, option.key()) == 0 && !IsUnsetOption(option.value()))
      throw Unsupported(fmt::format("The option {} of an Iceberg table", option.key()));
  }
  const std::vector<std::string> uris = StringList(configuration, "sourceUris");
  if (uris.size() != 1 || uris[0].find('*') != std::string::npos)
    throw Invalid(
        "An Iceberg table takes exactly one URI, that of its JSON metadata file, with no wildcard.");
  if (uris[0].starts_with("blms://")) throw Unsupported("An Iceberg table in BigLake Metastore");
  return uris[0];
}

MetadataFile ReadMetadata(warehouse::Operation& operation, const TableMetadata& table) {
  const formats::InputFile file =
      FileAt(operation.store(), MetadataUri(table.options.external_files.value().json()));
  return formats::InFile(file, [&] { return MetadataFile::Parse(TextOf(file)); });
}

// The table's own schema, where it has one, picks among the metadata's columns.
Columns ColumnsOfTable(const TableMetadata& table, const MetadataFile& metadata) {
  const Json* given = FindObject(table.options.external_files.value().json(), "schema");
  const Schema declared = table.schema.empty() && given != nullptr ? SchemaFromJson(*given) : table.schema;
  if (declared.empty()) return metadata.columns();
  Columns columns;
  for (const Field& field : declared) {
    const auto found = std::ranges::find_if(metadata.columns(), [&](const Column& column) {
      return EqualsIgnoreCase(column.name, field.name) && FieldOf(column).type() == field.type();
    });
    if (found == metadata.columns().end()) {
      throw Invalid(
          fmt::format("The Iceberg metadata has no column {} of type {}. To take its schema, give none, "
                      "or update the table with autodetect_schema.",
                      field.name, field.type().ToString()));
    }
    columns.push_back(*found);
    columns.back().name = field.name;
  }
  return columns;
}

Schema SchemaOfColumns(const Columns& columns) {
  Schema schema;
  for (const Column& column : columns) schema.push_back(FieldOf(column));
  ValidateTableSchema(schema);
  return schema;
}

// Files that are older than a required field do not have it.
void RelaxModes(Schema& schema) {
  for (Field& field : schema) {
    if (field.mode == Mode::kRequired) field.mode = Mode::kNullable;
    RelaxModes(field.fields);
  }
}

// A condition that all rows meet which matter to one place where the query reads the table.
struct ColumnCondition {
  int64_t column_id;
  sql::LiteralFilter by_literals;
  bool prunes_partitions;
};

std::vector<ColumnCondition> ConditionsOf(const sql::TableRead& read, const Columns& columns) {
  std::vector<ColumnCondition> conditions;
  for (const sql::TableRead::Filter& filter : read.filters) {
    if (filter.column < columns.size())
      conditions.push_back(
          {columns[filter.column].id, sql::LiteralFilterOf(*filter.condition), filter.prunes_partitions});
  }
  return conditions;
}

// Throws if the table requires a partition filter, and none is on the file's own spec.
bool MayNeed(const ContentFile& file, const PartitionSpec& spec,
             const std::vector<ColumnCondition>& conditions, const TableMetadata& table) {
  bool has_filter = false;
  for (const ColumnCondition& condition : conditions) {
    for (size_t i = 0; i < spec.size(); ++i) {
      if (spec[i].source_id != condition.column_id) continue;
      if (!spec[i].transform.MayPass(file.partition[i], condition.by_literals)) return false;
      has_filter |= condition.prunes_partitions;
    }
  }
  if (has_filter || !table.options.layout.requires_filter.value_or(false)) return true;
  throw QueryError(fmt::format(
      "Cannot query over table {}.{}.{} without a filter that can be used for partition elimination.",
      table.name.project, table.name.dataset, table.name.table));
}

// Returns the bytes of the data files that are left.
int64_t NarrowScan(Scan& scan, const warehouse::Demand& demand, const TableMetadata& table) {
  scan.wanted_columns.clear();
  for (size_t i = 0; i < scan.columns.size(); ++i) scan.wanted_columns.push_back(demand.Needs(i));
  // With no column to decode, the Parquet reader would count rows by decoding them all.
  if (std::ranges::count(scan.wanted_columns, true) == 0) scan.wanted_columns[0] = true;
  scan.skipped_files.assign(scan.data_files.size(), true);
  int64_t bytes = 0;
  for (const sql::TableRead* read : demand.mentions) {
    const std::vector<ColumnCondition> conditions = ConditionsOf(*read, scan.columns);
    for (size_t i = 0; i < scan.data_files.size(); ++i) {
      const ContentFile& file = scan.data_files[i];
      if (!MayNeed(file, scan.table.metadata.specs.at(file.spec_id), conditions, table)) continue;
      if (scan.skipped_files[i]) bytes += file.bytes;
      scan.skipped_files[i] = false;
    }
  }
  return bytes;
}

Schema DetectIcebergSchema(warehouse::Operation& operation, const TableMetadata& table) {
  const Schema schema = SchemaOfColumns(ColumnsOfTable(table, ReadMetadata(operation, table)));
  return table.schema.empty() ? schema : table.schema;
}

sql::TableSource IcebergSource(warehouse::Operation& operation, warehouse::Meter& meter,
                               const TableMetadata& table, std::optional<int64_t> as_of) {
  const std::string name =
      table.name.dataset.empty() ? table.name.table : table.name.dataset + "." + table.name.table;
  std::shared_ptr<Scan> scan;
  try {
    scan = std::make_shared<Scan>(
        Scan{name, {ReadMetadata(operation, table), operation.store(), operation.context().cancel}});
    scan->columns = ColumnsOfTable(table, scan->table.metadata);
    scan->schema = SchemaOfColumns(scan->columns);
    scan->ListFiles(as_of);
  } catch (const Error& error) {
    throw InTable(name, error);
  }
  RelaxModes(scan->schema);
  sql::TableSource source{.name = table.name.ToString(), .schema = scan->schema};
  source.pseudo_columns = {{"_FILE_NAME", TypeKind::kString}};
  scan->schema.push_back({.name = "_FILE_NAME"});
  source.relation = operation.runner().Scannable(scan->schema, [scan] { return RowsOf(scan); });
  meter.Inform(source.relation, [&operation, &meter, scan, table](const warehouse::Demand& demand) {
    const int64_t bytes = NarrowScan(*scan, demand, table);
    if (!operation.is_dry_run()) meter.AddFileBytes(bytes);
  });
  return source;
}

sql::TableSource BindCurrentSnapshot(warehouse::Operation& operation, warehouse::Meter& meter,
                                     const TableMetadata& table) {
  return IcebergSource(operation, meter, table, std::nullopt);
}

sql::TableSource BindPastSnapshot(warehouse::Operation& operation, warehouse::Meter& meter,
                                  const TableMetadata& table, int64_t micros) {
  return IcebergSource(operation, meter, table, micros);
}

const Registered<warehouse::ExternalSystem> kIceberg({.format = "ICEBERG",
                                                      .detect_schema = DetectIcebergSchema,
                                                      .bind = BindCurrentSnapshot,
                                                      .bind_at = BindPastSnapshot});

}  // namespace

}  // namespace nq::connectors::iceberg
