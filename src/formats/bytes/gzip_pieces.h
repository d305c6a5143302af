#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// A gzip file put together from pieces that were compressed apart. It is one gzip member all the same, since
// many readers stop in silence at the end of the first.
namespace nq::formats {

struct GzipChecksum {
  static GzipChecksum Of(std::string_view plain);
  void Extend(const GzipChecksum& next);

  uint32_t crc = 0;
  uint64_t size = 0;
};

std::string GzipHeader();
std::string GzipPiece(std::string_view plain);
// Takes the checksum of all pieces.
std::string GzipTrailer(const GzipChecksum& checksum);

}  // namespace nq::formats
