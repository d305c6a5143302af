#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "sql/functions/vectors/metric.h"

// The hidden functions that a VECTOR_SEARCH is made of. The first argument of each is the number of its
// Search.
namespace nq::sql::vectors {

class NearestRows;

struct Search {
  Metric metric = Metric::kEuclidean;
  int64_t top_k = 0;
  std::string mismatch;  // the error for vectors of two lengths

  std::mutex mutex;
  std::vector<std::shared_ptr<NearestRows>> runs;  // the engine may run a subquery more than once
};

// (search, base vector, query vector): their distance.
inline constexpr std::string_view kSearchDistance = "$search_distance";
// (search, ARRAY<STRUCT<the query's number from 1, its vector>>): the number of a new run, or NULL for no
// queries.
inline constexpr std::string_view kStartSearch = "$search_start";
// (search, run, base vector): ARRAY<STRUCT<query's number, distance>>, with each query that the row may be
// among the nearest to.
inline constexpr std::string_view kSearchCandidates = "$search_candidates";

}  // namespace nq::sql::vectors
