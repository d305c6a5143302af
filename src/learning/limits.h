#pragma once

#include <cstddef>

// The limits on models. docs/limits.md has the same.
namespace nq::learning::limits {

inline constexpr size_t kClasses = 50;
inline constexpr size_t kClusters = 100;
// Training and evaluation hold their rows in memory.
inline constexpr size_t kValues = 250'000'000;
// Encoded features, times the classes, clusters or components.
inline constexpr size_t kParameters = 5'000'000;
inline constexpr size_t kNormalEquationFeatures = 10'000;
inline constexpr size_t kPcaFeatures = 1'500;

}  // namespace nq::learning::limits
