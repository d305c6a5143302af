#include "sql/functions/vectors/metric.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "base/error.h"

namespace nq::sql::vectors {
namespace {

template <typename Term>
double SumOver(Vector a, Vector b, Term term) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += term(a[i], b[i]);
  return sum;
}

double CosineDistance(Vector a, Vector b) {
  double product = 0;
  double a_squared = 0;
  double b_squared = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    product += a[i] * b[i];
    a_squared += a[i] * a[i];
    b_squared += b[i] * b[i];
  }
  if (a_squared == 0 || b_squared == 0)
    throw QueryError("Cannot compute cosine distance against zero vector.");
  // One root gives BigQuery's digits, and two keep within the range of FLOAT64.
  const double squares = a_squared * b_squared;
  return 1 - product /
                 (std::isnormal(squares) ? std::sqrt(squares) : std::sqrt(a_squared) * std::sqrt(b_squared));
}

}  // namespace

double Distance(Metric metric, Vector a, Vector b) {
  if (a.size() != b.size())
    throw QueryError(fmt::format("Array inputs are not equal in length: {} and {}", a.size(), b.size()));
  switch (metric) {
    case Metric::kEuclidean:
      return std::sqrt(SumOver(a, b, [](double x, double y) { return (x - y) * (x - y); }));
    case Metric::kCosine:
      return CosineDistance(a, b);
    case Metric::kDotProduct:
      return SumOver(a, b, [](double x, double y) { return -x * y; });
    default:
      return SumOver(a, b, [](double x, double y) { return std::abs(x - y); });
  }
}

std::array<std::vector<double>, 2> Align(const SparseVector& a, const SparseVector& b) {
  std::map<std::string_view, std::array<std::optional<double>, 2>> magnitudes;
  const auto add = [&](const SparseVector& vector, size_t side) {
    for (size_t i = 0; i < vector.dimensions.size(); ++i) {
      if (std::exchange(magnitudes[vector.dimensions[i]][side], vector.magnitudes[i]))
        throw QueryError(fmt::format("Duplicate index {} found in the input array.", vector.dimensions[i]));
    }
  };
  add(a, 0);
  add(b, 1);
  std::array<std::vector<double>, 2> dense;
  for (const auto& [dimension, pair] : magnitudes) {
    dense[0].push_back(pair[0].value_or(0));
    dense[1].push_back(pair[1].value_or(0));
  }
  return dense;
}

Vector VectorColumn::operator[](size_t row) const {
  if (arrays_.IsNull(row)) return {};
  const auto [first, length] = arrays_.Get<engine::ListEntry>(row);
  for (size_t i = first, end = first + length; elements_.may_have_nulls() && i < end; ++i) {
    constexpr size_t kWordBits = 64;
    if (elements_.validity()[i / kWordBits] == UINT64_MAX) {
      i |= kWordBits - 1;
    } else if (elements_.IsNull(i)) {
      throw QueryError("NULL array element.");
    }
  }
  return {static_cast<const double*>(elements_.data()) + first, length};
}

}  // namespace nq::sql::vectors
