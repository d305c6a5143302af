#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <set>

namespace nq::catalog {

// Gives versions and the times of commits: the time in microseconds, but never the same twice. Thread-safe.
class CommitClock {
 public:
  // The time of one commit. It lives until every new snapshot has that commit, or the commit has failed.
  class Ticket {
   public:
    explicit Ticket(CommitClock& clock);
    ~Ticket();
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;

    int64_t micros() const { return micros_; }

   private:
    CommitClock& clock_;
    int64_t micros_;
  };

  int64_t Next();

  // Waits for the commits up to that time, and puts all others after it. So the past cannot change.
  void Settle(int64_t micros);

 private:
  int64_t Tick();  // needs the mutex

  std::mutex mutex_;
  std::condition_variable finished_;
  int64_t last_ = 0;
  std::set<int64_t> under_way_;
};

}  // namespace nq::catalog
