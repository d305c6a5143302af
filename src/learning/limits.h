#pragma once

#include <cstddef>
#include <cstdint>

namespace nq::learning::limits {

// Google's limit: classes of a logistic regression
inline constexpr size_t kClasses = 50;
// Google's limit: clusters
inline constexpr size_t kClusters = 100;
// Google's limit: encoded features for `NORMAL_EQUATION`
inline constexpr size_t kNormalEquationFeatures = 10'000;
// Limit: encoded features for PCA
inline constexpr size_t kPcaFeatures = 1'500;
// Limit: values to train on or to evaluate
inline constexpr size_t kValues = 250'000'000;
// Limit: encoded features times classes, clusters or components
inline constexpr size_t kParameters = 5'000'000;
// Limit: iterations of a training
inline constexpr int64_t kIterations = 10'000;
// Limit: different labels in the rows that a classifier is evaluated on
inline constexpr size_t kEvaluatedLabels = 1'000;
// Limit: buckets of `ML.QUANTILE_BUCKETIZE`
inline constexpr int64_t kQuantileBuckets = 10'000;

}  // namespace nq::learning::limits
