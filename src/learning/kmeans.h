#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/json.h"
#include "learning/algebra.h"
#include "learning/fit.h"

namespace nq::learning {

struct Clustering {
  enum Start {
    kRandom,
    kPlusPlus,
    kMarked,  // the rows whose label is not zero
  };
  std::optional<size_t> clusters;  // by default the rows have a say
  Start start = kRandom;
  bool by_cosine = false;
  Stopping stopping;
};

// Lloyd's algorithm, on rows that are in a random order. Returns the rows of ML.TRAINING_INFO.
Json Cluster(const Blocks& blocks, const Clustering& settings, Fit& fit);

// For each row: the five nearest centroids, by their numbers from 1, with their distances.
std::vector<Items> NearestCentroids(const Block& block, const Fit& fit);
// For each row: the nearest centroid, with its distance over the cluster's radius.
std::vector<Items> NormalizedDistances(const Block& block, const Fit& fit);
// The Davies-Bouldin index, and the mean squared distance.
Items ClusteringMetrics(const Blocks& blocks, const Fit& fit);

}  // namespace nq::learning
