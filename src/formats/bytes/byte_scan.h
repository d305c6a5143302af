#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

// Looks for the bytes that need quoting or escaping, sixteen at a time. Most strings have none.
namespace nq::formats {

// The compiler's own vector type, which is plain code on a processor that has no such registers.
using ByteVector = unsigned char __attribute__((vector_size(16)));

// Copies the text to `out`, and returns whether `matches`, which compares a ByteVector, holds for any byte.
template <typename Matches>
bool CopyAndFind(std::string_view text, char* out, const Matches& matches) {
  using Words = uint64_t __attribute__((vector_size(16)));
  const size_t size = text.size();
  // The last piece overlaps the one before it, so that nothing past the text is read.
  const auto copy = [&]<typename Piece>(size_t at, Piece piece) {
    std::memcpy(&piece, text.data() + at, sizeof piece);
    std::memcpy(out + at, &piece, sizeof piece);
    return piece;
  };
  const auto find = [&](Words words) {
    return reinterpret_cast<Words>(matches(reinterpret_cast<ByteVector>(words)));
  };
  Words found{};
  if (size >= 16) {
    for (size_t at = 0; at + 16 < size; at += 16) found |= find(copy(at, Words{}));
    found |= find(copy(size - 16, Words{}));
  } else if (size >= 8) {
    found = find(Words{copy(0, uint64_t{}), copy(size - 8, uint64_t{})});
  } else if (size >= 4) {
    found[0] = find(Words{copy(0, uint32_t{}) | uint64_t{copy(size - 4, uint32_t{})} << 32})[0];
  } else if (size > 0) {
    const uint64_t bytes =
        copy(0, uint8_t{}) | copy(size / 2, uint8_t{}) << 8 | copy(size - 1, uint8_t{}) << 16;
    found[0] = find(Words{bytes})[0] & 0xFF'FFFF;
  }
  return (found[0] | found[1]) != 0;
}

}  // namespace nq::formats
