#include "storage/timeline.h"

#include <algorithm>

#include "base/limits.h"

namespace nq::storage {

bool Timeline::empty() const {
  const std::lock_guard lock(mutex_);
  return commits_.empty();
}

void Timeline::Add(int64_t version, int64_t committed_micros) {
  const std::lock_guard lock(mutex_);
  commits_.push_back({version, committed_micros});
  if (commits_.size() - forgotten_ > limits::kTableCommits) ++forgotten_;
  if (forgotten_ < limits::kTableCommits) return;
  commits_.erase(commits_.begin(), commits_.begin() + static_cast<ptrdiff_t>(forgotten_ - 1));
  forgotten_ = 1;
}

// A version is never later than its commit, which also serves rows that are older than their timeline.
int64_t Timeline::VersionAt(int64_t micros) const {
  const std::lock_guard lock(mutex_);
  const auto next = std::ranges::upper_bound(commits_, micros, {}, &Commit::micros);
  return next == commits_.end() ? micros : std::min(micros, next->version - 1);
}

int64_t Timeline::earliest_micros() const {
  const std::lock_guard lock(mutex_);
  return forgotten_ == 0 ? 0 : commits_[forgotten_ - 1].micros;
}

}  // namespace nq::storage
