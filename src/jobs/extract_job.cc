// The extract job: one table to files.

#include <fmt/format.h>

#include <algorithm>

#include "base/json_fields.h"
#include "base/limits.h"
#include "formats/sharded_sink.h"
#include "jobs/job_types.h"
#include "statements/logical_size.h"
#include "statements/scope.h"
#include "statements/table_reader.h"
#include "stores/object_store.h"

namespace nq::jobs {
namespace {

struct Extract {
  catalog::TableName table;
  std::vector<std::string> uris;
  formats::FileOptions file;
};

Error BadValue(std::string_view option, std::string_view value, std::string_view hint) {
  return Invalid(fmt::format("Invalid value for {}: '{}'. {}", option, value, hint));
}

Error BadDestinationUri(std::string_view uri, std::string_view hint) {
  return Invalid(
      fmt::format("Invalid extract destination URI '{}'. Must be a valid Google Cloud Storage path and "
                  "filename/pattern. {}",
                  uri, hint));
}

std::vector<std::string> UrisFrom(const Json& options) {
  std::vector<std::string> uris = StringList(options, "destinationUris");
  if (const auto uri = FindString(options, "destinationUri"); uri && uris.empty()) uris.push_back(*uri);
  if (uris.empty()) throw Invalid("Required parameter is missing: destinationUris");
  if (uris.size() > limits::kExtractUris) {
    throw Invalid(
        fmt::format("Too many destinationUris: {}. The limit is {}.", uris.size(), limits::kExtractUris));
  }
  for (const std::string& uri : uris) {
    const auto stars = std::count(uri.begin(), uri.end(), '*');
    if (stars > 1) throw BadDestinationUri(uri, "It may have only one *.");
    if (stars == 0 && uris.size() > 1) throw BadDestinationUri(uri, "Each of several URIs needs a *.");
  }
  return uris;
}

// Clients send printHeader and the like whatever the format, and BigQuery passes over them there.
formats::FileOptions FileOptionsFrom(const Json& options) {
  const std::string format_name = FindString(options, "destinationFormat").value_or("CSV");
  const auto format = formats::ExportFormatNamed(format_name);
  if (!format) {
    throw BadValue("destinationFormat", format_name, "Use CSV, NEWLINE_DELIMITED_JSON, AVRO or PARQUET.");
  }
  const std::string codec = FindString(options, "compression").value_or("NONE");
  const auto compression = formats::CompressionNamed(codec, *format);
  if (!compression) {
    throw BadValue("compression", codec,
                   fmt::format("Format {} takes {}.", format_name, formats::CompressionChoices(*format)));
  }
  const std::string separator = FindString(options, "fieldDelimiter").value_or(",");
  const auto delimiter = formats::DelimiterNamed(separator);
  if (!delimiter) throw BadValue("fieldDelimiter", separator, formats::kDelimiterRule);
  const bool logical_types = FindBool(options, "useAvroLogicalTypes").value_or(false);
  return {*format, *compression, FindBool(options, "printHeader").value_or(true), *delimiter,
          logical_types ? formats::AvroTimes::kLogicalTypes : formats::AvroTimes::kTextButTimestamps};
}

void CheckFlat(const Schema& schema) {
  for (const Field& field : schema) {
    if (field.kind == TypeKind::kStruct || field.mode == Mode::kRepeated) {
      throw Invalid("Operation cannot be performed on a nested schema. Field: " + field.name);
    }
  }
}

Json Run(const Extract& extract, statements::Services& services, const Context& context) {
  statements::Scope scope(services, context);
  const statements::Rows rows = statements::ScanTable(scope, extract.table).rows;
  if (extract.file.format == formats::ExportFormat::kCsv) CheckFlat(rows.schema);
  for (const std::string& uri : extract.uris) services.store.CheckUri(uri);

  formats::ShardedSink sink(extract.uris, services.settings.export_shard_bytes, rows.schema, extract.file,
                            scope.store().NewWriter(stores::IfExists::kReplace), *context.cancel);
  const auto source = scope.Read(rows);
  int64_t input_bytes = 0;
  while (auto batch = source->Next()) {
    input_bytes += statements::LogicalBytes(*batch, rows.schema);
    sink.Write(*std::move(batch));
  }
  sink.Commit();

  Json statistics;
  for (const int64_t count : sink.file_counts()) {
    statistics["destinationUriFileCounts"].push_back(std::to_string(count));
  }
  statistics["inputBytes"] = std::to_string(input_bytes);
  return statistics;
}

}  // namespace

Plan PlanExtract(const Submission& submission) {
  Json& options = submission.options;
  for (const std::string_view option : {"sourceModel", "modelExtractOptions"}) {
    if (FindMember(options, option) != nullptr)
      throw Unsupported(fmt::format("The extract option {}", option));
  }
  const Extract extract{
      catalog::TableNameFrom(RequireObject(options, "sourceTable"), submission.context.project),
      UrisFrom(options), FileOptionsFrom(options)};
  options["destinationUri"] = extract.uris[0];
  options["destinationUris"] = extract.uris;
  return {LocationOf(submission, extract.table.parent()),
          [extract, &services = submission.services](const Context& context, statements::JobLog&,
                                                     Report& report) {
            report.statistics = report.statistics.With("extract", Run(extract, services, context));
          }};
}

}  // namespace nq::jobs
