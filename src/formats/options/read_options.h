#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "types/civil.h"
#include "types/schema.h"

namespace nq::formats {

enum class SourceFormat { kCsv, kJson, kAvro, kParquet, kOrc, kDatastoreBackup };
enum class ColumnMatch { kPosition, kName };
enum class CharacterMap { kStrict, kV1, kV2 };
enum class HiveMode { kAuto, kStrings, kCustom };

struct CsvOptions {
  std::optional<std::string> delimiter;  // one character; a comma unless detected otherwise
  std::optional<char> quote = '"';
  bool allow_quoted_newlines = false;
  bool allow_jagged_rows = false;
  bool preserve_control_characters = false;
  std::optional<int64_t> skip_leading_rows;
  std::vector<std::string> null_markers = {""};
  std::optional<ColumnMatch> column_match;
};

// How CSV and JSON files spell times. A format holds the elements of CAST ... FORMAT, or is empty.
struct TimeSpelling {
  TimeZone zone;
  std::string date_format;
  std::string time_format;
  std::string datetime_format;
  std::string timestamp_format;
};

struct HiveOptions {
  HiveMode mode = HiveMode::kAuto;
  std::string uri_prefix;
  bool requires_filter = false;
};

// What a load job, LOAD DATA or an external table says about its files.
struct ReadOptions {
  // Reads `configuration.load` or `externalDataConfiguration`. Throws Invalid.
  static ReadOptions FromJson(const Json& configuration);
  bool self_describing() const { return format != SourceFormat::kCsv && format != SourceFormat::kJson; }

  std::vector<std::string> uris;
  bool uris_are_manifests = false;
  SourceFormat format = SourceFormat::kCsv;
  Schema schema;  // empty to take it from the files
  bool autodetect = false;
  int64_t max_bad_records = 0;
  bool ignore_unknown_values = false;
  CharacterMap character_map = CharacterMap::kStrict;
  std::optional<HiveOptions> hive;
  bool with_file_name = false;  // adds a last column, _FILE_NAME

  // CSV and JSON
  std::string encoding = "UTF-8";
  TimeSpelling times;
  CsvOptions csv;
  bool geojson = false;

  // Self-describing formats
  std::vector<TypeKind> decimal_targets;  // in order of preference; never empty
  std::string reference_schema_uri;
  Schema destination_schema;              // of the table that the rows are added to, if any
  bool keeps_destination_schema = false;  // it has one, to which no field may be added
  bool avro_logical_types = false;
  bool list_inference = false;
  bool enum_as_string = false;
  bool map_as_array = false;
  std::vector<std::string> projection_fields;
};

}  // namespace nq::formats
