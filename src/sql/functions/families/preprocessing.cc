// The preprocessing functions of BigQuery ML that look at one row only.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "sql/functions/declare.h"
#include "sql/functions/text/fingerprint.h"
#include "sql/functions/vectors/metric.h"
#include "types/text_form.h"

namespace nq::sql::preprocessing_family {
namespace {

using Numbers = List<double>;
using Texts = List<std::string_view>;
using vectors::Elements;
using vectors::Metric;

constexpr TypeKind kNumbers[] = {kFloat64, kInt64, kNumeric, kBigNumeric};

// Calls the kernel with each array of numbers as an ARRAY<FLOAT64>.
Lowering OverFloats(const Kernel& kernel) {
  return [kernel](const Call& call) {
    std::vector<std::string> arguments = SqlOf(call.arguments);
    for (size_t i = 0; i < call.size(); ++i) {
      if (!call.type(i).is(kArray) || call.type(i).element().is(kFloat64)) continue;
      arguments[i] = Transform(call.arguments[i],
                               [&](const Argument& n) { return LowerCast(n, kFloat64, call.context); });
    }
    return kernel(arguments, call.safe);
  };
}

Metric MetricNamed(std::string_view name) {
  if (EqualsIgnoreCase(name, "EUCLIDEAN")) return Metric::kEuclidean;
  if (EqualsIgnoreCase(name, "MANHATTAN")) return Metric::kManhattan;
  if (EqualsIgnoreCase(name, "COSINE")) return Metric::kCosine;
  throw QueryError(
      fmt::format("The type of ML.DISTANCE must be EUCLIDEAN, MANHATTAN or COSINE, not {}", name));
}

double DenseDistance(const Numbers& a, const Numbers& b, std::string_view type) {
  return Distance(MetricNamed(type), Elements(a), Elements(b));
}

double SparseDistance(const Texts& a_dimensions, const Numbers& a, const Texts& b_dimensions,
                      const Numbers& b, std::string_view type) {
  const auto [dense_a, dense_b] =
      vectors::Align({Elements(a_dimensions), Elements(a)}, {Elements(b_dimensions), Elements(b)});
  return Distance(MetricNamed(type), dense_a, dense_b);
}

void DeclareDistance() {
  const Type numbers = Type::Array(kFloat64);
  const Type texts = Type::Array(kString);
  const Parameter type = Optional(kString, Value::String("EUCLIDEAN"));
  Declaration function = Scalar("ML.DISTANCE");
  for (const TypeKind number : kNumbers)
    function.Takes({Type::Array(number), Type::Array(number), type}, kFloat64);
  function.LowersSafely(
      OverFloats(Kernel("ml_distance", {numbers, numbers, kString}, kFloat64, EachRow(DenseDistance))));

  for (const TypeKind dimension : {kInt64, kString}) {
    for (const TypeKind number : kNumbers) {
      const Type sparse = Type::Array(Type::Struct({{"", dimension}, {"", number}}));
      function.Takes({sparse, sparse, type}, kFloat64);
    }
  }
  const Kernel kernel("ml_distance", {texts, numbers, texts, numbers, kString}, kFloat64,
                      EachRow(SparseDistance));
  function.LowersSafely([kernel](const Call& call) {
    return Let(call.arguments, [&](const std::vector<Argument>& bound) {
      const auto column = [&](size_t vector, size_t field, TypeKind as) {
        return Transform(bound[vector],
                         [&](const Argument& e) { return LowerCast(FieldOf(e, field), as, call.context); });
      };
      return kernel({column(0, 0, kString), column(0, 1, kFloat64), column(1, 0, kString),
                     column(1, 1, kFloat64), bound[2].sql},
                    call.safe);
    });
  });
}

double Norm(const Numbers& vector, double degree) {
  if (degree != 0 && !(degree >= 1))
    throw QueryError("The degree of a norm must be 0, at least 1, or infinity, not " +
                     Spell(WriteFloat64, degree));
  const std::vector<double> elements = Elements(vector);
  if (degree == 0) return static_cast<double>(std::ssize(elements) - std::ranges::count(elements, 0.0));
  double largest = 0;
  double sum = 0;
  for (const double element : elements) {
    if (std::isnan(element)) return element;
    largest = std::max(largest, std::abs(element));
    sum += std::pow(std::abs(element), degree);
  }
  if (std::isinf(degree) || std::isinf(largest) || largest == 0) return largest;
  if (std::isnormal(sum)) return degree == 2 ? std::sqrt(sum) : std::pow(sum, 1 / degree);
  // The powers are past the range of FLOAT64, though the norm may not be.
  sum = 0;
  for (const double element : elements) sum += std::pow(std::abs(element) / largest, degree);
  return largest * std::pow(sum, 1 / degree);
}

std::vector<double> Normalize(const Numbers& vector, double degree) {
  std::vector<double> elements = Elements(vector);
  if (const double norm = Norm(vector, degree); norm != 0) {
    for (double& element : elements) element /= norm;
  }
  return elements;
}

void DeclareNorms() {
  const Type numbers = Type::Array(kFloat64);
  Declaration norm = Scalar("ML.LP_NORM");
  Declaration normalizer = Scalar("ML.NORMALIZER");
  for (const TypeKind number : kNumbers) {
    norm.Takes({Type::Array(number), kFloat64}, kFloat64);
    normalizer.Takes({Type::Array(number), Optional(kFloat64, Value::Float64(2))}, numbers);
  }
  norm.LowersSafely(OverFloats(Kernel("ml_lp_norm", {numbers, kFloat64}, kFloat64, EachRow(Norm))));
  normalizer.LowersSafely(
      OverFloats(Kernel("ml_normalizer", {numbers, kFloat64}, numbers, EachRow(Normalize))));
}

std::string Bucketize(double value, const Numbers& split_points, bool excludes_boundaries,
                      std::string_view format) {
  const std::vector<double> all = Elements(split_points);
  if (!std::ranges::all_of(all, [](double point) { return std::isfinite(point); }) ||
      !std::ranges::is_sorted(all))
    throw QueryError("The split points of ML.BUCKETIZE must be finite, and in order from lowest to highest");
  std::span<const double> points = all;
  if (excludes_boundaries) points = all.size() < 2 ? points.first(0) : points.subspan(1, all.size() - 2);
  const size_t below = std::ranges::upper_bound(points, value) - points.begin();
  if (EqualsIgnoreCase(format, "bucket_names")) return fmt::format("bin_{}", below + 1);
  const std::string start = Spell(WriteFloat64, below == 0 ? -HUGE_VAL : points[below - 1]);
  const std::string end = Spell(WriteFloat64, below == points.size() ? HUGE_VAL : points[below]);
  if (EqualsIgnoreCase(format, "bucket_ranges"))
    return fmt::format("{}, {})", below == 0 ? "(-inf" : '[' + start, below == points.size() ? "+inf" : end);
  if (EqualsIgnoreCase(format, "bucket_ranges_json"))
    return fmt::format(R"({{"start": "{}", "end": "{}"}})", start, end);
  throw QueryError(fmt::format(
      "The output format of a bucket must be bucket_names, bucket_ranges or bucket_ranges_json, not {}",
      format));
}

int64_t HashBucketize(std::string_view text, int64_t buckets) {
  if (buckets < 0) throw QueryError("The number of buckets of ML.HASH_BUCKETIZE cannot be negative");
  if (buckets == 0) throw Unsupported("ML.HASH_BUCKETIZE with 0 buckets");
  return static_cast<int64_t>(Fingerprint64(text) % static_cast<uint64_t>(buckets));
}

void DeclareBuckets() {
  Declaration function = Scalar("ML.BUCKETIZE");
  for (const TypeKind number : kNumbers) {
    function.Takes({kFloat64, Type::Array(number), Optional(kBool, Value::Bool(false)),
                    Optional(kString, Value::String("bucket_names"))},
                   kString);
  }
  function.LowersSafely(OverFloats(Kernel("ml_bucketize", {kFloat64, Type::Array(kFloat64), kBool, kString},
                                          kString, EachRow(Bucketize))));
  Scalar("ML.HASH_BUCKETIZE").Takes({kString, kInt64}, kInt64).Runs(HashBucketize);
}

std::vector<std::string> Ngrams(const Texts& list, int64_t least, int64_t most, std::string_view separator) {
  if (least < 1 || most < least)
    throw QueryError("The range of ML.NGRAMS must be positive, and in order from lower to higher");
  const std::vector<std::string_view> tokens = Elements(list);
  std::vector<std::string> ngrams;
  size_t bytes = 0;
  for (int64_t start = 0; least <= std::ssize(tokens) - start; ++start) {
    std::string ngram;
    for (int64_t size = 1; size <= std::min(most, std::ssize(tokens) - start); ++size) {
      ngram.append(size > 1 ? separator : "").append(tokens[start + size - 1]);
      if (size >= least) ngrams.push_back(ngram);
      bytes += size >= least ? sizeof(std::string) + ngram.size() : 0;
      if (bytes + ngram.size() > limits::kValueBytes)
        throw QueryError("The result of ML.NGRAMS is too large");
    }
    ThreadContext::CheckCancelled();
  }
  return ngrams;
}

void DeclareNgrams() {
  const Type texts = Type::Array(kString);
  const Parameter separator = Optional(kString, Value::String(" "));
  Scalar("ML.NGRAMS")
      .Takes({texts, kInt64, separator}, texts)
      .Runs([](const Texts& tokens, int64_t size, std::string_view between) {
        return Ngrams(tokens, size, size, between);
      })
      .Takes({texts, Type::Array(kInt64), separator}, texts)
      .Runs([](const Texts& tokens, const List<int64_t>& range, std::string_view between) {
        const std::vector<int64_t> sizes = Elements(range);
        if (sizes.empty() || sizes.size() > 2)
          throw QueryError("The range of ML.NGRAMS must have one or two elements");
        return Ngrams(tokens, sizes.front(), sizes.back(), between);
      });
}

const Family family("machine learning", [] {
  DeclareDistance();
  DeclareNorms();
  DeclareBuckets();
  DeclareNgrams();
  for (const char* name : {"ML.FEATURE_CROSS", "ML.POLYNOMIAL_EXPAND"})
    Scalar(name).Takes({kAny, Optional(kInt64, Value::Int64(2)).Constant()}, kAny).Expands();
});

}  // namespace
}  // namespace nq::sql::preprocessing_family
