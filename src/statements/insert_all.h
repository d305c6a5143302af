#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "formats/json/insert_request.h"
#include "statements/scope.h"

namespace nq::statements {

// The insertIds of the last limits::kInsertIdLifetime, each with its table's name before it. Thread-safe.
class RecentInsertIds {
 public:
  bool Contains(const std::string& key);
  void Add(const std::unordered_set<std::string>& keys);

 private:
  using Clock = std::chrono::steady_clock;
  void Expire();

  std::mutex mutex_;
  std::unordered_set<std::string> keys_;
  std::deque<std::pair<Clock::time_point, const std::string*>> by_age_;
};

struct RowError {
  size_t index;
  Error error;
};

// Adds the rows in one atomic step, and returns the errors of those that it left out, the invalid ones first.
// Unless the request skips invalid rows, one of them stops all the others.
std::vector<RowError> InsertAll(Scope& scope, const catalog::TableName& name,
                                const formats::InsertRequest& request, RecentInsertIds& recent);

}  // namespace nq::statements
