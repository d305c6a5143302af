#include "statements/file_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/json_fields.h"
#include "base/text.h"
#include "formats/options/read_options.h"

namespace nq::statements {
namespace {

enum class Takes { kString, kBool, kInt, kStrings };

struct FileOption {
  std::string_view name;
  Takes takes;
  const char* member;  // as a JSON pointer
};

constexpr FileOption kFileOptions[] = {
    {"allow_jagged_rows", Takes::kBool, "/csvOptions/allowJaggedRows"},
    {"allow_quoted_newlines", Takes::kBool, "/csvOptions/allowQuotedNewlines"},
    {"column_name_character_map", Takes::kString, "/columnNameCharacterMap"},
    {"compression", Takes::kString, "/compression"},
    {"date_format", Takes::kString, "/dateFormat"},
    {"datetime_format", Takes::kString, "/datetimeFormat"},
    {"decimal_target_types", Takes::kStrings, "/decimalTargetTypes"},
    {"enable_list_inference", Takes::kBool, "/parquetOptions/enableListInference"},
    {"enable_logical_types", Takes::kBool, "/avroOptions/useAvroLogicalTypes"},
    {"encoding", Takes::kString, "/csvOptions/encoding"},
    {"enum_as_string", Takes::kBool, "/parquetOptions/enumAsString"},
    {"field_delimiter", Takes::kString, "/csvOptions/fieldDelimiter"},
    {"file_set_spec_type", Takes::kString, "/fileSetSpecType"},
    {"format", Takes::kString, "/sourceFormat"},
    {"hive_partition_uri_prefix", Takes::kString, "/hivePartitioningOptions/sourceUriPrefix"},
    {"ignore_unknown_values", Takes::kBool, "/ignoreUnknownValues"},
    {"json_extension", Takes::kString, "/jsonExtension"},
    {"map_target_type", Takes::kString, "/parquetOptions/mapTargetType"},
    {"max_bad_records", Takes::kInt, "/maxBadRecords"},
    {"metadata_cache_mode", Takes::kString, "/metadataCacheMode"},
    {"null_marker", Takes::kString, "/csvOptions/nullMarker"},
    {"null_markers", Takes::kStrings, "/csvOptions/nullMarkers"},
    {"object_metadata", Takes::kString, "/objectMetadata"},
    {"preserve_ascii_control_characters", Takes::kBool, "/csvOptions/preserveAsciiControlCharacters"},
    {"projection_fields", Takes::kStrings, "/projectionFields"},
    {"quote", Takes::kString, "/csvOptions/quote"},
    {"reference_file_schema_uri", Takes::kString, "/referenceFileSchemaUri"},
    {"require_hive_partition_filter", Takes::kBool, "/hivePartitioningOptions/requirePartitionFilter"},
    {"skip_leading_rows", Takes::kInt, "/csvOptions/skipLeadingRows"},
    {"source_column_match", Takes::kString, "/csvOptions/sourceColumnMatch"},
    {"time_format", Takes::kString, "/timeFormat"},
    {"time_zone", Takes::kString, "/timeZone"},
    {"timestamp_format", Takes::kString, "/timestampFormat"},
    {"uris", Takes::kStrings, "/sourceUris"},
};

const FileOption* FindFileOption(std::string_view name) {
  const auto* found = std::find_if(std::begin(kFileOptions), std::end(kFileOptions),
                                   [name](const FileOption& option) { return option.name == name; });
  return found == std::end(kFileOptions) ? nullptr : found;
}

Json Evaluate(Scope& scope, const sql::ast::Expr& expr, Takes takes) {
  const Type type = takes == Takes::kStrings ? Type::Array(TypeKind::kString)
                    : takes == Takes::kBool  ? TypeKind::kBool
                    : takes == Takes::kInt   ? TypeKind::kInt64
                                             : TypeKind::kString;
  const Value value = sql::EvaluateConstant(expr, scope.environment(), type);
  if (value.is_null()) return nullptr;
  if (takes == Takes::kBool) return value.boolean();
  if (takes == Takes::kInt) return value.int64();
  if (takes == Takes::kString) return value.string();
  Json list = Json::array();
  for (const Value& item : value.items()) list.push_back(item.is_null() ? "" : item.string());
  return list;
}

// Where SQL's words or groups are not the API's.
void Respell(Json& configuration) {
  std::string format = AsciiUpper(configuration["sourceFormat"].get<std::string>());
  if (format == "JSON") format = "NEWLINE_DELIMITED_JSON";
  configuration["sourceFormat"] = format;
  if (const auto spec = FindString(configuration, "fileSetSpecType")) {
    configuration["fileSetSpecType"] = "FILE_SET_SPEC_TYPE_" + AsciiUpper(*spec);
  }
  if (format == "NEWLINE_DELIMITED_JSON" && ObjectOrEmpty(configuration, "csvOptions").contains("encoding")) {
    const Json encoding = configuration["csvOptions"]["encoding"];
    configuration["jsonOptions"] = {{"encoding", encoding}};
    configuration["csvOptions"].erase("encoding");
    if (configuration["csvOptions"].empty()) configuration.erase("csvOptions");
  }
  for (const auto& [group, owner] :
       {std::pair("csvOptions", "CSV"), {"avroOptions", "AVRO"}, {"parquetOptions", "PARQUET"}}) {
    if (format == owner || !configuration.contains(group)) continue;
    const std::string member = fmt::format("/{}/{}", group, configuration[group].begin().key());
    for (const FileOption& option : kFileOptions) {
      if (option.member == member)
        throw QueryError(fmt::format("Option '{}' applies only to the format {}", option.name, owner));
    }
  }
}

void AddPartitionColumns(const std::optional<Schema>& columns, Json& configuration) {
  std::optional<std::string> prefix =
      FindString(ObjectOrEmpty(configuration, "hivePartitioningOptions"), "sourceUriPrefix");
  if (columns.has_value() != prefix.has_value()) {
    throw QueryError(
        "WITH PARTITION COLUMNS and the option hive_partition_uri_prefix must be given together");
  }
  if (!columns) return;
  for (const Field& column : *columns) {
    *prefix +=
        fmt::format("{}{{{}:{}}}", prefix->ends_with('/') ? "" : "/", column.name, KindName(column.kind));
  }
  Json& hive = configuration["hivePartitioningOptions"];
  hive["mode"] = columns->empty() ? "AUTO" : "CUSTOM";
  hive["sourceUriPrefix"] = *prefix;
}

}  // namespace

bool IsFileOption(std::string_view name) { return FindFileOption(name) != nullptr; }

Json FileOptionsOf(const Json& configuration) {
  Json options = Json::object();
  for (const FileOption& option : kFileOptions) {
    const Json::json_pointer pointer(option.member);
    if (!configuration.contains(pointer) || configuration[pointer].is_null()) continue;
    const Json& owner = configuration[pointer.parent_pointer()];
    options[option.name] =
        option.takes == Takes::kInt ? Json(*FindInt(owner, pointer.back())) : configuration[pointer];
  }
  return options;
}

Json ExternalConfigurationFrom(Scope& scope, const std::vector<const sql::ast::Option*>& options,
                               const std::optional<Schema>& partition_columns) {
  Json configuration = Json::object();
  std::set<std::string> seen;
  for (const sql::ast::Option* option : options) {
    const std::string name = AsciiLower(option->name.text);
    const FileOption* known = FindFileOption(name);
    if (known == nullptr)
      throw QueryError(fmt::format("Unknown option: {}", option->name.text), option->name.position);
    if (!seen.insert(name).second)
      throw QueryError(fmt::format("Duplicate option specified for '{}'", name), option->name.position);
    Json value = Evaluate(scope, *option->value, known->takes);
    if (!value.is_null()) configuration[Json::json_pointer(known->member)] = std::move(value);
  }
  if (ArrayOrEmpty(configuration, "sourceUris").empty())
    throw QueryError("Option 'uris' is missing or empty.");
  if (FindString(configuration, "sourceFormat").value_or("").empty())
    throw QueryError("Option 'format' is missing or empty.");
  Respell(configuration);
  AddPartitionColumns(partition_columns, configuration);
  formats::ReadOptions::FromJson(configuration);  // for its checks
  return configuration;
}

}  // namespace nq::statements
