#include "formats/options/file_options.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "formats/options/export_errors.h"

namespace nq::formats {
namespace {

constexpr std::array<std::string_view, 4> kFormatNames = {"CSV", "JSON", "AVRO", "PARQUET"};

std::vector<Compression> CompressionsOf(ExportFormat format) {
  using enum Compression;
  if (format == ExportFormat::kAvro) return {kNone, kDeflate, kSnappy};
  if (format == ExportFormat::kParquet) return {kNone, kSnappy, kGzip, kZstd};
  return {kNone, kGzip};
}

bool IsAvroName(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_allowed = [&](char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_allowed);
}

}  // namespace

std::optional<ExportFormat> ExportFormatNamed(std::string_view name) {
  if (EqualsIgnoreCase(name, "NEWLINE_DELIMITED_JSON")) return ExportFormat::kJson;
  for (size_t i = 0; i < kFormatNames.size(); ++i) {
    if (EqualsIgnoreCase(name, kFormatNames[i])) return static_cast<ExportFormat>(i);
  }
  return std::nullopt;
}

std::optional<Compression> CompressionNamed(std::string_view name, ExportFormat format) {
  for (const Compression compression : CompressionsOf(format)) {
    if (EqualsIgnoreCase(name, CompressionName(compression))) return compression;
  }
  return std::nullopt;
}

std::optional<std::string> DelimiterNamed(std::string_view name) {
  if (name == "\\t" || EqualsIgnoreCase(name, "tab")) return "\t";
  if (Utf8Length(name) != 1 || name.find_first_of("\"\r\n") != std::string_view::npos) return std::nullopt;
  return std::string(name);
}

std::string_view ExportFormatName(ExportFormat format) { return kFormatNames[static_cast<size_t>(format)]; }

std::string CompressionChoices(ExportFormat format) {
  std::vector<std::string> names;
  for (const Compression compression : CompressionsOf(format))
    names.emplace_back(CompressionName(compression));
  return Join(names, ", ");
}

void CheckExportable(const Schema& schema, ExportFormat format) {
  for (const Field& field : schema) {
    const bool is_struct = field.kind == TypeKind::kStruct;
    if (format == ExportFormat::kCsv) {
      if (is_struct || field.mode == Mode::kRepeated) throw errors::NestedColumnInCsv(field);
      continue;
    }
    if (format == ExportFormat::kParquet &&
        (field.kind == TypeKind::kInterval || field.kind == TypeKind::kRange ||
         (is_struct && field.fields.empty()))) {
      throw errors::TypeNotExportable(field, "parquet");
    }
    if (field.kind == TypeKind::kRange) throw errors::TypeNotExportable(field, ExportFormatName(format));
    if (format == ExportFormat::kAvro && !IsAvroName(field.name)) throw errors::NotAnAvroName(field);
    CheckExportable(field.fields, format);
  }
}

}  // namespace nq::formats
