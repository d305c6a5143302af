#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "jobs/job.h"

namespace nq::jobs {

// Cancels unfinished jobs when their time is up, and keeps interrupting cancelled ones until they stop:
// the engine forgets an interrupt that comes between two statements. Thread-safe.
class Watchdog {
 public:
  Watchdog();

  void Watch(const JobPtr& job, std::chrono::milliseconds timeout);
  // A second limit, from now until the next call.
  void LimitStatement(const JobPtr& job, std::chrono::milliseconds timeout);
  void Forget(const JobPtr& job);
  void CancelAll(const std::string& message);

 private:
  struct Deadline {
    std::chrono::milliseconds timeout;
    std::chrono::steady_clock::time_point time;
  };
  struct Deadlines {
    Deadline job;
    Deadline first;  // that, or the statement's if it is earlier
  };
  void Patrol(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any stopped_;
  std::map<JobPtr, Deadlines> watched_;
  std::jthread thread_;
};

}  // namespace nq::jobs
