#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "jobs/expired_ids.h"
#include "jobs/job.h"
#include "jobs/job_types.h"
#include "jobs/journal.h"

namespace nq::jobs {

// Every job that is not done, and those that were done last. The statements of scripts are bounded apart, so
// that no script pushes out the jobs of others. Thread-safe.
class History {
 public:
  // With a folder, it starts as the last server there left it, and stores each change before showing it.
  explicit History(const std::string& folder);

  bool durable() const { return inserted_.journal.has_value(); }
  // Throws `duplicate` if the project has a job with that id, or had one that has expired.
  void Add(const JobPtr& job);
  void Finish(Job& job, Report report, std::optional<Error> error);
  JobPtr Find(const std::string& project, const std::string& id) const;
  std::vector<JobPtr> List(const std::string& project) const;  // newest first
  std::vector<JobPtr> Unfinished() const;
  bool HasExpired(const std::string& project, const std::string& id) const;
  // Whether any statement of the script with that id has.
  bool ChildrenHaveExpired(const std::string& project, const std::string& id) const;
  void RemoveWithChildren(const Job& job);
  void RemoveFinished();

 private:
  struct Finished {
    uint64_t sequence;
    size_t weight;
  };

  // Jobs that push each other out.
  struct Shelf {
    std::optional<Journal> journal;
    std::deque<Finished> finished;  // in the order in which they ended
    size_t weight = 0;
  };

  // These need the mutex.
  Shelf& ShelfOf(const Job::Identity& identity) { return identity.parent.empty() ? inserted_ : children_; }
  void Expire(uint64_t sequence);
  void Insert(const JobPtr& job);
  void Retire(const Job& job);
  void Remove(uint64_t sequence);
  void Save(const Job::Identity& identity, const Job::Progress& progress);
  void SaveUnfinished();

  mutable std::mutex mutex_;
  Shelf inserted_;
  Shelf children_;
  ExpiredIds expired_;
  uint64_t added_ = 0;
  std::map<uint64_t, JobPtr> by_sequence_;
  std::map<std::pair<std::string, std::string>, JobPtr> by_id_;
};

}  // namespace nq::jobs
