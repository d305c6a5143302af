#include "formats/bytes/text_stream.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <zlib.h>

#include <array>

#include "base/error.h"

namespace nq::formats {
namespace {

constexpr size_t kInputBytes = size_t{256} * 1024;

class FileStream final : public ByteStream {
 public:
  explicit FileStream(std::shared_ptr<stores::ObjectReader> file) : file_(std::move(file)) {}

  size_t Read(char* out, size_t length) override {
    const size_t count = offset_ < file_->size() ? file_->ReadAt(offset_, length, out) : 0;
    offset_ += static_cast<int64_t>(count);
    return count;
  }

 private:
  std::shared_ptr<stores::ObjectReader> file_;
  int64_t offset_ = 0;
};

// Reads gzip members, one after another.
class GzipStream final : public ByteStream {
 public:
  explicit GzipStream(std::unique_ptr<ByteStream> packed) : packed_(std::move(packed)) {
    if (inflateInit2(&zlib_, MAX_WBITS + 16) != Z_OK) throw Internal("zlib did not start");
  }
  ~GzipStream() override { inflateEnd(&zlib_); }

  size_t Read(char* out, size_t length) override {
    zlib_.next_out = reinterpret_cast<Bytef*>(out);
    zlib_.avail_out = length;
    while (zlib_.avail_out > 0) {
      if (zlib_.avail_in == 0) {
        zlib_.next_in = reinterpret_cast<Bytef*>(input_.data());
        zlib_.avail_in = packed_->Read(input_.data(), input_.size());
      }
      if (zlib_.avail_in == 0 && between_members_) break;
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      if (status == Z_BUF_ERROR) throw Invalid("The gzip file is truncated.");
      if (status != Z_OK && status != Z_STREAM_END) {
        throw Invalid(
            fmt::format("The gzip file is corrupt: {}.", zlib_.msg != nullptr ? zlib_.msg : zError(status)));
      }
      between_members_ = status == Z_STREAM_END;
      if (between_members_) inflateReset(&zlib_);
    }
    return length - zlib_.avail_out;
  }

 private:
  std::unique_ptr<ByteStream> packed_;
  std::array<char, kInputBytes> input_;
  z_stream zlib_{};
  bool between_members_ = false;
};

class Utf8Stream final : public ByteStream {
 public:
  Utf8Stream(std::unique_ptr<ByteStream> encoded, const std::string& encoding)
      : encoded_(std::move(encoded)) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    if (U_FAILURE(status)) throw Internal(u_errorName(status));
  }

  size_t Read(char* out, size_t length) override {
    char* next = out;
    while (next < out + length && !done_) {
      if (source_ == source_end_ && !at_end_) {
        const size_t count = encoded_->Read(input_.data(), input_.size());
        at_end_ = count < input_.size();
        source_ = input_.data();
        source_end_ = source_ + count;
      }
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &next, out + length, &source_, source_end_,
                     pivot_.data(), &pivot_source_, &pivot_target_, pivot_.data() + pivot_.size(), 0,
                     at_end_ ? 1 : 0, &status);
      if (status == U_BUFFER_OVERFLOW_ERROR) break;
      if (U_FAILURE(status)) throw Internal(u_errorName(status));
      done_ = at_end_;
    }
    return next - out;
  }

 private:
  std::unique_ptr<ByteStream> encoded_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<char, kInputBytes> input_;
  const char* source_ = nullptr;
  const char* source_end_ = nullptr;
  std::array<UChar, 4096> pivot_;
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
  bool at_end_ = false;
  bool done_ = false;
};

}  // namespace

bool IsGzip(const stores::ObjectReader& file) { return file.size() >= 2 && file.Read(0, 2) == "\x1f\x8b"; }

std::unique_ptr<ByteStream> OpenText(std::shared_ptr<stores::ObjectReader> file,
                                     const std::string& encoding) {
  const bool gzip = IsGzip(*file);
  std::unique_ptr<ByteStream> stream = std::make_unique<FileStream>(std::move(file));
  if (gzip) stream = std::make_unique<GzipStream>(std::move(stream));
  if (encoding != "UTF-8") stream = std::make_unique<Utf8Stream>(std::move(stream), encoding);
  return stream;
}

std::string RepairUtf8(std::string_view text) {
  std::string repaired;
  icu::UnicodeString::fromUTF8(text).toUTF8String(repaired);
  return repaired;
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kShownBytes = 200;
  return RepairUtf8(text.substr(0, kShownBytes)) + (text.size() > kShownBytes ? "..." : "");
}

}  // namespace nq::formats
