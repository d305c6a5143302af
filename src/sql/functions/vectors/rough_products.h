#pragma once

#include <array>
#include <cstddef>

// Dot products in single precision, a block at a time, as fast as the processor makes them.
namespace nq::sql::vectors {

// A block's twelve sums, of eight floats each, fill the registers.
inline constexpr size_t kBlockRows = 6;
inline constexpr size_t kPanelQueries = 16;

using Products = std::array<std::array<float, kPanelQueries>, kBlockRows>;

// Copies a vector, and returns the square of its length.
float Narrow(const double* from, size_t dimensions, float* to);

// `rows` has one vector after another. `panel` has the first element of each query, then the second, and so
// on.
void Multiply(const float* rows, const float* panel, size_t dimensions, Products& products);

}  // namespace nq::sql::vectors
