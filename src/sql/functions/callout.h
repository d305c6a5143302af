#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/context.h"
#include "types/value.h"

namespace nq::sql {

// A function that something outside the query answers, many rows at a time.
struct Callout {
  using Arguments = std::vector<Value>;

  std::vector<Type> parameters;
  Type result;
  // Gives a result for each row. It runs on several threads at once, under the query's ThreadContext.
  std::function<std::vector<Value>(std::span<const Arguments> rows)> answer;
};

// What makes the engine's SQL for a call from that of its arguments. The caller keeps the callout alive while
// that runs.
std::function<std::string(const std::vector<std::string>&)> LoweringOf(
    const std::shared_ptr<Callout>& callout, const Context& context);

}  // namespace nq::sql
