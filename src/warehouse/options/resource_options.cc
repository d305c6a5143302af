#include "warehouse/options/resource_options.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/dataset.h"
#include "model/json_codec.h"
#include "model/notes.h"
#include "model/routine.h"
#include "model/table_metadata.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/ast.h"
#include "types/schema.h"
#include "types/type.h"
#include "warehouse/options/file_options.h"
#include "warehouse/options/option_schema.h"

namespace nq::warehouse {
namespace {

using enum OptionForm;
using Options = std::vector<sql::ast::Option>;

const OptionSpec kDescription{"description", kText};
const OptionSpec kRounding{"default_rounding_mode", kText, "/defaultRoundingMode"};
const OptionSchema kNotes = {{"friendly_name", kText, "/friendlyName"},
                             kDescription,
                             {"labels", kPairs},
                             {"tags", kPairs, "/resourceTags"}};

OptionSchema DatasetSchema() {
  OptionSchema schema = kNotes;
  schema.insert(schema.end(),
                {kRounding,
                 {"location", kText},
                 {"default_table_expiration_days", kDaysMs, "/defaultTableExpirationMs"},
                 {"default_partition_expiration_days", kDaysMs, "/defaultPartitionExpirationMs"},
                 {"default_kms_key_name", kText, "/defaultEncryptionConfiguration/kmsKeyName"},
                 {"is_case_insensitive", kFlag, "/isCaseInsensitive"},
                 {"max_time_travel_hours", kCount, "/maxTimeTravelHours"},
                 {"storage_billing_model", kText, "/storageBillingModel"},
                 {"primary_replica", kRefused},
                 {"is_primary", kRefused},
                 {"failover_reservation", kRefused}});
  return schema;
}

OptionSchema TableSchema(const TableMetadata& table) {
  const TableKind kind = table.kind;
  const bool is_stored = kind == TableKind::kTable;
  const bool is_materialized = kind == TableKind::kMaterializedView;
  OptionSchema schema;
  const auto add = [&schema](bool applies, const OptionSchema& specs) {
    if (applies) schema.insert(schema.end(), specs.begin(), specs.end());
  };
  add(is_stored, {{"partition_expiration_days", kDaysMs, "/timePartitioning/expirationMs"}});
  add(true, {{"expiration_timestamp", kInstantMs, "/expirationTime"}});
  add(is_stored || is_materialized, {{"kms_key_name", kText, "/encryptionConfiguration/kmsKeyName"}});
  add(true, kNotes);
  const std::optional<JsonBag>& files = table.options.external_files;
  add(is_stored || (files && FindString(files->json(), "sourceFormat") == "ICEBERG"),
      {{"require_partition_filter", kFlag, "/requirePartitionFilter"}});
  add(is_stored, {kRounding,
                  {"enable_change_history", kFlag, "/enableChangeHistory"},
                  {"enable_fine_grained_mutations", kFlag, "/enableFineGrainedMutations"}});
  add(is_stored || is_materialized || kind == TableKind::kExternal,
      {{"max_staleness", kDuration, "/maxStaleness"}});
  add(is_materialized,
      {{"enable_refresh", kFlag, "/materializedView/enableRefresh"},
       {"refresh_interval_minutes", kMinutesMs, "/materializedView/refreshIntervalMs"},
       {"allow_non_incremental_definition", kFlag, "/materializedView/allowNonIncrementalDefinition"}});
  add(is_stored, {{"storage_uri", kText, "/biglakeConfiguration/storageUri"},
                  {"file_format", kText, "/biglakeConfiguration/fileFormat"},
                  {"table_format", kText, "/biglakeConfiguration/tableFormat"}});
  add(true, {{"privacy_policy", kRefused}});
  return schema;
}

OptionSchema RoutineSchema(const Routine& routine) {
  const RoutineKind kind = routine.kind;
  if (routine.remote) {
    return {kDescription,
            {"endpoint", kText, "/remoteFunctionOptions/endpoint"},
            {"user_defined_context", kPairs, "/remoteFunctionOptions/userDefinedContext"},
            {"max_batching_rows", kCount, "/remoteFunctionOptions/maxBatchingRows"}};
  }
  if (kind == RoutineKind::kProcedure) return {kDescription, {"strict_mode", kFlag, "/strictMode"}};
  if (kind == RoutineKind::kTable) return {kDescription};
  return {kDescription,
          {"library", kTextOrTexts, "/importedLibraries"},
          {"data_governance_type", kText, "/dataGovernanceType"}};
}

const OptionSchema kColumnSchema = {kDescription, {"rounding_mode", kText}, {"data_policies", kRefused}};

}  // namespace

void SetOptions(Dataset& dataset, const Options& options, const sql::Environment& environment) {
  dataset.location.clear();
  if (options.empty()) return;
  const Json json = ApplyOptions(DatasetSchema(), options, environment, JsonCodec::Write(dataset.options));
  dataset.options = AtPosition(options[0].name.position, [&] { return ReadRevised(dataset.options, json); });
  dataset.location = FindString(json, "location").value_or("");
}

void SetOptions(TableMetadata& table, const Options& options, const sql::Environment& environment) {
  if (options.empty()) return;
  const Json before = JsonCodec::Write(table.options);
  const Json json = ApplyOptions(TableSchema(table), options, environment, before);
  table.options = AtPosition(options[0].name.position, [&] {
    if (json.contains("timePartitioning") && !before.contains("timePartitioning"))
      throw Invalid("partition_expiration_days can be set only on a table that is partitioned by time");
    return table.options.Revised(json);
  });
}

void SetOptions(Routine& routine, const Options& options, const sql::Environment& environment) {
  if (options.empty()) return;
  routine = ReadRevised(
      routine, ApplyOptions(RoutineSchema(routine), options, environment, JsonCodec::Write(routine)));
}

void SetOptions(Field& column, const Options& options, const sql::Environment& environment) {
  if (options.empty()) return;
  const Json json =
      ApplyOptions(kColumnSchema, options, environment,
                   {{"description", column.description}, {"rounding_mode", column.rounding_mode}});
  column.description = FindString(json, "description").value_or("");
  column.rounding_mode = FindString(json, "rounding_mode").value_or("");
  AtPosition(options[0].name.position, [&] { CheckRoundingMode(column); });
}

std::vector<SpelledOption> SpellOptions(const Dataset& dataset) {
  Json json = JsonCodec::Write(dataset.options);
  json["location"] = AsciiLower(dataset.location);
  return SpellOptions(DatasetSchema(), json);
}

std::vector<SpelledOption> SpellOptions(const TableMetadata& table) {
  std::vector<SpelledOption> options = SpellOptions(TableSchema(table), JsonCodec::Write(table.options));
  if (const auto& files = table.options.external_files)
    std::ranges::move(SpellOptions(FileOptionSchema(), files->json()), std::back_inserter(options));
  return options;
}

std::vector<SpelledOption> SpellOptions(const Routine& routine) {
  return SpellOptions(RoutineSchema(routine), JsonCodec::Write(routine));
}

void CheckRoundingMode(const Field& column) {
  if (column.rounding_mode.empty() || column.rounding_mode == "ROUNDING_MODE_UNSPECIFIED") return;
  ValidateRoundingMode(column.rounding_mode);
  if (column.kind != TypeKind::kNumeric && column.kind != TypeKind::kBigNumeric)
    throw Invalid("A rounding mode can be set only on a NUMERIC or BIGNUMERIC column");
}

}  // namespace nq::warehouse
