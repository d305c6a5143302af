#include "connectors/iceberg/metadata_file.h"

#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/json_fields.h"
#include "connectors/iceberg/json_members.h"
#include "types/civil.h"

namespace nq::connectors::iceberg {
namespace {

std::vector<Columns> SchemasOf(const Json& json) {
  const int64_t current = RequireInt(json, "current-schema-id");
  std::vector<Columns> schemas(1);
  for (const Json& schema : std::views::reverse(ObjectsAt(json, "schemas")))
    (RequireInt(schema, "schema-id") == current ? schemas.front() : schemas.emplace_back()) =
        ColumnsFromJson(schema);
  if (schemas.front().empty()) throw Invalid(fmt::format("The current schema, {}, is missing.", current));
  return schemas;
}

std::vector<MappedName> MappedNamesOf(const Json& owner) {
  std::vector<MappedName> mapped;
  for (const Json& field : ObjectsAt(owner, "fields"))
    mapped.push_back({FindInt(field, "field-id"), StringList(field, "names"), MappedNamesOf(field)});
  return mapped;
}

}  // namespace

MetadataFile MetadataFile::Parse(std::string_view text) {
  const Json json = ParseJson(text);
  if (!json.is_object()) throw Invalid("The file is not the metadata of an Iceberg table.");
  if (const int64_t version = RequireInt(json, "format-version"); version != 1 && version != 2) {
    // Refuses: other versions of Iceberg's format than 1 and 2
    throw Unsupported(fmt::format("Version {} of Iceberg's format", version));
  }
  MetadataFile file{.schemas = SchemasOf(json)};
  for (const Json& spec : ObjectsAt(json, "partition-specs")) {
    PartitionSpec& fields = file.specs[RequireInt(spec, "spec-id")];
    for (const Json& field : ObjectsAt(spec, "fields"))
      fields.push_back({RequireInt(field, "source-id"), Transform::Named(RequireString(field, "transform"))});
  }
  if (const auto mapping = FindString(ObjectOrEmpty(json, "properties"), "schema.name-mapping.default"))
    file.name_mapping = MappedNamesOf(Json::object({{"fields", ParseJson(*mapping)}}));
  for (const Json& snapshot : ObjectsAt(json, "snapshots"))
    file.manifest_lists[RequireInt(snapshot, "snapshot-id")] = RequireString(snapshot, "manifest-list");
  for (const Json& change : ObjectsAt(json, "snapshot-log"))
    file.history.push_back({RequireInt(change, "timestamp-ms"), RequireInt(change, "snapshot-id")});
  if (const int64_t current = FindInt(json, "current-snapshot-id").value_or(-1); current != -1) {
    if (!file.manifest_lists.contains(current))
      throw Invalid(fmt::format("The current snapshot, {}, is missing.", current));
    file.current_snapshot = current;
  }
  return file;
}

Columns MetadataFile::PathTo(int64_t id) const {
  for (const Columns& schema : schemas) {
    if (Columns path = PathToField(schema, id); !path.empty()) return path;
  }
  return {};
}

std::string MetadataFile::ManifestListAt(std::optional<int64_t> micros) const {
  if (!micros) return current_snapshot ? manifest_lists.at(*current_snapshot) : "";
  const int64_t millis = FloorDiv(*micros, 1000);
  auto found = manifest_lists.end();
  for (const Change& change : history) {
    if (change.time_ms <= millis) found = manifest_lists.find(change.snapshot);
  }
  if (found == manifest_lists.end())
    throw Invalid(fmt::format(
        "Invalid snapshot time {}. The Iceberg metadata keeps no snapshot of that time.", millis));
  return found->second;
}

}  // namespace nq::connectors::iceberg
