#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/json.h"
#include "learning/algebra.h"
#include "learning/features.h"

namespace nq::learning {

// What training has learnt. Each type of model leaves empty what it has no use for.
struct Fit {
  size_t width() const { return OffsetsOf(features).back(); }
  // Makes `weights` zero, with that many columns. Throws past limits::kParameters.
  void Allot(size_t columns);

  std::vector<Feature> features;
  // A row for each encoded feature, and a column for each score, centroid or component.
  Matrix weights;
  std::vector<double> intercepts;
  std::vector<std::string> classes;  // ascending; of two, only the second has a score
  std::vector<double> spreads;       // the radii of clusters, or the eigenvalues of components
  double total_variance = 0;
  bool by_cosine = false;
  std::vector<double> anomaly_scores;  // of the training rows, ascending; evenly spaced ones if they are many
};

Json ToJson(const Fit& fit);
Fit FitFrom(const Json& json);

// One cell of what a model gives SQL. The order of the cells says what each is.
struct Item {
  std::string word;
  double number = 0;
};
using Items = std::vector<Item>;

Json ToJson(const Items& items);
Items ItemsFrom(const Json& json);

// When to end a training that goes step by step.
struct Stopping {
  bool IsDone(double loss_before, double loss) const {
    return is_early && !(loss_before - loss >= least_progress * loss_before && loss > 0);
  }

  int64_t most_iterations = 20;
  bool is_early = true;
  double least_progress = 0.01;
};

// Keeps them in the fit, for AnomalyCutoff.
void KeepAnomalyScores(std::vector<double> scores, Fit& fit);
// The score that this share of the training rows exceeds.
double AnomalyCutoff(const Fit& fit, double contamination);

}  // namespace nq::learning
