#include "learning/kmeans.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "base/error.h"
#include "base/json_fields.h"
#include "learning/limits.h"
#include "platform/clock.h"

namespace nq::learning {
namespace {

// By cosine, the square of a distance is 1 less the cosine, which is 0 where a vector has no direction.
double CosineGap(double dot, double squared_norms) {
  return squared_norms == 0 ? 1 : std::max(1 - (dot / std::sqrt(squared_norms)), 0.0);
}

Matrix SquaresTo(const Block& block, const Matrix& points, bool by_cosine) {
  Matrix squares = by_cosine ? Product(block, points) : SquaredDistances(block, points);
  const std::vector<double> norms = by_cosine ? SquaredNorms(block) : std::vector<double>();
  for (size_t k = 0; k < points.columns() && by_cosine; ++k) {
    const double norm = Dot(points.column(k), points.column(k));
    for (size_t row = 0; row < block.rows(); ++row)
      squares(row, k) = CosineGap(squares(row, k), norm * norms[row]);
  }
  if (!std::ranges::all_of(squares.cells(), [](double square) { return std::isfinite(square); }))
    throw QueryError("A row has no distance to the centroids, as a feature is NaN or too large.");
  return squares;
}

size_t Nearest(const Matrix& squares, size_t row) {
  size_t best = 0;
  for (size_t k = 1; k < squares.columns(); ++k) best = squares(row, k) < squares(row, best) ? k : best;
  return best;
}

// What falls to each centroid.
struct Assignment {
  Assignment(const Blocks& blocks, const Fit& fit)
      : sums(fit.weights.rows(), fit.weights.columns()),
        sizes(sums.columns()),
        distances(sizes),
        squares(sizes) {
    for (const Block& block : blocks) {
      const Matrix all = SquaresTo(block, fit.weights, fit.by_cosine);
      for (size_t row = 0; row < block.rows(); ++row) {
        const size_t k = Nearest(all, row);
        block.AddRowTo(row, sums.column(k));
        ++sizes[k];
        distances[k] += std::sqrt(all(row, k));
        squares[k] += all(row, k);
      }
    }
    loss = std::accumulate(squares.begin(), squares.end(), 0.0) / static_cast<double>(RowCount(blocks));
  }

  double Radius(size_t k) const { return std::sqrt(squares[k] / std::max(sizes[k], 1.0)); }

