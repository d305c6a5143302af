#pragma once

#include <cstddef>
#include <span>
#include <vector>

// The linear algebra of models. Only its source file sees Eigen.
namespace nq::learning {

// Dense, by column.
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t columns) : rows_(rows), columns_(columns), cells_(rows * columns) {}

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  double& operator()(size_t row, size_t column) { return cells_[(column * rows_) + row]; }
  double operator()(size_t row, size_t column) const { return cells_[(column * rows_) + row]; }
  std::span<double> column(size_t index) { return cells().subspan(index * rows_, rows_); }
  std::span<const double> column(size_t index) const { return cells().subspan(index * rows_, rows_); }
  std::span<double> cells() { return cells_; }
  std::span<const double> cells() const { return cells_; }

 private:
  size_t rows_ = 0;
  size_t columns_ = 0;
  std::vector<double> cells_;
};

// Some encoded rows, few enough to stay in the processor's cache. Numbers come first, and categories after.
struct Block {
  struct Entry {
    size_t index;  // among all encoded features
    double value;
  };

  size_t rows() const { return dense.rows(); }
  std::span<const Entry> sparse(size_t row) const {
    return std::span(entries).subspan(starts[row], starts[row + 1] - starts[row]);
  }
  // Adds one row to a vector that has every encoded feature.
  void AddRowTo(size_t row, std::span<double> sum) const;

  Matrix dense;
  std::vector<Entry> entries;  // no row has an index twice
  std::vector<size_t> starts;  // of each row's entries, and then their end
  std::vector<double> labels;  // numbers, or the indexes of classes; empty if there are none
};
using Blocks = std::vector<Block>;

size_t RowCount(const Blocks& blocks);

// Here X is the block, and `weights` and `points` have a row for each encoded feature. What the first three
// give for a row does not depend on the rows around it.
Matrix Product(const Block& block, const Matrix& weights);
Matrix SquaredDistances(const Block& block, const Matrix& points);
std::vector<double> SquaredNorms(const Block& block);
// sum += X'factors
void AddTransposedProduct(const Block& block, const Matrix& factors, Matrix& sum);
// X'X over all the blocks.
Matrix Gram(const Blocks& blocks, size_t width);

double Dot(std::span<const double> a, std::span<const double> b);

// Of a symmetric matrix, the greatest eigenvalue first.
struct Spectrum {
  std::vector<double> values;
  Matrix vectors;
};
Spectrum Decompose(const Matrix& symmetric);

}  // namespace nq::learning
