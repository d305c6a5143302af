#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "engine/vector.h"
#include "sql/functions/row_kernel.h"

namespace nq::sql::vectors {

enum class Metric { kEuclidean, kCosine, kDotProduct, kManhattan };

using Vector = std::span<const double>;

// The distance of VECTOR_SEARCH and ML.DISTANCE; the dot product is negated. Throws QueryError if the lengths
// differ, or for the cosine of a zero vector.
double Distance(Metric metric, Vector a, Vector b);

struct SparseVector {
  std::vector<std::string_view> dimensions;
  std::vector<double> magnitudes;
};

// Both as dense vectors over the dimensions that either has. Throws QueryError if one repeats a dimension.
std::array<std::vector<double>, 2> Align(const SparseVector& a, const SparseVector& b);

// Throws QueryError if one is NULL.
template <typename T>
std::vector<T> Elements(const List<T>& list) {
  std::vector<T> elements(list.size());
  for (size_t i = 0; i < list.size(); ++i) {
    if (list.IsNull(i)) throw QueryError("NULL array element.");
    elements[i] = list[i];
  }
  return elements;
}

// The rows of an ARRAY<FLOAT64>, in place.
class VectorColumn {
 public:
  explicit VectorColumn(const engine::VectorReader& arrays) : arrays_(arrays), elements_(arrays.elements()) {}
  // Empty for NULL. Throws QueryError if an element is NULL.
  Vector operator[](size_t row) const;

 private:
  engine::VectorReader arrays_;
  engine::VectorReader elements_;
};

}  // namespace nq::sql::vectors