  Matrix sums;
  std::vector<double> sizes;
  std::vector<double> distances;
  std::vector<double> squares;
  double loss = 0;
};

// Draws each centroid from the rows that lie at none of those before: evenly, or for k-means++ by the square
// of the distance to the nearest.
void DrawCentroids(const Blocks& blocks, bool by_distance, Fit& fit) {
  constexpr double kSame = 1e-14;
  std::mt19937_64 chance(RowCount(blocks));
  std::vector<double> nearest(RowCount(blocks), 1);
  for (size_t k = 0; k < fit.weights.columns(); ++k) {
    std::vector<double> reach;
    double total = 0;
    for (const double square : nearest)
      reach.push_back(total += square <= kSame ? 0 : by_distance ? square : 1);
    if (total == 0) {
      throw QueryError(
          fmt::format("The input data has only {} distinct rows, which are too few for {} clusters.", k,
                      fit.weights.columns()));
    }
    size_t row = std::ranges::upper_bound(reach, total * static_cast<double>(chance() >> 12) * 0x1p-52) -
                 reach.begin();
    auto holder = blocks.begin();
    for (; row >= holder->rows(); ++holder) row -= holder->rows();
    Matrix point(fit.weights.rows(), 1);
    holder->AddRowTo(row, point.cells());
    holder->AddRowTo(row, fit.weights.column(k));
    auto square = nearest.begin();
    for (const Block& block : blocks) {
      const Matrix squares = SquaresTo(block, point, fit.by_cosine);
      for (const double own : squares.cells()) {
        *square = k == 0 ? own : std::min(*square, own);
        ++square;
      }
    }
  }
}

void TakeMarkedCentroids(const Blocks& blocks, Fit& fit) {
  size_t marked = 0;
  for (const Block& block : blocks) {
    for (size_t row = 0; row < block.rows(); ++row) {
      if (block.labels[row] != 0 && marked++ < fit.weights.columns())
        block.AddRowTo(row, fit.weights.column(marked - 1));
    }
  }
  if (marked == fit.weights.columns()) return;
  throw QueryError(fmt::format("The number of TRUE rows in KMEANS_INIT_COL, {}, must equal NUM_CLUSTERS, {}.",
                               marked, fit.weights.columns()));
}

Json ClusterInfo(const Assignment& assignment) {
  Json clusters;
  for (size_t k = 0; k < assignment.sizes.size(); ++k) {
    clusters.push_back({{"centroid_id", k + 1},
                        {"cluster_radius", assignment.Radius(k)},
                        {"cluster_size", static_cast<int64_t>(assignment.sizes[k])}});
  }
  return clusters;
}

double DistanceBetween(std::span<const double> a, std::span<const double> b, bool by_cosine) {
  if (by_cosine) return std::sqrt(CosineGap(Dot(a, b), Dot(a, a) * Dot(b, b)));
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

}  // namespace

Json Cluster(const Blocks& blocks, const Clustering& settings, Fit& fit) {
  const auto digits = static_cast<size_t>(std::lround(std::log10(RowCount(blocks))));
  fit.by_cosine = settings.by_cosine;
  fit.Allot(settings.clusters.value_or(std::clamp<size_t>(digits, 2, limits::kClusters)));
  if (settings.start == Clustering::kMarked) {
    TakeMarkedCentroids(blocks, fit);
  } else {
    DrawCentroids(blocks, settings.start == Clustering::kPlusPlus, fit);
  }
  Assignment assignment(blocks, fit);
  Json iterations = Json::array();
  for (int64_t i = 0; i < settings.stopping.most_iterations; ++i) {
    const int64_t start_ms = NowMillis();
    for (size_t k = 0; k < assignment.sizes.size(); ++k) {
      for (size_t j = 0; j < fit.weights.rows() && assignment.sizes[k] > 0; ++j)
        fit.weights(j, k) = assignment.sums(j, k) / assignment.sizes[k];
    }
    const double before = std::exchange(assignment, Assignment(blocks, fit)).loss;
    iterations.push_back({{"training_run", 0},
                          {"iteration", i},
                          {"loss", assignment.loss},
                          {"duration_ms", NowMillis() - start_ms},
                          {"cluster_info", ClusterInfo(assignment)}});
    if (settings.stopping.IsDone(before, assignment.loss)) break;
  }
  for (size_t k = 0; k < assignment.sizes.size(); ++k) fit.spreads.push_back(assignment.Radius(k));
  std::vector<double> scores;
  for (const Block& block : blocks) {
    for (const Items& row : NormalizedDistances(block, fit)) scores.push_back(row[0].number);
  }
  KeepAnomalyScores(std::move(scores), fit);
  return iterations;
}

std::vector<Items> NearestCentroids(const Block& block, const Fit& fit) {
  constexpr size_t kMostShown = 5;
  const Matrix squares = SquaresTo(block, fit.weights, fit.by_cosine);
  std::vector<Items> rows(block.rows());
  std::vector<std::pair<double, size_t>> ranked(squares.columns());
  for (size_t row = 0; row < rows.size(); ++row) {
    for (size_t k = 0; k < ranked.size(); ++k) ranked[k] = {squares(row, k), k + 1};
    std::ranges::sort(ranked);
    for (const auto& [square, id] : std::span(ranked).first(std::min(ranked.size(), kMostShown)))
      rows[row].push_back({std::to_string(id), std::sqrt(square)});
  }
  return rows;
}

std::vector<Items> NormalizedDistances(const Block& block, const Fit& fit) {
  const Matrix squares = SquaresTo(block, fit.weights, fit.by_cosine);
  std::vector<Items> rows;
  for (size_t row = 0; row < block.rows(); ++row) {
    const size_t k = Nearest(squares, row);
    rows.push_back(
        {{std::to_string(k + 1), squares(row, k) == 0 ? 0 : std::sqrt(squares(row, k)) / fit.spreads[k]}});
  }
  return rows;
}

Items ClusteringMetrics(const Blocks& blocks, const Fit& fit) {
  const Assignment assignment(blocks, fit);
  std::vector<size_t> used;
  for (size_t k = 0; k < assignment.sizes.size(); ++k) {
    if (assignment.sizes[k] > 0) used.push_back(k);
  }
  const auto scatter = [&](size_t k) { return assignment.distances[k] / assignment.sizes[k]; };
  double index = 0;
  for (const size_t k : used) {
    double worst = 0;
    for (const size_t other : used) {
      if (other == k) continue;
      worst = std::max(worst,
                       (scatter(k) + scatter(other)) /
                           DistanceBetween(fit.weights.column(k), fit.weights.column(other), fit.by_cosine));
    }
    index += worst / static_cast<double>(used.size());
  }
  return {{"", index}, {"", assignment.loss}};
}

}  // namespace nq::learning
