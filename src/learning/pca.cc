#include "learning/pca.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "learning/limits.h"

namespace nq::learning {

void FindComponents(const Blocks& blocks, std::optional<size_t> count, double ratio, Fit& fit) {
  const size_t width = fit.width();
  const size_t rows = RowCount(blocks);
  if (width > limits::kPcaFeatures) {
    throw QueryError(
        fmt::format("The features have a total cardinality of {}, and Nearquery's limit for PCA is {}.",
                    width, limits::kPcaFeatures));
  }
  if (count.value_or(1) > std::min(width, rows)) {
    throw QueryError(
        fmt::format("NUM_PRINCIPAL_COMPONENTS cannot be larger than the number of rows, {}, or the "
                    "total feature cardinality, {}.",
                    rows, width));
  }
  Spectrum spectrum = Decompose(Gram(blocks, width));
  for (double& value : spectrum.values) {
    value = std::max(value, 0.0) / static_cast<double>(std::max<size_t>(rows - 1, 1));
    fit.total_variance += value;
  }
  if (fit.total_variance == 0)
    throw QueryError("The input data has no variance, and so no principal components.");
  double explained = 0;
  for (const double value : spectrum.values) {
    if (count ? fit.spreads.size() == *count : explained > ratio * fit.total_variance) break;
    explained += fit.spreads.emplace_back(value);
  }
  fit.Allot(fit.spreads.size());
  for (size_t k = 0; k < fit.spreads.size(); ++k) {
    const std::span<const double> vector = spectrum.vectors.column(k);
    const double largest = std::ranges::max(vector, {}, [](double x) { return std::abs(x); });
    std::ranges::transform(vector, fit.weights.column(k).begin(),
                           [&](double x) { return (largest < 0 ? -x : x) + 0.0; });
  }
  std::vector<double> scores;
  for (const Block& block : blocks) {
    for (const Items& row : ReconstructionErrors(block, fit)) scores.push_back(row[0].number);
  }
  KeepAnomalyScores(std::move(scores), fit);
}

std::vector<Items> Project(const Block& block, const Fit& fit) {
  const Matrix projected = Product(block, fit.weights);
  std::vector<Items> rows(block.rows(), Items(projected.columns()));
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t k = 0; k < projected.columns(); ++k) rows[row][k].number = projected(row, k);
  }
  return rows;
}

std::vector<Items> ReconstructionErrors(const Block& block, const Fit& fit) {
  const Matrix projected = Product(block, fit.weights);
  std::vector<Items> rows;
  for (double missed : SquaredNorms(block)) {
    for (size_t k = 0; k < projected.columns(); ++k) missed -= std::pow(projected(rows.size(), k), 2);
    rows.push_back({{"", std::max(missed, 0.0) / static_cast<double>(fit.features.size())}});
  }
  return rows;
}

Items ExplainedVariance(const Blocks& blocks, const Fit& fit) {
  double explained = 0;
  double total = 0;
  for (const Block& block : blocks) {
    const Matrix projected = Product(block, fit.weights);
    explained += Dot(projected.cells(), projected.cells());
    for (const double square : SquaredNorms(block)) total += square;
  }
  return {{"", explained / total}};
}

}  // namespace nq::learning
