#include "formats/options/read_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/notices.h"
#include "base/text.h"

namespace nq::formats {
namespace {

template <typename T>
using Choices = std::initializer_list<std::pair<std::string_view, T>>;

template <typename T>
T Choose(std::string_view key, std::string_view value, Choices<T> choices) {
  std::vector<std::string> names;
  for (const auto& [name, choice] : choices) {
    if (EqualsIgnoreCase(name, value)) return choice;
    names.emplace_back(name);
  }
  throw Invalid(fmt::format("Invalid value for {}: '{}' is not a valid value. Expected one of: {}", key,
                            value, Join(names, ", ")));
}

template <typename T>
std::optional<T> FindChoice(const Json& object, std::string_view key, Choices<T> choices) {
  const std::string value = FindString(object, key).value_or("");
  if (value.empty() || value.ends_with("_UNSPECIFIED")) return std::nullopt;
  return Choose(key, value, choices);
}

std::optional<int64_t> FindCount(const Json& object, std::string_view key) {
  const std::optional<int64_t> count = FindInt(object, key);
  if (count && *count < 0) throw Invalid(fmt::format("Invalid value for {}: {} is negative", key, *count));
  return count;
}

bool IsSet(const Json& object, std::string_view key) { return FindBool(object, key).value_or(false); }

std::string FirstCharacter(const std::string& text) {
  size_t length = 1;
  while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
  return text.substr(0, length);
}

std::optional<std::string> DelimiterOf(const Json& json) {
  const std::string given = FindString(json, "fieldDelimiter").value_or("");
  if (given.empty()) return std::nullopt;
  if (given == "\\t" || given == "tab") return "\t";
  std::string delimiter = FirstCharacter(given);
  if (delimiter == "\n" || delimiter == "\r") throw Invalid("fieldDelimiter cannot be a line break");
  if (delimiter != given) {
    Notify(fmt::format("Only the first character of fieldDelimiter '{}' separates fields", given));
  }
  return delimiter;
}

CsvOptions CsvOptionsOf(const Json& json) {
  CsvOptions csv;
  csv.delimiter = DelimiterOf(json);
  if (const std::optional<std::string> quote = FindString(json, "quote")) {
    if (quote->size() > 1) throw Invalid(fmt::format("quote must be one ASCII character, not '{}'", *quote));
    csv.quote = quote->empty() ? std::nullopt : std::optional(quote->front());
  }
  if (csv.quote == csv.delimiter.value_or(",").front()) throw Invalid("quote and fieldDelimiter must differ");
  csv.allow_quoted_newlines = IsSet(json, "allowQuotedNewlines");
  csv.allow_jagged_rows = IsSet(json, "allowJaggedRows");
  csv.preserve_control_characters = IsSet(json, "preserveAsciiControlCharacters");
  csv.skip_leading_rows = FindCount(json, "skipLeadingRows");
  csv.column_match = FindChoice<ColumnMatch>(
      json, "sourceColumnMatch", {{"POSITION", ColumnMatch::kPosition}, {"NAME", ColumnMatch::kName}});

  const std::string marker = FindString(json, "nullMarker").value_or("");
  std::vector<std::string> markers = StringList(json, "nullMarkers");
  if (!marker.empty() && !markers.empty()) throw Invalid("nullMarker and nullMarkers cannot both be set");
  if (markers.empty()) markers.push_back(marker);
  csv.null_markers = std::move(markers);
  return csv;
}

TimeSpelling TimeSpellingOf(const Json& json) {
  TimeSpelling times;
  if (const std::string name = FindString(json, "timeZone").value_or(""); !name.empty()) {
    const std::optional<TimeZone> zone = TimeZone::Find(name);
    if (!zone) throw Invalid(fmt::format("Invalid time zone: {}", name));
    times.zone = *zone;
  }
  times.date_format = FindString(json, "dateFormat").value_or("");
  times.time_format = FindString(json, "timeFormat").value_or("");
  times.datetime_format = FindString(json, "datetimeFormat").value_or("");
  times.timestamp_format = FindString(json, "timestampFormat").value_or("");
  return times;
}

std::vector<TypeKind> DecimalTargetsOf(const Json& json, SourceFormat format) {
  std::vector<TypeKind> targets;
  for (const std::string& name : StringList(json, "decimalTargetTypes")) {
    const auto kind = Choose<TypeKind>("decimalTargetTypes", name,
                                       {{"NUMERIC", TypeKind::kNumeric},
                                        {"BIGNUMERIC", TypeKind::kBigNumeric},
                                        {"STRING", TypeKind::kString}});
    if (std::count(targets.begin(), targets.end(), kind) > 0) {
      throw Invalid(fmt::format("decimalTargetTypes lists {} twice", name));
    }
    targets.push_back(kind);
  }
  if (targets.empty()) {
    targets.push_back(TypeKind::kNumeric);
    if (format == SourceFormat::kOrc) targets.push_back(TypeKind::kString);
  }
  std::sort(targets.begin(), targets.end());
  return targets;
}

std::optional<HiveOptions> HiveOptionsOf(const Json& configuration) {
  const Json& json = ObjectOrEmpty(configuration, "hivePartitioningOptions");
  const auto mode = FindChoice<HiveMode>(
      json, "mode",
      {{"AUTO", HiveMode::kAuto}, {"STRINGS", HiveMode::kStrings}, {"CUSTOM", HiveMode::kCustom}});
  std::string prefix = FindString(json, "sourceUriPrefix").value_or("");
  const bool requires_filter = IsSet(json, "requirePartitionFilter");
  if (!mode && prefix.empty()) return std::nullopt;
  if (prefix.empty()) throw Invalid("hivePartitioningOptions needs a sourceUriPrefix");
  return HiveOptions{mode.value_or(HiveMode::kAuto), std::move(prefix), requires_filter};
}

// BigQuery has no source format with which a load could read Bigtable.
void RefuseBigtable(const Json& json, std::string_view format) {
  const auto is_bigtable = [](const std::string& uri) {
    return uri.starts_with("https://googleapis.com/bigtable/") ||
           uri.starts_with("https://bigtable.googleapis.com/");
  };
  if (format == "BIGTABLE" || format == "CLOUD_BIGTABLE" ||
      std::ranges::any_of(StringList(json, "sourceUris"), is_bigtable)) {
    throw Invalid(
        "Bigtable cannot be loaded or read as files. Query it through an external table, whose format is "
        "BIGTABLE in the API and CLOUD_BIGTABLE in SQL.");
  }
}

SourceFormat FormatOf(const Json& json) {
  const std::string name = AsciiUpper(FindString(json, "sourceFormat").value_or(""));
  RefuseBigtable(json, name);
  for (const char* elsewhere : {"GOOGLE_SHEETS", "ICEBERG", "DELTA_LAKE"}) {
    // Refuses: Google Drive, Google Sheets and Delta Lake as sources, and a load from Iceberg
    if (name == elsewhere) throw Unsupported(fmt::format("The source format {}", name));
  }
  return FindChoice<SourceFormat>(json, "sourceFormat",
                                  {{"CSV", SourceFormat::kCsv},
                                   {"NEWLINE_DELIMITED_JSON", SourceFormat::kJson},
                                   {"AVRO", SourceFormat::kAvro},
                                   {"PARQUET", SourceFormat::kParquet},
                                   {"ORC", SourceFormat::kOrc},
                                   {"DATASTORE_BACKUP", SourceFormat::kDatastoreBackup}})
      .value_or(SourceFormat::kCsv);
}

void RefuseUnsupported(const Json& json) {
  for (const char* key : {"schemaInline", "objectMetadata"}) {
    if (!FindString(json, key).value_or("").empty()) throw Unsupported(fmt::format("The option {}", key));
  }
  if (IsSet(json, "copyFilesOnly")) throw Unsupported("The option copyFilesOnly");
  for (const Json& precision : ArrayOrEmpty(json, "timestampTargetPrecision")) {
    if (precision != 6 && precision != "6") throw Unsupported("A timestampTargetPrecision other than 6");
  }
}

// An external table keeps a format's options in a member of their own; a load job has them beside the rest.
const Json& Group(const Json& configuration, std::string_view key) {
  const Json* group = FindObject(configuration, key);
  return group != nullptr ? *group : configuration;
}

}  // namespace

ReadOptions ReadOptions::FromJson(const Json& configuration) {
  RefuseUnsupported(configuration);
  ReadOptions options;
  options.uris = StringList(configuration, "sourceUris");
  if (options.uris.size() > limits::kLoadUris) {
    throw Invalid(
        fmt::format("Too many sources provided: {}. Limit is {}.", options.uris.size(), limits::kLoadUris));
  }
  options.uris_are_manifests = FindChoice<bool>(configuration, "fileSetSpecType",
                                                {{"FILE_SET_SPEC_TYPE_FILE_SYSTEM_MATCH", false},
                                                 {"FILE_SET_SPEC_TYPE_NEW_LINE_DELIMITED_MANIFEST", true}})
                                   .value_or(false);
  options.format = FormatOf(configuration);
  if (const Json* schema = FindObject(configuration, "schema")) options.schema = SchemaFromJson(*schema);
  options.autodetect = IsSet(configuration, "autodetect");
  options.max_bad_records = FindCount(configuration, "maxBadRecords").value_or(0);
  options.ignore_unknown_values = IsSet(configuration, "ignoreUnknownValues");
  options.character_map =
      FindChoice<CharacterMap>(
          configuration, "columnNameCharacterMap",
          {{"STRICT", CharacterMap::kStrict}, {"V1", CharacterMap::kV1}, {"V2", CharacterMap::kV2}})
          .value_or(CharacterMap::kStrict);
  options.hive = HiveOptionsOf(configuration);

  const Json& text =
      Group(configuration, options.format == SourceFormat::kJson ? "jsonOptions" : "csvOptions");
  options.encoding = FindChoice<const char*>(text, "encoding",
                                             {{"UTF-8", "UTF-8"},
                                              {"ISO-8859-1", "ISO-8859-1"},
                                              {"UTF-16BE", "UTF-16BE"},
                                              {"UTF-16LE", "UTF-16LE"},
                                              {"UTF-32BE", "UTF-32BE"},
                                              {"UTF-32LE", "UTF-32LE"}})
                         .value_or("UTF-8");
  options.times = TimeSpellingOf(configuration);
  options.csv = CsvOptionsOf(text);
  options.geojson = FindChoice<bool>(configuration, "jsonExtension", {{"GEOJSON", true}}).value_or(false);
  if (options.geojson && options.format != SourceFormat::kJson) {
    throw Invalid("jsonExtension applies only to the source format NEWLINE_DELIMITED_JSON");
  }
  // Read for its check alone: gzip is recognised by a file's first bytes.
  FindChoice<bool>(configuration, "compression", {{"NONE", false}, {"GZIP", true}});

  options.decimal_targets = DecimalTargetsOf(configuration, options.format);
  options.reference_schema_uri = FindString(configuration, "referenceFileSchemaUri").value_or("");
  options.avro_logical_types = IsSet(Group(configuration, "avroOptions"), "useAvroLogicalTypes");
  const Json& parquet = ObjectOrEmpty(configuration, "parquetOptions");
  options.list_inference = IsSet(parquet, "enableListInference");
  options.enum_as_string = IsSet(parquet, "enumAsString");
  options.map_as_array =
      FindChoice<bool>(parquet, "mapTargetType", {{"ARRAY_OF_STRUCT", true}}).value_or(false);
  options.projection_fields = StringList(configuration, "projectionFields");
  return options;
}

}  // namespace nq::formats
