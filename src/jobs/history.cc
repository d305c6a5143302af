#include "jobs/history.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "jobs/job_types.h"

namespace nq::jobs {

namespace {

// No job's id has a space.
std::string ChildrenKey(const std::string& parent) { return "children of " + parent; }

// The ids of a script's statements differ only after their last underscore, so one key stands for all.
std::string SiblingsKey(const std::string& child) { return "siblings " + child.substr(0, child.rfind('_')); }

}  // namespace

History::History(const std::string& folder) : expired_(folder) {
  if (folder.empty()) return;
  const auto replay = [this](const JobPtr& job, bool deleted) {
    const auto earlier = by_id_.find({job->identity().project, job->identity().id});
    const JobPtr known = earlier == by_id_.end() ? nullptr : earlier->second;
    if (known && !deleted && known->state() != JobState::kDone) {
      if (job->state() != JobState::kDone) return;
      known->Finish(job->progress());
      return Retire(*known);
    }
    if (known) Remove(known->sequence());
    if (!deleted) Insert(job);
  };
  inserted_.journal.emplace(folder, "jobs").Replay(replay);
  children_.journal.emplace(folder, "child-jobs").Replay(replay);
}

void History::Add(const JobPtr& job) {
  const Job::Identity& identity = job->identity();
  const std::lock_guard lock(mutex_);
  if (const auto other = by_id_.find({identity.project, identity.id}); other != by_id_.end()) {
    throw Error(Reason::kDuplicate, fmt::format("Already Exists: Job {}:{}.{}", identity.project,
                                                other->second->progress().location, identity.id));
  }
  if (expired_.Has(identity.project, identity.id)) {
    throw Error(Reason::kDuplicate,
                fmt::format("Already Exists: Job {}:{}.{}, which has expired from the job history",
                            identity.project, job->progress().location, identity.id));
  }
  if (durable()) Save(identity, job->progress());
  Insert(job);
}

void History::Finish(Job& job, Report report, std::optional<Error> error) {
  Job::Progress ended = job.Ended(std::move(report), std::move(error));
  const std::lock_guard lock(mutex_);
  if (durable()) Save(job.identity(), ended);
  Retire(job);
  job.Finish(std::move(ended));
}

JobPtr History::Find(const std::string& project, const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_id_.find({project, id});
  return found == by_id_.end() ? nullptr : found->second;
}

std::vector<JobPtr> History::List(const std::string& project) const {
  const std::lock_guard lock(mutex_);
  std::vector<JobPtr> jobs;
  for (auto entry = by_sequence_.rbegin(); entry != by_sequence_.rend(); ++entry) {
    if (project.empty() || entry->second->identity().project == project) jobs.push_back(entry->second);
  }
  return jobs;
}

std::vector<JobPtr> History::Unfinished() const {
  const std::lock_guard lock(mutex_);
  std::vector<JobPtr> jobs;
  for (const auto& [sequence, job] : by_sequence_) {
    if (job->state() != JobState::kDone) jobs.push_back(job);
  }
  return jobs;
}

bool History::HasExpired(const std::string& project, const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return expired_.Has(project, id) || expired_.Has(project, SiblingsKey(id));
}

bool History::ChildrenHaveExpired(const std::string& project, const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return expired_.Has(project, ChildrenKey(id));
}

void History::RemoveWithChildren(const Job& job) {
  const std::lock_guard lock(mutex_);
  for (auto entry = by_sequence_.begin(); entry != by_sequence_.end();) {
    const JobPtr other = (entry++)->second;
    const Job::Identity& identity = other->identity();
    if (other.get() != &job &&
        (identity.project != job.identity().project || identity.parent != job.identity().id))
      continue;
    if (durable()) ShelfOf(identity).journal->Write({identity.project, identity.id}, {}, /*deleted=*/true);
    Remove(other->sequence());
  }
}

void History::RemoveFinished() {
  const std::lock_guard lock(mutex_);
  for (Shelf* shelf : {&inserted_, &children_}) {
    for (const Finished& job : std::exchange(shelf->finished, {})) Remove(job.sequence);
    shelf->weight = 0;
    if (durable()) shelf->journal->Clear();
  }
  expired_.Clear();
  if (durable()) SaveUnfinished();
}

void History::Insert(const JobPtr& job) {
  job->set_sequence(++added_);
  by_sequence_[added_] = by_id_[{job->identity().project, job->identity().id}] = job;
  if (job->state() == JobState::kDone) Retire(*job);
}

void History::Retire(const Job& job) {
  const Finished latest{job.sequence(), WeightOf(job.identity())};
  Shelf& shelf = ShelfOf(job.identity());
  shelf.weight += latest.weight;
  for (; !shelf.finished.empty() &&
         (shelf.finished.size() >= limits::kJobHistory || shelf.weight > kJobHistoryBytes);
       shelf.finished.pop_front()) {
    shelf.weight -= shelf.finished.front().weight;
    Expire(shelf.finished.front().sequence);
  }
  shelf.finished.push_back(latest);
}

void History::Expire(uint64_t sequence) {
  const auto entry = by_sequence_.find(sequence);
  if (entry == by_sequence_.end()) return;  // it was deleted
  const Job::Identity& identity = entry->second->identity();
  expired_.Add(identity.project, identity.parent.empty() ? identity.id : SiblingsKey(identity.id));
  if (!identity.parent.empty()) expired_.Add(identity.project, ChildrenKey(identity.parent));
  Remove(sequence);
}

void History::Remove(uint64_t sequence) {
  if (const auto entry = by_sequence_.extract(sequence))
    by_id_.erase({entry.mapped()->identity().project, entry.mapped()->identity().id});
}

void History::Save(const Job::Identity& identity, const Job::Progress& progress) {
  Journal& journal = *ShelfOf(identity).journal;
  if (journal.full()) {
    journal.Rotate();
    // A statement becomes a job only once it has ended.
    if (identity.parent.empty()) SaveUnfinished();
  }
  journal.Write(identity, progress);
}

void History::SaveUnfinished() {
  for (const auto& [sequence, job] : by_sequence_) {
    if (job->state() != JobState::kDone) inserted_.journal->Write(job->identity(), job->progress());
  }
}

}  // namespace nq::jobs
