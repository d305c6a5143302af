#include "formats/hive_partitions.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/cells/cell_parser.h"
#include "formats/cells/type_guess.h"

namespace nq::formats {
namespace {

constexpr std::string_view kNullFolder = "__HIVE_DEFAULT_PARTITION__";

struct Path {
  std::vector<std::string> keys;
  std::vector<std::string> values;
};

std::string Unescape(const std::string& text) {
  int length = 0;
  const std::unique_ptr<char, void (*)(void*)> plain(curl_easy_unescape(nullptr, text.c_str(), 0, &length),
                                                     curl_free);
  return {plain.get(), static_cast<size_t>(length)};
}

Path PathOf(const std::string& uri, const std::string& prefix) {
  if (!uri.starts_with(prefix)) {
    throw Invalid(
        fmt::format("The file '{}' is not below the hive partition sourceUriPrefix '{}'", uri, prefix));
  }
  std::vector<std::string> folders = Split(std::string_view(uri).substr(prefix.size()), '/');
  if (!folders.empty()) folders.pop_back();
  Path path;
  for (const std::string& folder : folders) {
    const size_t equals = folder.find('=');
    if (equals == std::string::npos) continue;
    path.keys.push_back(folder.substr(0, equals));
    path.values.push_back(Unescape(folder.substr(equals + 1)));
  }
  return path;
}

// Reads "{key:TYPE}/{key:TYPE}".
Schema DeclaredKeys(std::string_view declarations) {
  Schema keys;
  for (const std::string& part : Split(declarations, '/')) {
    if (part.empty()) continue;
    const size_t colon = part.find(':');
    const bool braced = part.starts_with('{') && part.ends_with('}') && colon != std::string::npos;
    const auto kind = braced ? KindFromName(part.substr(colon + 1, part.size() - colon - 2)) : std::nullopt;
    if (!kind || *kind >= TypeKind::kRange) {
      throw Invalid(
          fmt::format("Invalid hive partition key '{}' in sourceUriPrefix: expected {{name:TYPE}}", part));
    }
    keys.push_back({.name = part.substr(1, colon - 1), .kind = *kind});
  }
  return keys;
}

TypeKind DetectKind(const std::vector<Path>& paths, size_t key, const CellParser& parser) {
  TypeGuess guess;
  for (const Path& path : paths) {
    if (key < path.values.size() && path.values[key] != kNullFolder)
      guess.See(GuessKind(path.values[key], parser));
  }
  const TypeKind kind = guess.kind();
  const bool detected = kind == TypeKind::kInt64 || kind == TypeKind::kDate || kind == TypeKind::kTimestamp;
  return detected ? kind : TypeKind::kString;
}

std::vector<std::string> NamesOf(const Schema& keys) {
  std::vector<std::string> names;
  for (const Field& key : keys) names.push_back(key.name);
  return names;
}

std::vector<Value> ValuesOf(const Path& path, const Schema& keys, const CellParser& parser,
                            engine::Batch& scratch) {
  std::vector<Value> values;
  for (size_t i = 0; i < keys.size(); ++i) {
    const std::string& text = path.values[i];
    engine::VectorWriter writer = scratch.writer(i);
    if (text == kNullFolder) {
      writer.SetNull(0);
    } else if (!IsValidUtf8(text) || !parser.Parse(keys[i], text, writer, 0)) {
      throw Invalid(fmt::format("Invalid value '{}' for the hive partition key '{}' of type {}", text,
                                keys[i].name, KindName(keys[i].kind)));
    }
    values.push_back(scratch.reader(i).GetValue(0, keys[i].type()));
  }
  return values;
}

}  // namespace

HivePartitions::HivePartitions(const std::vector<InputFile>& files, const ReadOptions& options) {
  if (!options.hive) return;
  const HiveOptions& hive = *options.hive;
  const size_t brace = hive.mode == HiveMode::kCustom ? hive.uri_prefix.find('{') : std::string::npos;
  const std::string prefix = hive.uri_prefix.substr(0, brace);
  // Empty files are markers such as _SUCCESS, which are never read and may lie outside the partitions.
  std::vector<Path> paths;
  paths.reserve(files.size());
  for (const InputFile& file : files) paths.push_back(file.size > 0 ? PathOf(file.uri, prefix) : Path());
  const auto first =
      std::find_if(files.begin(), files.end(), [](const InputFile& file) { return file.size > 0; });

  const CellParser parser({}, TextDialect::kJson);
  if (brace != std::string::npos) {
    keys_ = DeclaredKeys(std::string_view(hive.uri_prefix).substr(brace));
  } else if (first == files.end()) {
    return;
  } else if (hive.mode != HiveMode::kCustom) {
    for (const std::string& name : paths[first - files.begin()].keys) {
      const bool detect = hive.mode == HiveMode::kAuto;
      keys_.push_back(
          {.name = name, .kind = detect ? DetectKind(paths, keys_.size(), parser) : TypeKind::kString});
    }
  }
  if (keys_.empty() || keys_.size() > limits::kHivePartitionKeys) {
    throw Invalid(
        fmt::format("Hive partitioning needs 1 to {} partition keys after the sourceUriPrefix '{}'; found {}",
                    limits::kHivePartitionKeys, hive.uri_prefix, keys_.size()));
  }

  const std::vector<std::string> names = NamesOf(keys_);
  for (Field& key : keys_) {
    if (const std::optional<size_t> given = FindField(options.schema, key.name)) key = options.schema[*given];
    if (key.kind == TypeKind::kStruct || key.mode == Mode::kRepeated) {
      throw Invalid(fmt::format("The hive partition key '{}' cannot be a record or repeated", key.name));
    }
  }
  engine::Batch scratch(TypesOf(keys_));
  values_.resize(files.size());
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].size == 0) continue;
    if (paths[i].keys != names) {
      throw Invalid(
          fmt::format("Partition keys should be invariant across all files. Expected [{}], found [{}] in {}",
                      Join(names, ", "), Join(paths[i].keys, ", "), files[i].uri));
    }
    values_[i] = ValuesOf(paths[i], keys_, parser, scratch);
  }
}

void HivePartitions::Fill(size_t file, size_t first_column, engine::Batch& batch) const {
  const size_t rows = batch.rows();
  for (size_t key = 0; key < keys_.size(); ++key) {
    engine::VectorWriter writer = batch.writer(first_column + key);
    for (size_t row = 0; row < rows; ++row) writer.SetValue(row, values_[file][key]);
  }
}

}  // namespace nq::formats
