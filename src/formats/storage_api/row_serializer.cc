#include "formats/storage_api/row_serializer.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/json_fields.h"
#include "base/ordered_pipeline.h"
#include "base/text.h"
#include "formats/arrow/arrow_status.h"
#include "formats/arrow/to_arrow.h"
#include "formats/avro/avro_encoder.h"
#include "formats/cells/column_view.h"

namespace nq::formats {
namespace {

// A response has between one and two times this, which keeps it under the 4 MiB of a plain gRPC channel.
constexpr size_t kResponseBytes = size_t{512} << 10;

Schema WithAvroNames(Schema schema, bool display_names) {
  static const RE2 kAvroName("[A-Za-z_][A-Za-z0-9_]*");
  for (Field& field : schema) {
    field.fields = WithAvroNames(std::move(field.fields), display_names);
    if (RE2::FullMatch(field.name, kAvroName)) continue;
    if (!display_names) {
      throw Invalid(fmt::format(
          "Field name '{}' is not valid in Avro. Read Arrow, or set enable_display_name_attribute.",
          field.name));
    }
    field.name = "_" + HexEncode(field.name);
  }
  return schema;
}

// Adds to a record what the Storage API says and an exported file does not.
void AnnotateAvro(const Schema& schema, bool display_names, Json& record) {
  for (size_t i = 0; i < schema.size(); ++i) {
    const Field& field = schema[i];
    Json& member = record["fields"][i];
    if (display_names) member["displayName"] = field.name;
    Json& type = member["type"];
    Json& value = field.mode == Mode::kRequired   ? type
                  : field.mode == Mode::kNullable ? type[1]
                                                  : type["items"];
    if (field.kind == TypeKind::kRange) value["sqlType"] = "RANGE";
    AnnotateAvro(field.fields, display_names, value);
  }
}

std::string AvroSchema(const Schema& schema, bool display_names) {
  Json root = ParseJson(
      AvroSchemaText(WithAvroNames(WithRangesAsStructs(schema), display_names), AvroTimes::kLogicalTypes));
  root["name"] = "__root__";
  AnnotateAvro(schema, display_names, root);
  return Dump(root);
}

std::string ToIpc(const arrow::RecordBatch& rows, const arrow::ipc::IpcWriteOptions& options) {
  arrow::ipc::IpcPayload payload;
  CheckArrow(arrow::ipc::GetRecordBatchPayload(rows, options, &payload));
  std::string bytes(arrow::ipc::GetPayloadSize(payload, options), '\0');
  arrow::io::FixedSizeBufferWriter out(arrow::MutableBuffer::Wrap(bytes.data(), bytes.size()));
  int32_t metadata_length = 0;
  CheckArrow(arrow::ipc::WriteIpcPayload(payload, options, &out, &metadata_length));
  return bytes;
}

void Compress(SerializedRows& rows) {
  const auto codec = CheckArrow(arrow::util::Codec::Create(arrow::Compression::LZ4));
  const auto* plain = reinterpret_cast<const uint8_t*>(rows.bytes.data());
  const auto size = static_cast<int64_t>(rows.bytes.size());
  std::string packed(codec->MaxCompressedLen(size, plain), '\0');
  packed.resize(
      CheckArrow(codec->Compress(size, plain, packed.size(), reinterpret_cast<uint8_t*>(packed.data()))));
  const bool gains = packed.size() < rows.bytes.size();
  rows.uncompressed_bytes = gains ? size : -1;
  if (gains) rows.bytes = std::move(packed);
}

}  // namespace

struct RowSerializer::Arrow {
  Arrow(const Schema& columns, WireFormat::Codec codec) : schema(ToStorageSchema(columns)) {
    options.use_threads = false;
    if (codec == WireFormat::Codec::kNone) return;
    options.codec = CheckArrow(arrow::util::Codec::Create(
        codec == WireFormat::Codec::kZstd ? arrow::Compression::ZSTD : arrow::Compression::LZ4_FRAME));
  }

  std::shared_ptr<arrow::Schema> schema;
  arrow::ipc::IpcWriteOptions options;
};

RowSerializer::RowSerializer(Schema schema, const WireFormat& format)
    : schema_(std::move(schema)), format_(format) {
  if (format.avro) {
    schema_text_ = AvroSchema(schema_, format.avro_display_names);
  } else {
    arrow_ = std::make_unique<Arrow>(schema_, format.arrow_buffers);
    schema_text_ = CheckArrow(arrow::ipc::SerializeSchema(*arrow_->schema))->ToString();
  }
}

RowSerializer::~RowSerializer() = default;

std::vector<SerializedRows> RowSerializer::ToArrow(std::span<const engine::Batch> batches,
                                                   size_t pieces) const {
  const auto all = ToStorageBatch(batches, schema_, arrow_->schema);
  const int64_t step = (all->num_rows() - 1) / static_cast<int64_t>(pieces) + 1;
  std::vector<SerializedRows> responses;
  for (int64_t first = 0; first < all->num_rows(); first += step) {
    const auto piece = pieces == 1 ? all : all->Slice(first, step);
    responses.push_back({ToIpc(*piece, arrow_->options), piece->num_rows()});
  }
  return responses;
}

std::vector<SerializedRows> RowSerializer::ToAvro(std::span<const engine::Batch> batches,
                                                  size_t pieces) const {
  const Schema columns = WithRangesAsStructs(schema_);
  RowBuffer all(kResponseBytes);
  for (const engine::Batch& batch : batches) EncodeAvroRows(batch, columns, AvroTimes::kLogicalTypes, all);
  const size_t step = (all.rows() - 1) / pieces + 1;
  std::vector<SerializedRows> responses;
  for (size_t first = 0; first < all.rows(); first += step) {
    const size_t end = std::min(first + step, all.rows());
    responses.push_back({std::string(all.Rows(first, end)), static_cast<int64_t>(end - first)});
  }
  return responses;
}

SerializedRows RowSerializer::FirstArrowBatch(engine::BatchSource& source, size_t max_bytes) const {
  std::vector<engine::Batch> batches;
  size_t bytes = 0;
  while (bytes < max_bytes) {
    std::optional<engine::Batch> batch = source.Next();
    if (!batch) break;
    bytes += PayloadBytes(batches.emplace_back(*std::move(batch)), schema_);
  }
  if (batches.empty()) return {};
  return std::move(ToArrow(batches, std::max<size_t>(bytes / max_bytes, 1)).front());
}

void RowSerializer::Send(engine::BatchSource& source,
                         const std::function<void(SerializedRows rows)>& send) const {
  OrderedPipeline<std::vector<SerializedRows>> serializers;
  for (bool ended = false; !ended || !serializers.empty();) {
    std::vector<engine::Batch> batches;
    size_t bytes = 0;
    while (!ended && bytes < kResponseBytes) {
      std::optional<engine::Batch> batch = source.Next();
      ended = !batch;
      if (batch) bytes += PayloadBytes(batches.emplace_back(*std::move(batch)), schema_);
    }
    if (!batches.empty()) {
      serializers.Push(
          [this, own = std::move(batches), pieces = std::max<size_t>(bytes / kResponseBytes, 1)] {
            std::vector<SerializedRows> responses = format_.avro ? ToAvro(own, pieces) : ToArrow(own, pieces);
            if (format_.lz4_responses) std::ranges::for_each(responses, Compress);
            return responses;
          });
    }
    if (serializers.empty() || !(ended || serializers.full())) continue;
    for (SerializedRows& response : serializers.Pop()) send(std::move(response));
  }
}

}  // namespace nq::formats
