#include "sql/functions/vectors/nearest.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

#include "base/ordered_pipeline.h"
#include "base/thread_context.h"
#include "sql/functions/vectors/rough_products.h"

namespace nq::sql::vectors {
namespace {

constexpr double kFar = std::numeric_limits<double>::infinity();
constexpr size_t kTileRows = 8 * kBlockRows;  // which stay in the cache while all the queries pass

size_t GroupsOf(size_t items, size_t size) { return (items + size - 1) / size; }

// NaN is as far as can be.
double Rank(double distance) { return std::fmin(distance, kFar); }

// NaN where floats may have overflowed or lost their digits. No pair with such a vector is ruled out.
double TrustedLength(float squared) {
  return squared > 1e-30F && squared < 1e30F ? std::sqrt(double{squared})
                                             : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace

// One thread's work on some rows. A pair is too far apart if its rough product is less than
// `row term + query's floor + row's length * query's slope`.
class NearestRows::Batch {
 public:
  Batch(NearestRows& search, std::span<const Vector> rows)
      : search_(search),
        rows_(rows),
        // Four times what rounding can cost a sum of that many products.
        slack_(static_cast<double>(search.dimensions_ + 8) * 0x1p-22),
        limits_(search.lengths_.size()),
        floors_(GroupsOf(limits_.size(), kPanelQueries) * kPanelQueries),
        slopes_(floors_.size()),
        nearest_(limits_.size()) {
    const std::lock_guard lock(search.mutex_);
    for (size_t query = 0; query < limits_.size(); ++query) SetLimit(query, SharedLimit(query));
  }

  void Scan(size_t first, size_t end) {
    const size_t dimensions = search_.dimensions_;
    std::vector<float> tile(kTileRows * dimensions);
    std::array<double, kTileRows> lengths{};
    Products products;
    for (; first < end; first += kTileRows) {
      const size_t count = std::min(kTileRows, end - first);
      for (size_t i = 0; i < count; ++i)
        lengths[i] = TrustedLength(Narrow(rows_[first + i].data(), dimensions, tile.data() + i * dimensions));
      for (size_t query = 0; query < limits_.size(); query += kPanelQueries) {
        ThreadContext::CheckCancelled();
        for (size_t block = 0; block < count; block += kBlockRows) {
          Multiply(tile.data() + block * dimensions, search_.panels_.data() + query * dimensions, dimensions,
                   products);
          for (size_t i = block; i < std::min(block + kBlockRows, count); ++i)
            Screen(first + i, lengths[i], query, products[i - block]);
        }
      }
    }
  }

  // Tells the search of the nearest, and returns those that still count.
  std::vector<Candidate> Finish() {
    std::vector<Candidate> kept;
    const std::lock_guard lock(search_.mutex_);
    for (size_t query = 0; query < nearest_.size(); ++query) {
      if (nearest_[query].empty()) continue;
      std::vector<double>& least = search_.least_[query];
      for (const Candidate& near : nearest_[query]) least.push_back(Rank(near.distance));
      std::ranges::sort(least);
      least.resize(std::min<size_t>(search_.count_, std::unique(least.begin(), least.end()) - least.begin()));
      std::ranges::copy_if(nearest_[query], std::back_inserter(kept),
                           [&](const Candidate& near) { return Rank(near.distance) <= SharedLimit(query); });
    }
    return kept;
  }

 private:
  static bool IsNearer(const Candidate& a, const Candidate& b) {
    return std::tuple(Rank(a.distance), std::isnan(a.distance), a.row) <
           std::tuple(Rank(b.distance), std::isnan(b.distance), b.row);
  }

  double SharedLimit(size_t query) const {
    const std::vector<double>& least = search_.least_[query];
    if (least.size() < search_.count_) return kFar;
    return least.back();
  }

  void SetLimit(size_t query, double limit) {
    const double length = search_.lengths_[query];
    limits_[query] = limit;
    if (search_.metric_ == Metric::kEuclidean) {
      floors_[query] = ((1 - slack_) * length * length - (1 + slack_) * limit * limit) / 2;
    } else if (search_.metric_ == Metric::kCosine) {
      slopes_[query] = length * (1 - limit - slack_);
    } else {
      floors_[query] = -limit;
      slopes_[query] = -slack_ * length;
    }
  }

  void Screen(size_t row, double length, size_t first_query,
              const std::array<float, kPanelQueries>& products) {
    const double term = search_.metric_ == Metric::kEuclidean ? (1 - slack_) * length * length / 2 : 0;
    const size_t end = std::min(first_query + kPanelQueries, limits_.size());
    for (size_t query = first_query; query < end; ++query) {
      if (products[query - first_query] < term + floors_[query] + length * slopes_[query]) [[likely]]
        continue;
      Measure(row, query);
    }
  }

  void Measure(size_t row, size_t query) {
    const double distance = Distance(search_.metric_, rows_[row], search_.query(query));
    if (Rank(distance) > limits_[query]) return;
    std::vector<Candidate>& heap = nearest_[query];
    heap.push_back({row, query, distance});
    std::ranges::push_heap(heap, IsNearer);
    if (heap.size() > search_.count_) {
      std::ranges::pop_heap(heap, IsNearer);
      heap.pop_back();
    }
    if (heap.size() == search_.count_) SetLimit(query, Rank(heap.front().distance));
  }

  NearestRows& search_;
  const std::span<const Vector> rows_;
  const double slack_;
  std::vector<double> limits_;  // the distance past which a row is of no interest
  std::vector<double> floors_;
  std::vector<double> slopes_;
  std::vector<std::vector<Candidate>> nearest_;  // heaps, with the farthest on top
};

NearestRows::NearestRows(std::span<const Vector> queries, Metric metric, size_t count)
    : metric_(metric),
      count_(count),
      dimensions_(queries[0].size()),
      panels_(GroupsOf(queries.size(), kPanelQueries) * kPanelQueries * dimensions_),
      least_(queries.size()) {
  std::vector<float> narrow(dimensions_);
  queries_.reserve(queries.size() * dimensions_);
  for (size_t index = 0; index < queries.size(); ++index) {
    queries_.insert(queries_.end(), queries[index].begin(), queries[index].end());
    lengths_.push_back(TrustedLength(Narrow(queries[index].data(), dimensions_, narrow.data())));
    const size_t lane = index % kPanelQueries;
    for (size_t i = 0; i < dimensions_; ++i)
      panels_[(index - lane) * dimensions_ + i * kPanelQueries + lane] = narrow[i];
  }
}

// The engine reads a table of fewer than 122,880 rows on one thread, so the rows are shared out here.
std::vector<NearestRows::Candidate> NearestRows::Sift(std::span<const Vector> rows) {
  constexpr size_t kLeastShare = 1'000'000;  // of multiplications
  const size_t shares = std::clamp<size_t>(rows.size() * panels_.size() / kLeastShare, 1, WorkerCount());
  const auto sift = [this, rows, shares, context = ThreadContext::Get()](size_t share) {
    const ThreadContext running(context);
    Batch batch(*this, rows);
    batch.Scan(rows.size() * share / shares, rows.size() * (share + 1) / shares);
    return batch.Finish();
  };
  OrderedPipeline<std::vector<Candidate>> others;
  for (size_t share = 1; share < shares; ++share) others.Push([&sift, share] { return sift(share); });
  std::vector<Candidate> candidates = sift(0);
  while (!others.empty()) std::ranges::copy(others.Pop(), std::back_inserter(candidates));
  std::ranges::sort(candidates, {}, &Candidate::row);
  return candidates;
}

}  // namespace nq::sql::vectors
