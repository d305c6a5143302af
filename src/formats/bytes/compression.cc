#include "formats/bytes/compression.h"

#include <libdeflate.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/error.h"

namespace nq::formats {
namespace {

// Within a few percent of zlib's default size, at several times its speed.
constexpr int kDeflateLevel = 2;

std::string BigEndianCrc(std::string_view bytes) {
  const uint32_t crc = libdeflate_crc32(0, bytes.data(), bytes.size());
  return {static_cast<char>(crc >> 24), static_cast<char>(crc >> 16), static_cast<char>(crc >> 8),
          static_cast<char>(crc)};
}

enum class Attempt { kDone, kNeedsRoom, kCorrupt };

// For formats that do not state their size. `attempt` fills the string and cuts it to what was written.
template <typename Try>
std::optional<std::string> DecompressGrowing(size_t compressed_bytes, size_t max_bytes, Try attempt) {
  for (size_t room = std::min(8 * compressed_bytes + 256, max_bytes);; room = std::min(4 * room, max_bytes)) {
    std::string bytes(room, '\0');
    const Attempt outcome = attempt(bytes);
    if (outcome == Attempt::kDone) return bytes;
    if (outcome == Attempt::kCorrupt || room == max_bytes) return std::nullopt;
  }
}

std::optional<std::string> Inflate(std::string_view block, size_t max_bytes) {
  thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return DecompressGrowing(block.size(), max_bytes, [&](std::string& bytes) {
    size_t size = 0;
    const libdeflate_result result = libdeflate_deflate_decompress(state.get(), block.data(), block.size(),
                                                                   bytes.data(), bytes.size(), &size);
    bytes.resize(size);
    if (result == LIBDEFLATE_SUCCESS) return Attempt::kDone;
    return result == LIBDEFLATE_INSUFFICIENT_SPACE ? Attempt::kNeedsRoom : Attempt::kCorrupt;
  });
}

std::optional<std::string> Unzstd(std::string_view block, size_t max_bytes) {
  return DecompressGrowing(block.size(), max_bytes, [&](std::string& bytes) {
    const size_t size = ZSTD_decompress(bytes.data(), bytes.size(), block.data(), block.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return Attempt::kNeedsRoom;
    if (ZSTD_isError(size) != 0) return Attempt::kCorrupt;
    bytes.resize(size);
    return Attempt::kDone;
  });
}

std::optional<std::string> Unsnappy(std::string_view block, size_t max_bytes) {
  constexpr size_t kCrcBytes = 4;
  if (block.size() < kCrcBytes) return std::nullopt;
  const size_t compressed = block.size() - kCrcBytes;
  size_t size = 0;
  std::string bytes;
  if (!snappy::GetUncompressedLength(block.data(), compressed, &size) || size > max_bytes ||
      !snappy::Uncompress(block.data(), compressed, &bytes) ||
      block.substr(compressed) != BigEndianCrc(bytes)) {
    return std::nullopt;
  }
  return bytes;
}

}  // namespace

std::string_view CompressionName(Compression compression) {
  constexpr std::array<std::string_view, 5> kNames = {"NONE", "GZIP", "DEFLATE", "SNAPPY", "ZSTD"};
  return kNames[static_cast<size_t>(compression)];
}

std::string_view AvroCodecName(Compression compression) {
  constexpr std::array<std::string_view, 5> kNames = {"null", "", "deflate", "snappy", "zstandard"};
  return kNames[static_cast<size_t>(compression)];
}

std::optional<Compression> AvroCodecNamed(std::string_view name) {
  for (const auto codec :
       {Compression::kNone, Compression::kDeflate, Compression::kSnappy, Compression::kZstd}) {
    if (AvroCodecName(codec) == name) return codec;
  }
  return std::nullopt;
}

std::string Deflate(std::string_view bytes) {
  thread_local const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state(
      libdeflate_alloc_compressor(kDeflateLevel), libdeflate_free_compressor);
  const size_t room = libdeflate_deflate_compress_bound(state.get(), bytes.size());
  const auto out = std::make_unique_for_overwrite<char[]>(room);
  return {out.get(), libdeflate_deflate_compress(state.get(), bytes.data(), bytes.size(), out.get(), room)};
}

std::string CompressAvroBlock(Compression compression, std::string_view bytes) {
  if (compression == Compression::kNone) return std::string(bytes);
  if (compression == Compression::kDeflate) return Deflate(bytes);
  if (compression != Compression::kSnappy) throw Internal("BigQuery does not write Avro with this codec");
  std::string block;
  snappy::Compress(bytes.data(), bytes.size(), &block);
  block += BigEndianCrc(bytes);
  return block;
}

std::optional<std::string> DecompressAvroBlock(Compression compression, std::string_view block,
                                               size_t max_bytes) {
  switch (compression) {
    case Compression::kDeflate:
      return Inflate(block, max_bytes);
    case Compression::kSnappy:
      return Unsnappy(block, max_bytes);
    case Compression::kZstd:
      return Unzstd(block, max_bytes);
    default:
      return block.size() <= max_bytes ? std::optional<std::string>(block) : std::nullopt;
  }
}

}  // namespace nq::formats
