#include "warehouse/compiler/names.h"

#include <fmt/format.h>

#include "base/json_bag.h"
#include "base/json_fields.h"
#include "base/notices.h"
#include "base/registered.h"
#include "base/text.h"
#include "engine/stored_rows.h"
#include "model/routine.h"
#include "model/table_metadata.h"
#include "storage/table.h"
#include "warehouse/access/row_filter.h"
#include "warehouse/ai/ai_functions.h"
#include "warehouse/compiler/functions.h"
#include "warehouse/compiler/legacy.h"
#include "warehouse/compiler/locals.h"
#include "warehouse/compiler/system_defaults.h"
#include "warehouse/information_schema/information_schema.h"
#include "warehouse/information_schema/job_list.h"
#include "warehouse/model_kind.h"
#include "warehouse/paths.h"
#include "warehouse/sources/change_history.h"
#include "warehouse/sources/external_system.h"
#include "warehouse/sources/external_table.h"
#include "warehouse/sources/stored_tables.h"
#include "warehouse/sources/table_function.h"
#include "warehouse/sources/vector_index.h"
#include "warehouse/sources/wildcard.h"
#include "warehouse/stored_models.h"
#include "warehouse/stored_routines.h"
#include "warehouse/table_version.h"

namespace nq::warehouse {

sql::TableSource Names::FindTable(const sql::NamePath& path, std::optional<int64_t> as_of,
                                  Position position) {
  if (auto defined = FindDefinedTable(path)) return std::move(*defined);
  const bool is_metadata = IsMetadataView(path);
  const bool is_wildcard = path.back().ends_with('*');
  if (as_of && (is_metadata || is_wildcard)) {
    throw QueryError("FOR SYSTEM_TIME AS OF cannot be used with a wildcard table or INFORMATION_SCHEMA",
                     position);
  }
  if (is_metadata) {
    const JobList* jobs = compiler_.locals() != nullptr ? compiler_.locals()->jobs() : nullptr;
    return MetadataSource(compiler_.operation(), compiler_.meter(), compiler_.paths(), jobs, path, project_);
  }
  const TableName name = compiler_.paths().TableNameOf(Qualified(path));
  if (as_of && IsTemporary(name.parent()))
    throw QueryError("FOR SYSTEM_TIME AS OF cannot be used with a temporary table", position);
  if (!compiler_.takes_decorators() && Decorated(name).name != name)
    NotifyOfLikelyRefusal("a table decorator in GoogleSQL: " + name.ToString());
  return is_wildcard ? WildcardSource(compiler_.operation(), compiler_.meter(), name) : SourceOf(name, as_of);
}

sql::NamePath Names::Qualified(const sql::NamePath& path) const {
  if (!project_ || path.size() > 2) return path;
  if (path.size() == 1) throw NotQualified(path[0]);
  return {*project_, path[0], path[1]};
}

const Locals* Names::locals() const { return project_ ? nullptr : compiler_.locals(); }

// One of the job's tableDefinitions.
std::optional<sql::TableSource> Names::FindDefinedTable(const sql::NamePath& path) {
  const std::string name = Join(path, ".");
  const std::optional<JsonBag> files =
      locals() != nullptr ? locals()->FindTableDefinition(name) : std::nullopt;
  if (!files) return std::nullopt;
  return ExternalTableSource(compiler_.operation(), compiler_.meter(),
                             {.name = {.table = name}, .options = {.external_files = files}});
}

sql::TableSource Names::SourceOf(const TableName& name, std::optional<int64_t> as_of) {
  const TableVersion version = FindVersion(compiler_.operation(), name, as_of);
  const Table& table = *version.table;
  if (compiler_.is_legacy() && !table.row_policies.empty()) {
    throw Error(Reason::kAccessDenied, fmt::format("Access Denied: Table {}: it has row access policies, "
                                                   "which legacy SQL does not support. Use GoogleSQL.",
                                                   table.name.ToString()));
  }
  if (const auto& by = table.options.layout.partitioning; compiler_.is_legacy() && by && by->field)
    throw QueryError(fmt::format("Querying tables partitioned on a field is not supported in Legacy SQL: {}.",
                                 table.name.ToString()));
  // Refuses: queries on a view that has a `privacyPolicy`
  if (table.options.view && !table.options.view->privacy_policy.json().empty()) {
    throw QueryError(fmt::format(
        "The view {} has a privacy policy, and queries that obey one are not supported by Nearquery.",
        table.name.ToString()));
  }
  sql::TableSource source{.name = table.name.ToString()};
  if (table.physical) {
    source = StoredSource(compiler_.operation(), version);
    source.vector_index = UsedVectorIndex(compiler_.operation(), table);
  } else if (table.result) {
    source.schema = table.schema;
    source.relation = compiler_.operation().runner().Scannable(
        table.schema, [rows = table.result] { return rows->Read(); });
  } else if (table.kind == TableKind::kExternal) {
    source = as_of ? ExternalSystemOf(table)->bind_at(compiler_.operation(), compiler_.meter(), table, *as_of)
                   : ExternalTableSource(compiler_.operation(), compiler_.meter(), table);
  } else if (table.kind == TableKind::kTable) {
    throw QueryError(fmt::format("Table {} does not have a schema.", table.name.ToString()));
  } else if (table.options.view && table.options.view->is_legacy()) {
    return LegacyViewSource(compiler_, table);
  } else {
    compiler_.meter().AddView(table);
    source.view_query = table.view_query();
    if (table.names_columns) source.schema = table.schema;
  }
  if (!table.row_policies.empty()) compiler_.meter().NoteRowPolicy();
  source.row_filter = RowFilter(compiler_.operation().context().caller, table);
  if (!source.view_query.empty() || !source.row_filter.empty())
    source.names = compiler_.StoredNames(table.name.project);
  if (source.view_query.empty()) compiler_.meter().Add(source.name, {table.name, {version}});
  return source;
}

std::shared_ptr<const sql::Routine> Names::FindRoutine(const sql::NamePath& path) {
  if (path.size() == 1) {
    if (const Routine* temporary = locals() != nullptr ? locals()->FindFunction(path[0]) : nullptr)
      return FunctionOf(compiler_, *temporary);
    if (project_ || !compiler_.paths().has_dataset()) return nullptr;
  }
  if (path.size() > 3) return nullptr;
  const TableName name = compiler_.paths().PermanentNameOf(Qualified(path));
  const std::optional<Routine> routine = FindStoredRoutine(compiler_.operation().snapshot(), name);
  if (!routine) return nullptr;
  compiler_.operation().UseDataset(name.parent());
  compiler_.meter().AddRoutine(name);
  return FunctionOf(compiler_, *routine);
}

std::optional<sql::TableSource> Names::CallTableFunction(const sql::NamePath& path,
                                                         const std::vector<Value>& arguments,
                                                         Position position) {
  for (const TableFunction& function : Registered<TableFunction>::All()) {
    if (EqualsIgnoreCase(Join(path, "."), function.name))
      return function.bind(compiler_.operation(), compiler_.meter(), arguments, position);
  }
  return std::nullopt;
}

sql::TableSource Names::FindChanges(const sql::ChangeQuery& query, Position position) {
  if (IsMetadataView(query.table) || query.table.back().ends_with('*'))
    throw QueryError("Change history needs a regular table, not " + Join(query.table, "."), position);
  return ChangeSource(compiler_.operation(), compiler_.meter(),
                      compiler_.paths().TableNameOf(Qualified(query.table)), query,
                      compiler_.locals() != nullptr ? compiler_.locals()->change_cursor() : nullptr);
}

std::shared_ptr<const sql::ModelPlan> Names::PlanModelCall(const sql::NamePath& path,
                                                           const sql::ModelCall& call) {
  const TableName name = compiler_.paths().PermanentNameOf(Qualified(path));
  compiler_.operation().UseDataset(name.parent());
  const MlModel model = GetModel(compiler_.operation().snapshot(), name);
  return std::make_shared<sql::ModelPlan>(FindModelKind(model.type)->plan(compiler_, model, call));
}

std::optional<Value> Names::FindVariable(std::string_view name) {
  return locals() != nullptr ? locals()->FindVariable(name) : std::nullopt;
}

std::optional<Value> Names::FindSystemVariable(std::string_view name) {
  std::optional<Value> set =
      compiler_.locals() != nullptr ? compiler_.locals()->FindSystemVariable(name) : std::nullopt;
  return set ? set : DefaultSystemVariable(compiler_.paths(), name);
}

sql::Routine Names::PlanAiCall(const sql::AiCall& call) {
  return PlanAiFunction(compiler_.operation(), call);
}

void Names::Keep(const std::shared_ptr<void>& object) { compiler_.operation().runner().Keep(object); }

}  // namespace nq::warehouse
