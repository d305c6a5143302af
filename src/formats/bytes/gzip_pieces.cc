#include "formats/bytes/gzip_pieces.h"

#include <libdeflate.h>
#include <zlib.h>

#include <memory>

#include "base/error.h"
#include "formats/bytes/compression.h"

namespace nq::formats {
namespace {

using namespace std::string_view_literals;

// In bits from the start of a deflate stream.
struct LastBlock {
  size_t begin = 0;
  size_t end = 0;
};

// libdeflate is several times faster than zlib, but always ends its stream and does not say where the last
// block is. Inflating block by block finds out, and the two together are still the faster way.
LastBlock FindLastBlock(std::string& stream) {
  constexpr int kUnusedBits = 63;
  constexpr int kInLastBlock = 64;
  constexpr int kAtBlockEnd = 128;
  constexpr uInt kScratchBytes = 256 * 1024;
  const auto scratch = std::make_unique_for_overwrite<Bytef[]>(kScratchBytes);
  z_stream state{};
  if (inflateInit2(&state, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&state, inflateEnd);
  state.next_in = reinterpret_cast<Bytef*>(stream.data());
  state.avail_in = stream.size();
  for (size_t begin = 0;;) {
    state.next_out = scratch.get();
    state.avail_out = kScratchBytes;
    if (inflate(&state, Z_BLOCK) != Z_OK) throw Internal("a deflate stream of ours does not inflate");
    if ((state.data_type & kAtBlockEnd) == 0) continue;
    const size_t end = 8 * state.total_in - (state.data_type & kUnusedBits);
    if ((state.data_type & kInLastBlock) != 0) return {begin, end};
    begin = end;
  }
}

// Makes a deflate stream one that another can follow.
std::string Reopen(std::string stream) {
  const LastBlock last = FindLastBlock(stream);
  stream[last.begin / 8] &= ~(1 << last.begin % 8);
  // An empty stored block brings it to a byte's edge: three zero bits, padding, and a length of zero.
  stream.resize((last.end + 3 + 7) / 8);
  stream[last.end / 8] &= (1 << last.end % 8) - 1;
  stream += "\0\0\xff\xff"sv;
  return stream;
}

}  // namespace

GzipChecksum GzipChecksum::Of(std::string_view plain) {
  return {libdeflate_crc32(0, plain.data(), plain.size()), plain.size()};
}

void GzipChecksum::Extend(const GzipChecksum& next) {
  crc = crc32_combine(crc, next.crc, static_cast<z_off_t>(next.size));
  size += next.size;
}

std::string GzipHeader() { return std::string("\x1f\x8b\x08\0\0\0\0\0\0\xff"sv); }

std::string GzipPiece(std::string_view plain) {
  constexpr size_t kMaxSlice = size_t{64} << 20;  // zlib counts in 32 bits
  std::string piece;
  for (size_t at = 0; at < plain.size(); at += kMaxSlice)
    piece += Reopen(Deflate(plain.substr(at, kMaxSlice)));
  return piece;
}

std::string GzipTrailer(const GzipChecksum& checksum) {
  std::string trailer("\x03\0"sv);  // an empty last block
  for (const uint64_t number : {uint64_t{checksum.crc}, checksum.size}) {
    for (int shift = 0; shift < 32; shift += 8) trailer += static_cast<char>(number >> shift);
  }
  return trailer;
}

}  // namespace nq::formats
