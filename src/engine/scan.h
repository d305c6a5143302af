#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/context.h"
#include "engine/batch.h"

namespace nq::engine {

// Lets the generated SQL of one request read any BatchSource, in order, for as long as this object lives.
// What the source throws reaches the statement's caller unchanged.
class ScannedSource {
 public:
  using Opener = std::function<std::unique_ptr<BatchSource>()>;

  // `open` is called once for each scan, so a query may read the rows several times.
  ScannedSource(const Context& context, std::vector<Type> types, Opener open);
  // For a statement that scans once. The source stays the caller's.
  ScannedSource(const Context& context, BatchSource& source);
  // The same for the rows of several sources, one after another. An INSERT with RowOrder::kBySource reads and
  // stores them side by side, a thread for each, and still leaves them in that order.
  ScannedSource(const Context& context, const std::vector<BatchSource*>& parts);
  ~ScannedSource();
  ScannedSource(const ScannedSource&) = delete;
  ScannedSource& operator=(const ScannedSource&) = delete;

  // What follows FROM. Its columns are c0, c1, ...
  std::string sql() const;

 private:
  std::shared_ptr<SharedState> state_;
  int64_t id_;
};

}  // namespace nq::engine
