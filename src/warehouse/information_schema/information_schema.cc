#include "warehouse/information_schema/information_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/json.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/dataset.h"
#include "model/names.h"
#include "sql/parser/parser.h"
#include "warehouse/information_schema/metadata_view.h"
#include "warehouse/sources/json_rows.h"

namespace nq::warehouse {
namespace {

constexpr std::string_view kSchemaName = "INFORMATION_SCHEMA";
constexpr std::string_view kRegionPrefix = "region-";

const MetadataView& ViewNamed(const std::string& name) {
  for (const std::span<const MetadataView> views : {TableViews(), DatasetViews(), JobViews()}) {
    for (const MetadataView& view : views) {
      if (view.name == name) return view;
    }
  }
  // Refuses: other views of `INFORMATION_SCHEMA` than [those listed](warehouse.md#information_schema)
  throw Unsupported(fmt::format("{}.{}", kSchemaName, name));
}

Coverage RegionCoverage(Operation& operation, const std::string& project, const std::string& location) {
  operation.SuggestLocation(location);
  Coverage coverage{operation, project, CanonicalLocation(location)};
  if (coverage.location != operation.context().location) {
    throw Error(Reason::kNotFound,
                fmt::format("Not found: Table {}:{}{}.{} was not found in location {}", project,
                            kRegionPrefix, location, kSchemaName, operation.context().location));
  }
  for (const DatasetPtr& dataset : operation.snapshot().ListDatasets(project)) {
    if (dataset->location == coverage.location && !dataset->name.dataset.starts_with('_'))
      coverage.datasets.push_back(dataset);
  }
  return coverage;
}

Coverage CoverageOf(Operation& operation, const Paths& paths, const MetadataView& view,
                    sql::NamePath qualifier, const std::optional<std::string>& stored_project) {
  const std::string project = stored_project.value_or(paths.project());
  if (!qualifier.empty() && AsciiLower(qualifier.back()).starts_with(kRegionPrefix)) {
    return RegionCoverage(operation, qualifier.size() > 1 ? qualifier[0] : project,
                          qualifier.back().substr(kRegionPrefix.size()));
  }
  if (view.regional) {
    // With a project alone, or nothing, it covers the job's location.
    if (qualifier.size() > 1 ||
        (!qualifier.empty() && operation.snapshot().FindDataset({project, qualifier[0]}))) {
      throw Invalid(
          fmt::format("{}.{} needs a region qualifier, such as `region-us`", kSchemaName, view.name));
    }
    operation.SuggestLocation("US");
    return RegionCoverage(operation, qualifier.empty() ? project : qualifier[0],
                          operation.context().location);
  }
  if (qualifier.empty()) {
    if (stored_project || !paths.has_dataset())
      throw NotQualified(fmt::format("{}.{}", kSchemaName, view.name));
    qualifier = {paths.default_dataset->dataset};
  }
  const DatasetName name =
      qualifier.size() == 1 ? DatasetName{project, qualifier[0]} : paths.DatasetNameOf(qualifier);
  operation.UseDataset(name);
  return {operation, name.project, operation.context().location, {operation.snapshot().GetDataset(name)}};
}

}  // namespace

bool IsMetadataView(const sql::NamePath& path) {
  return path.back() == "__TABLES__" || path.back() == "__TABLES_SUMMARY__" ||
         (path.size() > 1 && path[path.size() - 2] == kSchemaName);
}

sql::TableSource MetadataSource(Operation& operation, Meter& meter, const Paths& paths, const JobList* jobs,
                                const sql::NamePath& path, const std::optional<std::string>& stored_project) {
  const MetadataView& view = ViewNamed(path.back());
  const auto name_start = path.end() - (view.name.starts_with("__") ? 1 : 2);
  Coverage coverage = CoverageOf(operation, paths, view, {path.begin(), name_start}, stored_project);
  coverage.jobs = jobs;
  auto rows = std::make_shared<Json>(Json::array());
  view.list(coverage, *rows);
  sql::TableSource source{.name = Join(path, "."), .schema = MetadataSchema(view.columns)};
  source.relation = operation.runner().Scannable(
      source.schema, [schema = source.schema, rows] { return MetadataRows(schema, rows); });
  const std::string qualifier = name_start == path.begin() ? "" : *(name_start - 1);
  meter.Add(source.name, {{coverage.project, qualifier, Join({name_start, path.end()}, ".")}});
  return source;
}

}  // namespace nq::warehouse
