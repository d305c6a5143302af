#include "formats/bytes/text_blocks.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/limits.h"
#include "engine/batch.h"

namespace nq::formats {
namespace {

// A block ends here even if its batch is not full.
constexpr size_t kBlockBytes = 4 * limits::kMiB;

// Finds one byte again and again, at rising positions, without searching any stretch twice.
class ByteFinder {
 public:
  ByteFinder(std::string_view text, char byte) : text_(text), byte_(byte) {}

  // The text's size if there is none.
  size_t From(size_t position) {
    if (!searched_ || found_ < position) found_ = std::min(text_.find(byte_, position), text_.size());
    searched_ = true;
    return found_;
  }

 private:
  std::string_view text_;
  char byte_;
  size_t found_ = 0;
  bool searched_ = false;
};

std::shared_ptr<char[]> Allocate(size_t bytes) {
  return std::make_shared_for_overwrite<char[]>(bytes + TextBlock::kPadding);
}

}  // namespace

TextBlockReader::TextBlockReader(std::shared_ptr<stores::ObjectReader> file, const std::string& encoding,
                                 std::optional<QuotedFields> quoted)
    : stream_(OpenText(std::move(file), encoding)), quoted_(std::move(quoted)) {
  Refill(wanted_bytes_);
  DropByteOrderMark();
}

void TextBlockReader::Refill(size_t capacity) {
  std::shared_ptr<char[]> larger = Allocate(capacity);
  std::copy_n(bytes_.get(), size_, larger.get());
  bytes_ = std::move(larger);
  size_ += stream_->Read(&bytes_[size_], capacity - size_);
  at_end_ = size_ < capacity;
  std::memset(&bytes_[size_], 0, TextBlock::kPadding);
}

void TextBlockReader::DropByteOrderMark() {
  UErrorCode status = U_ZERO_ERROR;
  int32_t length = 0;
  const char* found =
      ucnv_detectUnicodeSignature(bytes_.get(), static_cast<int32_t>(size_), &length, &status);
  const std::string_view encoding = found != nullptr ? found : "";
  if (encoding.starts_with("UTF-16") || encoding.starts_with("UTF-32")) {
    throw Invalid(fmt::format(
        "The file starts with the byte-order mark of {0}. Set the option encoding to {0}.", encoding));
  }
  if (encoding != "UTF-8") return;
  size_ -= length;
  offset_ = length;
  std::memmove(bytes_.get(), &bytes_[length], size_);
}

size_t TextBlockReader::Cut(size_t begin, size_t max_records, std::vector<TextBlock::Record>& records) {
  const std::string_view text(bytes_.get(), size_);
  ByteFinder feeds(text, '\n');
  ByteFinder returns(text, '\r');
  ByteFinder quotes(text, quoted_ ? quoted_->quote : '"');
  const auto line_end = [&](size_t from) { return std::min(feeds.From(from), returns.From(from)); };
  const auto next_line = [&](size_t end) { return end + (text.substr(end, 2) == "\r\n" ? 2 : 1); };

  while (begin < size_ && records.size() < max_records) {
    size_t end = line_end(begin);
    int64_t lines = 1;
    for (size_t open = quoted_ ? quotes.From(begin) : end; open < end; open = quotes.From(open + 1)) {
      if (open != begin && !text.substr(0, open).ends_with(quoted_->delimiter)) continue;
      size_t close = quotes.From(open + 1);
      while (close + 1 < size_ && text[close + 1] == quoted_->quote) close = quotes.From(close + 2);
      for (; end < close; ++lines) end = line_end(next_line(end));
      open = close;
    }
    // A CR at the very end may be half of a CRLF.
    if (!at_end_ && end + 1 >= size_) break;
    records.push_back({static_cast<uint32_t>(begin), static_cast<uint32_t>(end), line_});
    line_ += lines;
    begin = std::min(next_line(end), size_);
  }
  return begin;
}

std::optional<TextBlock> TextBlockReader::Next() { return Next(engine::Batch::kCapacity); }

std::optional<TextBlock> TextBlockReader::Next(size_t max_records) {
  TextBlock block;
  if (!at_end_ && size_ < wanted_bytes_) Refill(wanted_bytes_);
  size_t taken = Cut(0, max_records, block.records);
  while (!at_end_ && block.records.size() < max_records && (size_ < kBlockBytes || block.records.empty())) {
    if (size_ > limits::kValueBytes) {
      throw Invalid(fmt::format("Row size is larger than: {}. The row starts on line {}{}.",
                                limits::kValueBytes, line_, quoted_ ? ", and may lack a closing quote" : ""));
    }
    Refill(std::min(2 * size_, limits::kValueBytes + 2));
    taken = Cut(taken, max_records, block.records);
  }
  if (block.records.empty()) return std::nullopt;

  block.offset = offset_;
  block.bytes = std::move(bytes_);
  offset_ += static_cast<int64_t>(taken);
  size_ -= taken;
  if (block.records.size() == engine::Batch::kCapacity)
    wanted_bytes_ = std::min(taken + taken / 8, kBlockBytes);
  bytes_ = Allocate(size_);
  std::copy_n(&block.bytes[taken], size_ + TextBlock::kPadding, bytes_.get());
  return block;
}

void CompressionCheck::Add(const stores::ObjectReader& file) {
  const bool gzip = IsGzip(file);
  if (gzip_.value_or(gzip) != gzip)
    throw Invalid("Compressed and uncompressed files cannot be read together.");
  gzip_ = gzip;
}

}  // namespace nq::formats
