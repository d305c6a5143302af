// Distances between vectors: dense ones of FLOAT64, and sparse ones of (dimension, magnitude).
#include <cmath>

#include "sql/functions/columns.h"
#include "sql/functions/declare.h"
#include "sql/functions/vectors/metric.h"

namespace nq::sql::distances_family {
namespace {

using Vector = List<double>;
using Dimensions = List<std::string_view>;

struct Sums {
  void Add(double a, double b) {
    product += a * b;
    a_squared += a * a;
    b_squared += b * b;
    difference_squared += (a - b) * (a - b);
    finite = finite && std::isfinite(a) && std::isfinite(b);
  }

  double product = 0;
  double a_squared = 0;
  double b_squared = 0;
  double difference_squared = 0;
  bool finite = true;
};

double Checked(const Sums& sums, double value) {
  if (sums.finite && !std::isfinite(value)) throw QueryError("double overflow in a distance between vectors");
  return value;
}

double Cosine(const Sums& sums) {
  if (sums.a_squared == 0 || sums.b_squared == 0) {
    throw QueryError("Cannot compute cosine distance against zero vector.");
  }
  return 1 - sums.product / Checked(sums, std::sqrt(sums.a_squared) * std::sqrt(sums.b_squared));
}

double Euclidean(const Sums& sums) { return Checked(sums, std::sqrt(sums.difference_squared)); }

double Element(const Vector& vector, size_t index) {
  if (vector.IsNull(index)) throw QueryError("NULL array element.");
  return vector[index];
}

Sums Dense(const Vector& a, const Vector& b) {
  if (a.size() != b.size()) {
    throw QueryError("Array length mismatch " + std::to_string(a.size()) + " and " +
                     std::to_string(b.size()));
  }
  Sums sums;
  for (size_t i = 0; i < a.size(); ++i) sums.Add(Element(a, i), Element(b, i));
  return sums;
}

Sums Sparse(const Dimensions& a_dimensions, const Vector& a, const Dimensions& b_dimensions,
            const Vector& b) {
  const auto dense = vectors::Align({vectors::Elements(a_dimensions), vectors::Elements(a)},
                                    {vectors::Elements(b_dimensions), vectors::Elements(b)});
  Sums sums;
  for (size_t i = 0; i < dense[0].size(); ++i) sums.Add(dense[0][i], dense[1][i]);
  return sums;
}

void DeclareDistance(const char* name, double (*distance)(const Sums&)) {
  const Type dense = Type::Array(kFloat64);
  const Type dimensions = Type::Array(kString);
  Declaration function = Scalar(name);
  function.Takes({dense, dense}, kFloat64).Runs([=](const Vector& a, const Vector& b) {
    return distance(Dense(a, b));
  });

  const Kernel kernel(name, {dimensions, dense, dimensions, dense}, kFloat64,
                      EachRow([=](const Dimensions& i, const Vector& a, const Dimensions& j,
                                  const Vector& b) { return distance(Sparse(i, a, j, b)); }));
  for (const TypeKind dimension : {kInt64, kString}) {
    const Type sparse = Type::Array(Type::Struct({{"", dimension}, {"", kFloat64}}));
    function.Takes({sparse, sparse}, kFloat64);
  }
  function.LowersSafely([kernel](const Call& call) {
    return Let(call.arguments, [&](const std::vector<Argument>& vectors) {
      std::vector<std::string> columns;
      for (const Argument& vector : vectors) {
        columns.push_back(Transform(
            vector, [&](const Argument& e) { return LowerCast(FieldOf(e, 0), kString, call.context); }));
        columns.push_back(Column(vector, 1));
      }
      return kernel(columns, call.safe);
    });
  });
}

void Declare() {
  DeclareDistance("COSINE_DISTANCE", Cosine);
  DeclareDistance("EUCLIDEAN_DISTANCE", Euclidean);
}

const Family family("mathematical", Declare);

}  // namespace
}  // namespace nq::sql::distances_family
