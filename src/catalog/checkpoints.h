#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "engine/database.h"

namespace nq::catalog {

// Folds the engine's log into its file. Left to itself the engine does that inside a commit, where a full
// disk leaves the commit in doubt and the database closed. Thread-safe.
class Checkpoints {
 public:
  // `tidy` runs before each checkpoint, while there is no writer.
  Checkpoints(engine::Database& database, std::function<void()> tidy);

  // A writer holds this from before its engine transaction until after. Waits for a running checkpoint.
  // Throws if one that failed has closed the database, and it still cannot open.
  using Pass = std::shared_ptr<void>;
  Pass Admit();
  // Called after each commit, with no pass. Never throws, as what is committed is safe in the log.
  void RunIfDue();

 private:
  uintmax_t BytesOnDisk() const;
  bool Run();
  void Reopen();

  engine::Database& database_;
  const std::function<void()> tidy_;
  std::string file_;
  std::mutex mutex_;
  std::condition_variable changed_;
  int writers_ = 0;
  bool running_ = false;  // keeps new writers out
  bool closed_ = false;
  uintmax_t due_at_ = 0;
};

}  // namespace nq::catalog
