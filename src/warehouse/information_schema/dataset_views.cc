#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/connection.h"
#include "model/dataset.h"
#include "model/grants.h"
#include "model/routine.h"
#include "model/table_metadata.h"
#include "storage/table.h"
#include "warehouse/information_schema/ddl_text.h"
#include "warehouse/information_schema/metadata_view.h"
#include "warehouse/options/option_schema.h"
#include "warehouse/options/resource_options.h"
#include "warehouse/stored_routines.h"

namespace nq::warehouse {
namespace {

void AddOptions(const Json& owner, const std::vector<SpelledOption>& options, Json& rows) {
  for (const SpelledOption& option : options) {
    rows.emplace_back(owner).update(
        {{"option_name", option.name}, {"option_type", option.type}, {"option_value", option.value}});
  }
}

Json NameOf(const Dataset& dataset) {
  return {{"catalog_name", dataset.name.project}, {"schema_name", dataset.name.dataset}};
}

void ListSchemata(const Coverage& coverage, Json& rows) {
  for (const DatasetPtr& dataset : coverage.datasets) {
    const std::optional<std::string>& collation = dataset->options.column_defaults.collation;
    rows.emplace_back(NameOf(*dataset))
        .update({{"creation_time", dataset->created_ms},
                 {"last_modified_time", dataset->modified_ms},
                 {"location", dataset->location},
                 {"ddl", DdlOf(*dataset)},
                 {"default_collation_name", collation ? Json(*collation) : Json()}});
  }
}

void ListSchemaOptions(const Coverage& coverage, Json& rows) {
  for (const DatasetPtr& dataset : coverage.datasets) {
    AddOptions(NameOf(*dataset), SpellOptions(*dataset), rows);
  }
}

void ListPrivileges(const Coverage& coverage, Json& rows) {
  const auto add = [&](const std::vector<RoleGrant>& grants, const Json& dataset, const std::string& name,
                       const char* type) {
    for (const RoleGrant& grant : grants) {
      rows.push_back({{"object_catalog", coverage.project},
                      {"object_schema", dataset},
                      {"object_name", name},
                      {"object_type", type},
                      {"privilege_type", grant.role},
                      {"grantee", grant.member}});
    }
  };
  for (const DatasetPtr& dataset : coverage.datasets) {
    add(GrantsOf(*dataset), nullptr, dataset->name.dataset, "SCHEMA");
    for (const TablePtr& table : coverage.operation.snapshot().ListTables(dataset->name)) {
      const char* type = table->kind == TableKind::kExternal ? "EXTERNAL"
                         : table->kind == TableKind::kView   ? "VIEW"
                                                             : "TABLE";
      add(GrantsOf(table->iam_policy), dataset->name.dataset, table->name.table, type);
    }
  }
}

// `name` is the start of each of the routine's rows.
auto EachRoutine(void (*list)(const Json& name, const Routine& routine, Json& rows)) {
  return [list](const Coverage& coverage, Json& rows) {
    for (const DatasetPtr& dataset : coverage.datasets) {
      for (const Routine& routine : ListRoutines(coverage.operation.snapshot(), dataset->name)) {
        Json name;
        name["specific_catalog"] = name["routine_catalog"] = dataset->name.project;
        name["specific_schema"] = name["routine_schema"] = dataset->name.dataset;
        name["specific_name"] = name["routine_name"] = routine.name.table;
        list(name, routine, rows);
      }
    }
  };
}

void ListRoutine(const Json& name, const Routine& routine, Json& rows) {
  const bool in_script = routine.language == RoutineLanguage::kJavaScript;
  Json& row = rows.emplace_back(name);
  row["routine_type"] =
      routine.kind == RoutineKind::kAggregate ? "AGGREGATE FUNCTION" : Spelling(ObjectOf(routine));
  if (routine.result && routine.kind != RoutineKind::kTable) row["data_type"] = routine.result->ToString();
  row["routine_body"] = in_script || routine.remote ? "EXTERNAL" : "SQL";
  if (routine.remote) {
    row["connection"] = ConnectionName::Parse(routine.remote->connection, routine.name.project)->ToString();
  } else {
    row["routine_definition"] = routine.body;
  }
  if (in_script) row["external_language"] = "JAVASCRIPT";
  if (routine.determinism)
    row["is_deterministic"] = routine.determinism == Determinism::kDeterministic ? "YES" : "NO";
  row["created"] = routine.created_ms;
  row["last_altered"] = routine.modified_ms;
  row["ddl"] = DdlOf(routine);
}

void ListRoutineOptions(const Json& name, const Routine& routine, Json& rows) {
  AddOptions(name, SpellOptions(routine), rows);
}

void ListParameters(const Json& name, const Routine& routine, Json& rows) {
  if (routine.result && routine.kind != RoutineKind::kTable) {
    rows.emplace_back(name).update(
        {{"ordinal_position", 0}, {"is_result", "YES"}, {"data_type", routine.result->ToString()}});
  }
  int position = 0;
  for (const RoutineArgument& argument : routine.arguments) {
    Json& row = rows.emplace_back(name);
    row.update({{"ordinal_position", ++position},
                {"is_result", "NO"},
                {"parameter_name", argument.name},
                {"data_type", argument.type ? argument.type->ToString() : "ANY TYPE"}});
    if (argument.mode) row["parameter_mode"] = NamesOf(*argument.mode)[static_cast<size_t>(*argument.mode)];
  }
}

}  // namespace

std::span<const MetadataView> DatasetViews() {
  static const std::string kRoutine = "specific_catalog, specific_schema, specific_name, ";
  static const std::vector<MetadataView> kViews = {
      {"SCHEMATA",
       "catalog_name, schema_name, schema_owner, creation_time TIMESTAMP, last_modified_time TIMESTAMP, "
       "location, ddl, "
       "default_collation_name",
       ListSchemata, true},
      {"SCHEMATA_OPTIONS", "catalog_name, schema_name, option_name, option_type, option_value",
       ListSchemaOptions, true},
      {"OBJECT_PRIVILEGES",
       "object_catalog, object_schema, object_name, object_type, privilege_type, grantee", ListPrivileges,
       true},
      {"ROUTINES",
       kRoutine + "routine_catalog, routine_schema, routine_name, routine_type, data_type, routine_body, "
                  "routine_definition, "
                  "external_language, is_deterministic, security_type, created TIMESTAMP, last_altered "
                  "TIMESTAMP, ddl, connection",
       EachRoutine(ListRoutine)},
      {"ROUTINE_OPTIONS", kRoutine + "option_name, option_type, option_value",
       EachRoutine(ListRoutineOptions)},
      {"PARAMETERS",
       kRoutine + "ordinal_position INT64, parameter_mode, is_result, parameter_name, data_type, "
                  "parameter_default, is_aggregate",
       EachRoutine(ListParameters)},
  };
  return kViews;
}

}  // namespace nq::warehouse
