#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/bytes/compression.h"
#include "types/schema.h"

namespace nq::formats {

enum class ExportFormat { kCsv, kJson, kAvro, kParquet };

// How Avro holds DATE, TIME, DATETIME and TIMESTAMP.
enum class AvroTimes {
  kLogicalTypes,
  kTextButTimestamps,  // an extract job without logical types
  kText,               // EXPORT DATA without them
};

// How exported files are written.
struct FileOptions {
  ExportFormat format = ExportFormat::kCsv;
  Compression compression = Compression::kNone;
  bool header = true;
  std::string delimiter = ",";
  AvroTimes avro_times = AvroTimes::kLogicalTypes;
};

// These read an option's value, in any case, and give nothing if it is not valid.
std::optional<ExportFormat> ExportFormatNamed(std::string_view name);
std::optional<Compression> CompressionNamed(std::string_view name, ExportFormat format);
std::optional<std::string> DelimiterNamed(std::string_view name);
inline constexpr std::string_view kDelimiterRule =
    "It must be one character other than a quote or a line break, or \\t or tab.";

std::string_view ExportFormatName(ExportFormat format);
// For messages: "NONE, GZIP".
std::string CompressionChoices(ExportFormat format);

// Throws Invalid, naming the column, unless the format can hold the schema.
void CheckExportable(const Schema& schema, ExportFormat format);

}  // namespace nq::formats
