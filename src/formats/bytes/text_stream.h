#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "stores/object.h"

namespace nq::formats {

// Bytes read from first to last. Failures throw Error.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  // Returns fewer than `length` bytes only at the end.
  virtual size_t Read(char* out, size_t length) = 0;
};

bool IsGzip(const stores::ObjectReader& file);

// A text file as UTF-8, unpacked if it is gzip. A file that is said to be UTF-8 is not checked.
std::unique_ptr<ByteStream> OpenText(std::shared_ptr<stores::ObjectReader> file, const std::string& encoding);

// The text with U+FFFD for each byte that is not UTF-8.
std::string RepairUtf8(std::string_view text);

// The start of a value, fit to stand in a message.
std::string Excerpt(std::string_view text);

}  // namespace nq::formats
