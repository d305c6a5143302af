// Unlike all other files, this one is compiled with fused multiplications: none of its digits reach a result.
#include "sql/functions/vectors/rough_products.h"

#include <cstring>

#ifdef __x86_64__
#define NQ_FOR_EACH_PROCESSOR __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define NQ_FOR_EACH_PROCESSOR
#endif

namespace nq::sql::vectors {
namespace {

constexpr size_t kLanes = 8;
using Floats = float __attribute__((vector_size(kLanes * sizeof(float))));
using Doubles = double __attribute__((vector_size(kLanes * sizeof(double))));

NQ_FOR_EACH_PROCESSOR float NarrowByLanes(const double* from, size_t dimensions, float* to) {
  Floats squares{};
  size_t i = 0;
  for (; i + kLanes <= dimensions; i += kLanes) {
    Doubles wide;
    std::memcpy(&wide, from + i, sizeof wide);
    const Floats narrow = __builtin_convertvector(wide, Floats);
    std::memcpy(to + i, &narrow, sizeof narrow);
    squares += narrow * narrow;
  }
  float sum = 0;
  for (; i < dimensions; ++i) {
    to[i] = static_cast<float>(from[i]);
    sum += to[i] * to[i];
  }
  for (size_t lane = 0; lane < kLanes; ++lane) sum += squares[lane];
  return sum;
}

NQ_FOR_EACH_PROCESSOR void MultiplyByLanes(const float* rows, const float* panel, size_t dimensions,
                                           Products& products) {
  Floats sums[kBlockRows][2] = {};
  for (size_t i = 0; i < dimensions; ++i, panel += kPanelQueries) {
    Floats low;
    Floats high;
    std::memcpy(&low, panel, sizeof low);
    std::memcpy(&high, panel + kLanes, sizeof high);
    for (size_t row = 0; row < kBlockRows; ++row) {
      sums[row][0] += rows[row * dimensions + i] * low;
      sums[row][1] += rows[row * dimensions + i] * high;
    }
  }
  for (size_t row = 0; row < kBlockRows; ++row) {
    const Floats low = sums[row][0];
    const Floats high = sums[row][1];
    std::memcpy(products[row].data(), &low, sizeof low);
    std::memcpy(products[row].data() + kLanes, &high, sizeof high);
  }
}

}  // namespace

float Narrow(const double* from, size_t dimensions, float* to) { return NarrowByLanes(from, dimensions, to); }

void Multiply(const float* rows, const float* panel, size_t dimensions, Products& products) {
  MultiplyByLanes(rows, panel, dimensions, products);
}

}  // namespace nq::sql::vectors
