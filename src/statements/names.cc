#include "statements/names.h"

#include <fmt/format.h>

#include "base/json_fields.h"
#include "base/text.h"
#include "engine/stored_rows.h"
#include "statements/external_query.h"
#include "statements/external_table.h"
#include "statements/information_schema/information_schema.h"
#include "statements/legacy.h"
#include "statements/reads.h"
#include "statements/routines.h"
#include "statements/row_policies.h"
#include "statements/scope.h"
#include "statements/script/system_variables.h"
#include "statements/session.h"
#include "statements/views.h"
#include "statements/wildcard.h"

namespace nq::statements {

sql::TableSource Names::FindTable(const sql::NamePath& path, std::optional<int64_t> as_of,
                                  Position position) {
  if (auto defined = FindDefinedTable(path)) return std::move(*defined);
  const bool is_metadata = IsMetadataView(path);
  const bool is_wildcard = path.back().ends_with('*');
  if (as_of && (is_metadata || is_wildcard)) {
    throw QueryError("FOR SYSTEM_TIME AS OF cannot be used with a wildcard table or INFORMATION_SCHEMA",
                     position);
  }
  if (is_metadata) return MetadataSource(scope_, path, project_);
  const catalog::TableName name = scope_.TableNameOf(Qualified(path));
  return is_wildcard ? WildcardSource(scope_, name) : SourceOf(name, as_of);
}

sql::NamePath Names::Qualified(const sql::NamePath& path) const {
  if (!project_ || path.size() > 2) return path;
  if (path.size() == 1) throw NotQualified(path[0]);
  return {*project_, path[0], path[1]};
}

// One of the job's tableDefinitions.
std::optional<sql::TableSource> Names::FindDefinedTable(const sql::NamePath& path) {
  const Json* definition =
      project_ ? nullptr : FindObject(scope_.request().table_definitions.json(), Join(path, "."));
  if (definition == nullptr) return std::nullopt;
  return ExternalTableSource(
      scope_, {.name = {.table = Join(path, ".")},
               .kind = catalog::TableKind::kExternal,
               .properties = catalog::Properties().With("externalDataConfiguration", *definition)});
}

sql::TableSource Names::SourceOf(const catalog::TableName& name, std::optional<int64_t> as_of) {
  const TableVersion version = FindVersion(scope_, name, as_of);
  const catalog::Table& table = *version.table;
  if (scope_.request().legacy && HasPolicies(table)) {
    throw Error(Reason::kAccessDenied, fmt::format("Access Denied: Table {}: it has row access policies, "
                                                   "which legacy SQL does not support. Use GoogleSQL.",
                                                   table.name.ToString()));
  }
  RefuseIfPrivate(table);
  sql::TableSource source{.name = table.name.ToString()};
  if (table.physical) {
    source = StoredSource(version);
  } else if (table.result) {
    source.schema = table.schema;
    source.relation = scope_.Scannable(table.schema, [rows = table.result] { return rows->Read(); });
  } else if (table.kind == catalog::TableKind::kExternal) {
    source = ExternalTableSource(scope_, table);
  } else if (table.kind == catalog::TableKind::kTable) {
    throw QueryError(fmt::format("Table {} does not have a schema.", table.name.ToString()));
  } else if (IsLegacyView(table)) {
    return LegacyViewSource(scope_, table);
  } else {
    source.view_query = ViewQuery(table);
    if (table.internal.json().contains("namesColumns")) source.schema = table.schema;
  }
  source.row_filter = RowFilter(scope_.context().caller, table);
  if (!source.view_query.empty() || !source.row_filter.empty())
    source.names = scope_.StoredNames(table.name.project);
  if (source.view_query.empty()) scope_.reads().Add(source.name, {table.name, {version}});
  return source;
}

std::shared_ptr<const sql::Routine> Names::FindRoutine(const sql::NamePath& path) {
  if (path.size() == 1) {
    if (project_) return nullptr;
    if (const Session* session = scope_.session()) {
      const auto found = session->functions.find(AsciiLower(path[0]));
      if (found != session->functions.end()) return FunctionOf(scope_, found->second.json());
    }
    if (!scope_.default_dataset() || scope_.default_dataset()->dataset.empty()) return nullptr;
  }
  if (path.size() > 3) return nullptr;
  const catalog::TableName name = scope_.PermanentNameOf(Qualified(path));
  const std::optional<catalog::Properties> routine = scope_.snapshot().FindDocument(RoutineKey(name));
  if (!routine) return nullptr;
  scope_.UseDataset(name.parent());
  scope_.reads().AddRoutine(name);
  return FunctionOf(scope_, routine->json());
}

std::optional<sql::TableSource> Names::CallTableFunction(const sql::NamePath& path,
                                                         const std::vector<Value>& arguments,
                                                         Position position) {
  if (path.size() == 1 && EqualsIgnoreCase(path[0], "EXTERNAL_QUERY"))
    return ExternalQuery(scope_, arguments, position);
  return std::nullopt;
}

std::optional<Value> Names::FindVariable(std::string_view name) {
  if (project_ || scope_.session() == nullptr) return std::nullopt;
  const Variables& variables = scope_.session()->variables.values;
  const auto found = variables.find(AsciiLower(name));
  return found == variables.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Value> Names::FindSystemVariable(std::string_view name) {
  return statements::FindSystemVariable(scope_, name);
}

}  // namespace nq::statements
