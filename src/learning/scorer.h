#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/context.h"
#include "engine/vector.h"
#include "learning/fit.h"
#include "types/type.h"

// How generated SQL calls a trained model.
namespace nq::learning {

using Sources = std::span<const engine::VectorReader>;

// One of the three is set. It runs on several threads at once.
struct Scorer {
  // FLOAT64 for `number`, and otherwise ARRAY<STRUCT<word STRING, number FLOAT64>>.
  Type result() const;

  // These give a result for each row of the arguments.
  std::function<std::vector<double>(Sources arguments, size_t rows)> number;
  std::function<std::vector<Items>(Sources arguments, size_t rows)> items;
  // An aggregate, which is given its rows all at once. Over none it is NULL.
  std::function<Items(Sources arguments, size_t first, size_t rows)> summary;
};

// The engine's SQL of a call. The caller keeps the scorer alive for as long as that runs.
std::string LowerScorer(const std::shared_ptr<const Scorer>& scorer,
                        const std::vector<std::string>& arguments, const Context& context);

}  // namespace nq::learning
