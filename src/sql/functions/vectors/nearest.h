#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "sql/functions/vectors/metric.h"

namespace nq::sql::vectors {

// An exact search for the nearest rows to each of some queries, which sees the rows a batch at a time. Rough
// dot products, with a bound on their error, rule out nearly all pairs, and only the rest are measured.
// Thread-safe.
class NearestRows {
 public:
  struct Candidate {
    size_t row;
    size_t query;
    double distance;
  };

  // There is a query, all have one length, and `count` is positive.
  NearestRows(std::span<const Vector> queries, Metric metric, size_t count);

  size_t dimensions() const { return dimensions_; }

  // The pairs that may be among the nearest, given the batches so far, in the order of the rows. NaN is the
  // greatest distance. The rows have the queries' length, and may have been seen before.
  std::vector<Candidate> Sift(std::span<const Vector> rows);

 private:
  class Batch;

  Vector query(size_t index) const { return Vector(queries_).subspan(index * dimensions_, dimensions_); }

  const Metric metric_;
  const size_t count_;
  const size_t dimensions_;
  std::vector<double> queries_;
  std::vector<double> lengths_;
  std::vector<float> panels_;

  std::mutex mutex_;
  // For each query, up to `count_` distances in order. They differ, so that a row seen twice counts once.
  std::vector<std::vector<double>> least_;
};

}  // namespace nq::sql::vectors
