// Avro's object container files.

#include "base/text.h"
#include "formats/avro/avro_encoder.h"
#include "formats/file_writer.h"
#include "platform/chance.h"

namespace nq::formats {
namespace {

// Readers hold a block in memory, and BigQuery loads none over 16 MB.
constexpr size_t kBlockBytes = size_t{2} << 20;
constexpr size_t kMarkerBytes = 16;

class Records final : public EncodedRows {
 public:
  Records(Compression compression, std::string_view sync)
      : buffer_(kBlockBytes), compression_(compression), sync_(sync) {}

  RowBuffer& buffer() { return buffer_; }
  size_t count() const override { return buffer_.rows(); }

  FileBlock Cut(size_t begin, size_t end) const override {
    constexpr size_t kFramingBytes = 64;
    const auto out = std::make_shared<RowBuffer>(buffer_.Rows(begin, end).size() + kFramingBytes);
    while (begin < end) {
      size_t last = end;
      while (last > begin + 1 && buffer_.Rows(begin, last).size() > kBlockBytes) last = (begin + last) / 2;
      const std::string_view records = buffer_.Rows(begin, last);
      AppendAvroLong(static_cast<int64_t>(last - begin), *out);
      if (compression_ == Compression::kNone) {
        AppendAvroBytes(records, *out);
      } else {
        AppendAvroBytes(CompressAvroBlock(compression_, records), *out);
      }
      out->Append(sync_);
      begin = last;
    }
    return {out->view(), out};
  }

 private:
  RowBuffer buffer_;
  Compression compression_;
  std::string_view sync_;
};

class AvroWriter final : public FileWriter {
 public:
  AvroWriter(const Schema& schema, FileOptions options) : schema_(schema), options_(std::move(options)) {}

  std::string Header() const override {
    RowBuffer out;
    out.Append("Obj\1");
    AppendAvroLong(2, out);
    AppendAvroBytes("avro.schema", out);
    AppendAvroBytes(AvroSchemaText(schema_, options_.avro_times), out);
    AppendAvroBytes("avro.codec", out);
    AppendAvroBytes(AvroCodecName(options_.compression), out);
    AppendAvroLong(0, out);
    out.Append(sync_);
    return std::string(out.view());
  }

  std::unique_ptr<EncodedRows> Encode(std::span<const engine::Batch> batches) const override {
    auto records = std::make_unique<Records>(options_.compression, sync_);
    for (const engine::Batch& batch : batches) {
      EncodeAvroRows(batch, schema_, options_.avro_times, records->buffer());
    }
    return records;
  }

  std::string Footer(std::span<const std::any> /*summaries*/) const override { return ""; }

 private:
  const Schema& schema_;
  FileOptions options_;
  std::string sync_ = *HexDecode(RandomHex(2 * kMarkerBytes));
};

std::unique_ptr<FileWriter> NewAvroWriter(const Schema& schema, const FileOptions& options) {
  return std::make_unique<AvroWriter>(schema, options);
}

const Registered<WritableFormat> kAvroWriting({ExportFormat::kAvro, NewAvroWriter});

}  // namespace

}  // namespace nq::formats
