#pragma once

#include <string>

#include "base/shared_state.h"

namespace nq::jobs {

class Job;

// Lives while a job runs. At the end it logs the job's line and counts it. Dry runs are left out.
class Activity {
 public:
  // The counts are kept in `server`.
  Activity(SharedState& server, const Job& job);
  ~Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;

 private:
  SharedState& server_;
  const Job& job_;
};

// The counts of a server's jobs, in Prometheus's text format.
std::string MetricsText(SharedState& server);

}  // namespace nq::jobs
