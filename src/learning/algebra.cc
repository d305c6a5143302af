#include "learning/algebra.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

#include <algorithm>

#include "base/error.h"
#include "base/thread_context.h"

namespace nq::learning {
namespace {

using Eigen::Index;

Eigen::Map<Eigen::MatrixXd> View(Matrix& matrix) {
  return {matrix.cells().data(), static_cast<Index>(matrix.rows()), static_cast<Index>(matrix.columns())};
}

Eigen::Map<const Eigen::MatrixXd> View(const Matrix& matrix) {
  return {matrix.cells().data(), static_cast<Index>(matrix.rows()), static_cast<Index>(matrix.columns())};
}

Eigen::Map<Eigen::ArrayXd> View(std::span<double> cells) { return {cells.data(), std::ssize(cells)}; }
Eigen::Map<const Eigen::ArrayXd> View(std::span<const double> cells) {
  return {cells.data(), std::ssize(cells)};
}

}  // namespace

void Block::AddRowTo(size_t row, std::span<double> sum) const {
  for (size_t i = 0; i < dense.columns(); ++i) sum[i] += dense(row, i);
  for (const auto [index, value] : sparse(row)) sum[index] += value;
}

size_t RowCount(const Blocks& blocks) {
  size_t rows = 0;
  for (const Block& block : blocks) rows += block.rows();
  return rows;
}

double Dot(std::span<const double> a, std::span<const double> b) { return (View(a) * View(b)).sum(); }

Matrix Product(const Block& block, const Matrix& weights) {
  ThreadContext::CheckCancelled();
  Matrix product(block.rows(), weights.columns());
  for (size_t k = 0; k < weights.columns(); ++k) {
    for (size_t i = 0; i < block.dense.columns(); ++i)
      View(product.column(k)) += weights(i, k) * View(block.dense.column(i));
    for (size_t row = 0; row < block.rows() && !block.entries.empty(); ++row) {
      for (const auto [index, value] : block.sparse(row)) product(row, k) += value * weights(index, k);
    }
  }
  return product;
}

Matrix SquaredDistances(const Block& block, const Matrix& points) {
  ThreadContext::CheckCancelled();
  Matrix distances(block.rows(), points.columns());
  for (size_t k = 0; k < points.columns(); ++k) {
    for (size_t i = 0; i < block.dense.columns(); ++i)
      View(distances.column(k)) += (View(block.dense.column(i)) - points(i, k)).square();
    const std::span<const double> categories = points.column(k).subspan(block.dense.columns());
    const double from_origin = Dot(categories, categories);
    for (size_t row = 0; row < block.rows() && !categories.empty(); ++row) {
      double distance = from_origin;
      for (const auto [index, value] : block.sparse(row))
        distance += value * (value - (2 * points(index, k)));
      distances(row, k) += std::max(distance, 0.0);
    }
  }
  return distances;
}

std::vector<double> SquaredNorms(const Block& block) {
  std::vector<double> norms(block.rows());
  for (size_t i = 0; i < block.dense.columns(); ++i)
    View(std::span(norms)) += View(block.dense.column(i)).square();
  for (size_t row = 0; row < block.rows(); ++row) {
    for (const Block::Entry& entry : block.sparse(row)) norms[row] += entry.value * entry.value;
  }
  return norms;
}

void AddTransposedProduct(const Block& block, const Matrix& factors, Matrix& sum) {
  for (size_t k = 0; k < factors.columns(); ++k) {
    for (size_t i = 0; i < block.dense.columns(); ++i)
      sum(i, k) += Dot(block.dense.column(i), factors.column(k));
    for (size_t row = 0; row < block.rows() && !block.entries.empty(); ++row) {
      for (const auto [index, value] : block.sparse(row)) sum(index, k) += value * factors(row, k);
    }
  }
}

Matrix Gram(const Blocks& blocks, size_t width) {
  Matrix gram(width, width);
  for (const Block& block : blocks) {
    ThreadContext::CheckCancelled();
    const auto numbers = static_cast<Index>(block.dense.columns());
    if (numbers != 0)
      View(gram)
          .topLeftCorner(numbers, numbers)
          .selfadjointView<Eigen::Upper>()
          .rankUpdate(View(block.dense).transpose());
    for (size_t row = 0; row < block.rows(); ++row) {
      for (const auto [index, value] : block.sparse(row)) {
        for (size_t i = 0; i < block.dense.columns(); ++i) gram(i, index) += value * block.dense(row, i);
        for (const Block::Entry& other : block.sparse(row)) {
          if (other.index <= index) gram(other.index, index) += value * other.value;
        }
      }
    }
  }
  for (size_t j = 0; j < width; ++j) {
    for (size_t i = 0; i < j; ++i) gram(j, i) = gram(i, j);
  }
  return gram;
}

Spectrum Decompose(const Matrix& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(View(symmetric));
  if (solver.info() != Eigen::Success || !solver.eigenvalues().allFinite())
    throw QueryError("The features are too large to train a model on.");
  Spectrum spectrum{{solver.eigenvalues().begin(), solver.eigenvalues().end()},
                    {symmetric.rows(), symmetric.rows()}};
  std::ranges::reverse(spectrum.values);
  View(spectrum.vectors) = solver.eigenvectors().rowwise().reverse();
  return spectrum;
}

}  // namespace nq::learning
