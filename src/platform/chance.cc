#include "platform/chance.h"

#include <random>

namespace nq {
namespace {

uint32_t UnguessableBits() {
  thread_local std::random_device device("/dev/urandom");
  return device();
}

}  // namespace

std::string RandomHex(size_t digits) {
  std::string text(digits, '0');
  for (size_t i = 0, bits = 0; i < digits; ++i, bits >>= 4) {
    if (i % 8 == 0) bits = UnguessableBits();
    text[i] = "0123456789abcdef"[bits % 16];
  }
  return text;
}

uint64_t RandomBits() {
  thread_local std::mt19937_64 generator = [] {
    std::seed_seq seed{UnguessableBits(), UnguessableBits(), UnguessableBits(),
                       UnguessableBits(), UnguessableBits(), UnguessableBits()};
    return std::mt19937_64(seed);
  }();
  return generator();
}

}  // namespace nq
