#include "model/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "model/json_codec.h"

namespace nq {
namespace {

bool IsWordCharacter(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

template <typename Allowed>
bool IsId(const std::string& id, Allowed allowed) {
  return !id.empty() && id.size() <= limits::kIdBytes && std::all_of(id.begin(), id.end(), allowed);
}

std::string ProjectFrom(const Json& reference, const std::string& default_project) {
  const std::string project = FindString(reference, "projectId").value_or("");
  return project.empty() ? default_project : project;
}

}  // namespace

Json ToJson(const DatasetName& name) {
  Json json;
  json["projectId"] = name.project;
  json["datasetId"] = name.dataset;
  return json;
}

Json ToJson(const TableName& name) {
  Json json = ToJson(name.parent());
  json["tableId"] = name.table;
  return json;
}

DatasetName DatasetNameFrom(const Json& reference, const std::string& default_project) {
  return {ProjectFrom(reference, default_project), RequireString(reference, "datasetId")};
}

TableName TableNameFrom(const Json& reference, const std::string& default_project) {
  return {ProjectFrom(reference, default_project), RequireString(reference, "datasetId"),
          RequireString(reference, "tableId")};
}

void ValidateName(const DatasetName& name) {
  if (!IsId(name.project, [](char c) { return IsWordCharacter(c) || c == '-' || c == '.' || c == ':'; })) {
    throw Invalid(fmt::format("Invalid project ID '{}'. Project IDs must contain letters, digits, or dashes.",
                              name.project));
  }
  if (!IsId(name.dataset, IsWordCharacter)) {
    throw Invalid(
        fmt::format("Invalid dataset ID \"{}\". Dataset IDs must be alphanumeric (plus underscores) and must "
                    "be at most {} characters long.",
                    name.dataset, limits::kIdBytes));
  }
}

void ValidateName(const TableName& name) {
  const auto allowed = [](char c) {
    return IsWordCharacter(c) || c == '-' || c == ' ' || static_cast<unsigned char>(c) >= 0x80;
  };
  if (!IsId(name.table, allowed) || !IsValidUtf8(name.table)) {
    throw Invalid(
        fmt::format("Invalid table ID \"{}\". Table IDs may hold letters, digits, underscores, dashes and "
                    "spaces, and must be at most {} bytes long.",
                    name.table, limits::kIdBytes));
  }
}

void ValidateWord(std::string_view kind, const std::string& id) {
  // Google's limit: characters in the id of a routine or a policy
  constexpr size_t kCharacters = 256;
  if (IsId(id, IsWordCharacter) && id.size() <= kCharacters) return;
  throw Invalid(fmt::format("Invalid {} ID \"{}\". It may hold at most {} letters, digits and underscores.",
                            kind, id, kCharacters));
}

bool IsTemporary(const DatasetName& name) {
  return name.dataset.starts_with(kTemporaryPrefix) &&
         name.dataset.size() == kTemporaryPrefix.size() + kTemporaryDigits;
}

std::string CanonicalLocation(const std::string& location) {
  return location.size() == 2 ? AsciiUpper(location) : AsciiLower(location);
}

Error DatasetNotFound(const DatasetName& name) {
  return {Reason::kNotFound, "Not found: Dataset " + name.ToString()};
}
Error TableNotFound(const TableName& name) {
  return {Reason::kNotFound, "Not found: Table " + name.ToString()};
}
Error DatasetExists(const DatasetName& name) {
  return {Reason::kDuplicate, "Already Exists: Dataset " + name.ToString()};
}
Error TableExists(const TableName& name) {
  return {Reason::kDuplicate, "Already Exists: Table " + name.ToString()};
}

Decorated::Decorated(const TableName& given) : name(given) {
  const size_t mark = given.table.find_first_of("$@");
  if (mark == std::string::npos) return;
  if (mark + 1 == given.table.size()) throw Invalid("Invalid table decorator: " + given.table);
  name.table.resize(mark);
  (given.table[mark] == '$' ? partition : time) = given.table.substr(mark + 1);
}

void Transcode(JsonCodec& codec, DatasetName& name) {
  codec.Member("projectId", name.project);
  codec.Required("datasetId", name.dataset);
}

void Transcode(JsonCodec& codec, TableName& name) {
  codec.Member("projectId", name.project);
  codec.Required("datasetId", name.dataset);
  codec.Required("tableId", name.table);
}

void Transcode(JsonCodec& codec, RoutineReference& reference) {
  codec.Member("projectId", reference.name.project);
  codec.Member("datasetId", reference.name.dataset);
  codec.Member("routineId", reference.name.table);
}

void Transcode(JsonCodec& codec, PolicyReference& reference) {
  codec.Member("projectId", reference.table.project);
  codec.Member("datasetId", reference.table.dataset);
  codec.Member("tableId", reference.table.table);
  codec.Required("policyId", reference.id);
}

std::string ProjectNumber(const std::string& project) {
  constexpr uint64_t kLeast = 100'000'000'000;
  return std::to_string(kLeast + std::hash<std::string>()(project) % (9 * kLeast));
}

}  // namespace nq
