#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/context.h"
#include "engine/kernel.h"
#include "engine/stored_rows.h"

namespace nq::engine {

// Takes a query's rows from the threads that compute them, through a kernel. The statement's own result then
// only lists blocks of rows in their order, so it is small and need not be streamed. That matters because a
// stream of the engine's can lose the error of a worker. The rows are taken with InOrder or with Arrived.
class Collector {
 public:
  // Rows past `bytes_in_memory` wait in a temporary file.
  Collector(const Context& context, Schema schema, size_t bytes_in_memory);
  ~Collector();
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  // A statement that hands over the rows of `sql`, and gives the number of each block.
  std::string Around(const std::string& sql) const;

  // All the rows, once the statement has ended.
  std::shared_ptr<const StoredRows> InOrder(const std::vector<int64_t>& blocks);

  // The rows that have come since the last call, in the order of their coming; null if there are none.
  std::shared_ptr<const StoredRows> Arrived();
  // While paced, a thread with more rows waits if many have not been taken. Nobody may then call into the
  // statement, as the engine waits for its threads when it fails.
  void Pace(bool paced);

  struct Inbox;

 private:
  const std::shared_ptr<SharedState> state_;
  const std::shared_ptr<Inbox> inbox_;
  const int64_t id_;
};

ScalarKernel CollectingKernel();

}  // namespace nq::engine
