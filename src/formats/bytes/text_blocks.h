#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/bytes/text_stream.h"

namespace nq::formats {

// Whole records of a text file, at most a batch's worth.
struct TextBlock {
  // Readable bytes past the last record, which simdjson needs.
  static constexpr size_t kPadding = 64;

  struct Record {
    uint32_t begin;
    uint32_t end;  // before the line break
    int64_t line;  // counted from 1
  };

  std::string_view text(const Record& record) const {
    return {&bytes[record.begin], record.end - record.begin};
  }
  std::string_view text() const { return {bytes.get(), records.back().end}; }

  std::shared_ptr<char[]> bytes;  // the block's own, so its reader may change them
  int64_t offset = 0;             // of the first byte, in the unpacked file
  std::vector<Record> records;    // never empty
};

// Where line breaks belong to a field: between quotes, the first of which starts the field.
struct QuotedFields {
  char quote;
  std::string delimiter;
};

// Cuts a text file into blocks. A record ends at LF, CRLF or CR, and a byte-order mark is dropped.
// Throws Invalid for a record over the limit, or a byte-order mark of another encoding.
class TextBlockReader {
 public:
  TextBlockReader(std::shared_ptr<stores::ObjectReader> file, const std::string& encoding,
                  std::optional<QuotedFields> quoted = std::nullopt);

  // The next `max_records` records, or fewer if they are long, or nothing at the end.
  std::optional<TextBlock> Next(size_t max_records);
  std::optional<TextBlock> Next();

 private:
  void Refill(size_t capacity);
  void DropByteOrderMark();
  // Appends the records that are whole, and returns where the rest begins.
  size_t Cut(size_t begin, size_t max_records, std::vector<TextBlock::Record>& records);

  std::unique_ptr<ByteStream> stream_;
  std::optional<QuotedFields> quoted_;
  std::shared_ptr<char[]> bytes_;
  size_t size_ = 0;
  size_t wanted_bytes_ = size_t{64} * 1024;  // what the next block is expected to take
  int64_t offset_ = 0;
  int64_t line_ = 1;
  bool at_end_ = false;
};

// Holds the files of one job to BigQuery's rule that all are gzip or none is.
class CompressionCheck {
 public:
  // Throws Invalid if the file differs from those before.
  void Add(const stores::ObjectReader& file);

 private:
  std::optional<bool> gzip_;
};

}  // namespace nq::formats
