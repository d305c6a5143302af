#include "formats/text_writer.h"

#include <optional>

#include "formats/bytes/gzip_pieces.h"

namespace nq::formats {
namespace {

class Lines final : public EncodedRows {
 public:
  Lines(size_t capacity, bool gzip) : buffer_(capacity), gzip_(gzip) {}

  RowBuffer& buffer() { return buffer_; }
  size_t count() const override { return buffer_.rows(); }

  FileBlock Cut(size_t begin, size_t end) const override {
    const std::string_view plain = buffer_.Rows(begin, end);
    if (!gzip_) return {plain};
    FileBlock block = BlockOf(GzipPiece(plain));
    block.summary = GzipChecksum::Of(plain);
    return block;
  }

 private:
  RowBuffer buffer_;
  bool gzip_;
};

class TextWriter final : public FileWriter {
 public:
  TextWriter(std::string header, LineEncoder encode, bool gzip)
      : names_(std::move(header)), encode_(std::move(encode)), gzip_(gzip) {}

  bool cuts_cheaply() const override { return !gzip_; }

  std::string Header() const override { return gzip_ ? GzipHeader() + GzipPiece(names_) : names_; }

  std::unique_ptr<EncodedRows> Encode(std::span<const engine::Batch> batches) const override {
    auto lines = std::make_unique<Lines>(2 * run_bytes(), gzip_);
    for (const engine::Batch& batch : batches) encode_(batch, lines->buffer());
    return lines;
  }

  std::string Footer(std::span<const std::any> summaries) const override {
    if (!gzip_) return "";
    GzipChecksum checksum = GzipChecksum::Of(names_);
    for (const std::any& summary : summaries) checksum.Extend(std::any_cast<GzipChecksum>(summary));
    return GzipTrailer(checksum);
  }

 private:
  std::string names_;
  LineEncoder encode_;
  bool gzip_;
};

}  // namespace

std::unique_ptr<FileWriter> NewTextWriter(std::string header, LineEncoder encode, Compression compression) {
  return std::make_unique<TextWriter>(std::move(header), std::move(encode),
                                      compression == Compression::kGzip);
}

}  // namespace nq::formats
