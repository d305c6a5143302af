#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "learning/algebra.h"
#include "learning/fit.h"

namespace nq::learning {

// Keeps `count` components or, if that is nothing, the fewest that explain more than `ratio` of the variance.
// As in BigQuery, one-hot features are not centred. The largest entry of each component is positive.
void FindComponents(const Blocks& blocks, std::optional<size_t> count, double ratio, Fit& fit);

// For each row: where it lies along each component.
std::vector<Items> Project(const Block& block, const Fit& fit);
// For each row: the square of what the components miss, over the number of features before encoding.
std::vector<Items> ReconstructionErrors(const Block& block, const Fit& fit);
// The share of these rows' variance that the components explain.
Items ExplainedVariance(const Blocks& blocks, const Fit& fit);

}  // namespace nq::learning
