#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json.h"

namespace nq {

class JsonCodec;

struct DatasetName {
  std::string ToString() const { return project + ":" + dataset; }
  auto operator<=>(const DatasetName&) const = default;

  std::string project;
  std::string dataset;
};

// Also names a routine.
struct TableName {
  DatasetName parent() const { return {project, dataset}; }
  std::string ToString() const { return project + ":" + dataset + "." + table; }
  auto operator<=>(const TableName&) const = default;

  std::string project;
  std::string dataset;
  std::string table;
};

// The API's DatasetReference and TableReference. Reading throws Invalid.
Json ToJson(const DatasetName& name);
Json ToJson(const TableName& name);
DatasetName DatasetNameFrom(const Json& reference, const std::string& default_project);
TableName TableNameFrom(const Json& reference, const std::string& default_project);

// Throw Invalid unless something new may have the name.
void ValidateName(const DatasetName& name);
void ValidateName(const TableName& name);

// The same for an id of letters, digits and underscores. `kind` is for the message: "routine".
void ValidateWord(std::string_view kind, const std::string& id);

// A session's temporary tables are in a hidden dataset: this prefix and 40 hexadecimal digits.
inline constexpr std::string_view kTemporaryPrefix = "_script";
inline constexpr size_t kTemporaryDigits = 40;
bool IsTemporary(const DatasetName& name);

// "us" is "US", and "US-EAST1" is "us-east1".
std::string CanonicalLocation(const std::string& location);

Error DatasetNotFound(const DatasetName& name);
Error TableNotFound(const TableName& name);
Error DatasetExists(const DatasetName& name);
Error TableExists(const TableName& name);

// "t$20240131" or "t@1706659200000", taken apart.
struct Decorated {
  explicit Decorated(const TableName& given);

  TableName name;
  std::string partition;
  std::string time;
};

// The API spells the names of a routine and of a row access policy in ways of their own.
struct RoutineReference {
  TableName name;
};

struct PolicyReference {
  TableName table;
  std::string id;
};

// A project that is left out stays empty.
void Transcode(JsonCodec& codec, DatasetName& name);
void Transcode(JsonCodec& codec, TableName& name);
void Transcode(JsonCodec& codec, RoutineReference& reference);
void Transcode(JsonCodec& codec, PolicyReference& reference);

// Twelve digits that stay the same for a project.
std::string ProjectNumber(const std::string& project);

}  // namespace nq
