#include "catalog/commit_clock.h"

#include <mutex>

#include "platform/clock.h"

namespace nq::catalog {

CommitClock::Ticket::Ticket(CommitClock& clock) : clock_(clock) {
  const std::lock_guard lock(clock.mutex_);
  micros_ = *clock.under_way_.insert(clock.Tick()).first;
}

CommitClock::Ticket::~Ticket() {
  const std::lock_guard lock(clock_.mutex_);
  clock_.under_way_.erase(micros_);
  clock_.finished_.notify_all();
}

int64_t CommitClock::Tick() { return last_ = std::max(NowMicros(), last_ + 1); }

int64_t CommitClock::Next() {
  const std::lock_guard lock(mutex_);
  return Tick();
}

void CommitClock::Settle(int64_t micros) {
  std::unique_lock lock(mutex_);
  last_ = std::max(last_, micros);
  finished_.wait(lock, [&] { return under_way_.empty() || *under_way_.begin() > micros; });
}

}  // namespace nq::catalog
