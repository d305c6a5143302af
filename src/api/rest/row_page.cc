#include "api/rest/row_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "api/rest/row_encoder.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/ordered_pipeline.h"
#include "base/text.h"
#include "types/text_form.h"
#include "warehouse/operation.h"
#include "warehouse/read/table_reader.h"
#include "warehouse/services.h"

namespace nq::api {
namespace {

TimestampFormat TimestampFormatFrom(bool use_int64, const std::string& name) {
  if (EqualsIgnoreCase(name, "ISO8601_STRING")) return TimestampFormat::kIso8601;
  if (EqualsIgnoreCase(name, "INT64")) return TimestampFormat::kMicros;
  if (EqualsIgnoreCase(name, "FLOAT64")) return TimestampFormat::kSeconds;
  if (!name.empty() && name != "TIMESTAMP_OUTPUT_FORMAT_UNSPECIFIED")
    throw Invalid(fmt::format("Invalid value for timestampOutputFormat: '{}'", name));
  return use_int64 ? TimestampFormat::kMicros : TimestampFormat::kSeconds;
}

std::optional<formats::WireFormat> ArrowFormatFrom(const Json& body) {
  using Codec = formats::WireFormat::Codec;
  const std::string format = FindString(body, "queryResultsFormat").value_or("STRUCT_ENCODING");
  if (format == "STRUCT_ENCODING" || format == "QUERY_RESULTS_FORMAT_UNSPECIFIED") return std::nullopt;
  if (format != "ARROW") throw Invalid(fmt::format("Invalid value for queryResultsFormat: '{}'", format));
  const std::string codec = FindString(ObjectOrEmpty(body, "arrowSerializationOptions"), "bufferCompression")
                                .value_or("COMPRESSION_UNSPECIFIED");
  if (codec == "LZ4_FRAME") return formats::WireFormat{.arrow_buffers = Codec::kLz4Frame};
  if (codec == "ZSTD") return formats::WireFormat{.arrow_buffers = Codec::kZstd};
  if (codec != "COMPRESSION_UNSPECIFIED")
    throw Invalid(fmt::format("Invalid value for bufferCompression: '{}'", codec));
  return formats::WireFormat{};
}

// Collects encoded rows after the start of a reply, until the page is full.
class Page {
 public:
  explicit Page(std::string& body) : body_(body) {}

  bool full() const { return full_; }
  int64_t rows() const { return rows_; }

  void Add(const formats::RowBuffer& encoded) {
    if (full_) return;
    size_t count = encoded.rows();
    const size_t at_least = rows_ == 0 ? 1 : 0;
    while (count > at_least && body_.size() + encoded.Rows(0, count).size() > limits::kPageBytes) --count;
    full_ = count < encoded.rows();
    if (rows_ == 0) body_ += R"(,"rows":[)";
    body_ += encoded.Rows(0, count).substr(at_least);  // the first row needs no comma
    rows_ += static_cast<int64_t>(count);
  }

 private:
  std::string& body_;
  int64_t rows_ = 0;
  bool full_ = false;
};

int64_t AppendRows(engine::BatchSource& source, const std::vector<Selection>& selected,
                   TimestampFormat timestamps, std::string& body) {
  const Schema& schema = source.schema();
  Page page(body);
  const auto first = source.Next();
  if (!first) return 0;
  // The first is encoded here, as most results have no second.
  page.Add(EncodeRows(*first, schema, selected, timestamps));
  OrderedPipeline<formats::RowBuffer> encoders;
  while (!page.full()) {
    auto batch = source.Next();
    if (!batch) break;
    body.reserve(limits::kPageBytes);
    encoders.Push([&, own = *std::move(batch)] { return EncodeRows(own, schema, selected, timestamps); });
    if (encoders.full()) page.Add(encoders.Pop());
  }
  while (!encoders.empty()) page.Add(encoders.Pop());
  if (page.rows() > 0) body += ']';
  return page.rows();
}

}  // namespace

PageRequest PageRequest::FromQueryString(const Request& request) {
  PageRequest page{
      .first = request.QueryCount("startIndex").value_or(0),
      .max_rows = request.QueryCount("maxResults"),
      .timestamps = TimestampFormatFrom(request.QueryFlag("formatOptions.useInt64Timestamp"),
                                        request.Query("formatOptions.timestampOutputFormat").value_or("")),
      .selected_fields = request.Query("selectedFields").value_or("")};
  if (const std::string token = request.Query("pageToken").value_or(""); !token.empty()) {
    page.first = ParseInt64(token).value_or(-1);
    if (page.first < 0) throw Invalid("Invalid page token.");
  }
  return page;
}

PageRequest PageRequest::FromBody(const Json& body) {
  const Json& format = ObjectOrEmpty(body, "formatOptions");
  const auto max_rows = FindInt(body, "maxResults");
  if (max_rows.value_or(0) < 0) throw Invalid("Invalid value for maxResults: it cannot be negative");
  return {.max_rows = max_rows,
          .timestamps = TimestampFormatFrom(FindBool(format, "useInt64Timestamp").value_or(false),
                                            FindString(format, "timestampOutputFormat").value_or("")),
          .arrow = ArrowFormatFrom(body)};
}

Response RowsResponse(warehouse::Services& services, const Context& context, const TableName& table,
                      const PageRequest& page, Json reply, bool with_schema) {
  warehouse::Operation operation(services, context);
  const int64_t count = std::min<int64_t>(page.max_rows.value_or(INT64_MAX), limits::kPageRows);
  const warehouse::TablePage read = ReadTable(operation, table, page.first, count);
  const std::vector<Selection> selected = Selection::Parse(read.rows->schema(), page.selected_fields);
  if (with_schema) reply["schema"] = SchemaToJson(SelectedSchema(read.rows->schema(), selected));
  reply["totalRows"] = std::to_string(read.total_rows);

  Response response = JsonResponse(reply);
  response.body.pop_back();
  const int64_t next = page.first + AppendRows(*read.rows, selected, page.timestamps, response.body);
  if (next < read.total_rows) response.body += fmt::format(R"(,"pageToken":"{}")", next);
  response.body += '}';
  return response;
}

Response ArrowResponse(warehouse::Services& services, const Context& context, const TableName& table,
                       const PageRequest& page, Json reply) {
  warehouse::Operation operation(services, context);
  const warehouse::TablePage read =
      ReadTable(operation, table, 0, std::min<int64_t>(page.max_rows.value_or(INT64_MAX), limits::kPageRows));
  const formats::RowSerializer serializer(read.rows->schema(), *page.arrow);
  // Half of a page, as base64 is larger.
  const formats::SerializedRows first = serializer.FirstArrowBatch(*read.rows, limits::kPageBytes / 2);
  reply.erase("schema");
  reply["totalRows"] = std::to_string(read.total_rows);
  reply["arrowSchema"]["serializedSchema"] = Base64Encode(serializer.schema_text());
  if (first.rows > 0) {
    reply["arrowRecordBatch"] = {{"serializedRecordBatch", Base64Encode(first.bytes)},
                                 {"rowCount", std::to_string(first.rows)}};
  }
  reply["pageRowCount"] = std::to_string(first.rows);
  if (first.rows < read.total_rows) reply["pageToken"] = std::to_string(first.rows);
  return JsonResponse(reply);
}

}  // namespace nq::api
