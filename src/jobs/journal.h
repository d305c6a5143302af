#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>

#include "jobs/job.h"

namespace nq::jobs {

// The job history on disk: a line of JSON for each change, in a current file and the one before it. What
// has been written outlives the process; it is not synced, so it may not outlive the machine. Lines that a
// full disk refuses wait for the next write. Not thread-safe.
class Journal {
 public:
  // Its files are NAME.jsonl and NAME.previous.jsonl.
  Journal(const std::filesystem::path& folder, const std::string& name);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  // Calls visit(job, deleted) for each line, oldest first. Call it once, before any write.
  void Replay(const std::function<void(const JobPtr& job, bool deleted)>& visit);

  void Write(const Job::Identity& identity, const Job::Progress& progress, bool deleted = false);
  // Whether the current file alone holds all the finished jobs that the history keeps.
  bool full() const;
  // Makes the current file the one before. The caller then writes the unfinished jobs again.
  void Rotate();
  void Clear();

 private:
  void Open();

  const std::filesystem::path current_;
  const std::filesystem::path previous_;
  int descriptor_ = -1;
  size_t finished_ = 0;  // jobs in the current file
  size_t finished_bytes_ = 0;
  std::string unwritten_;
};

// What a job counts towards kJobHistoryBytes: the text in its configuration.
size_t WeightOf(const Job::Identity& identity);
// Kept: SQL and parameters of finished jobs
inline constexpr size_t kJobHistoryBytes = size_t{64} << 20;

}  // namespace nq::jobs
