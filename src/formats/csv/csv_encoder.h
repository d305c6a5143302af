#pragma once

#include <array>
#include <string>
#include <string_view>

#include "engine/batch.h"
#include "formats/bytes/row_buffer.h"

namespace nq::formats {

// Rows as the lines of an exported CSV file. Thread-safe.
class CsvEncoder {
 public:
  // The schema has no ARRAY or STRUCT, and outlives the encoder. The delimiter is not empty.
  CsvEncoder(const Schema& schema, std::string delimiter);

  std::string Header() const;
  void Encode(const engine::Batch& batch, RowBuffer& out) const;

 private:
  void AppendText(std::string_view text, RowBuffer& out) const;
  // `out` has room for twice the text, and two quotes.
  char* WriteText(std::string_view text, char* out) const;

  const Schema& schema_;
  std::string delimiter_;
  bool delimiter_in_numbers_;  // or in dates and times, so that these too may need quotes
};

}  // namespace nq::formats
