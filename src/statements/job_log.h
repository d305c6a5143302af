#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.h"
#include "model/job_statistics.h"
#include "statements/request.h"
#include "warehouse/information_schema/job_list.h"

namespace nq::statements {

// One statement of a script, or one expression that the script evaluated.
struct ChildJob {
  std::string text;
  int64_t start_ms = 0;
  ScriptStatistics place;
  Outcome outcome;
  std::optional<Error> error;
};

// What statements need of the job that runs them, and of the others.
class JobLog : public warehouse::JobList {
 public:
  // A script calls this before each of its statements. Returns the id that the next child will have.
  virtual std::string StartStatement() = 0;
  // Records a finished child of the running job, and returns its id.
  virtual std::string AddChild(const ChildJob& child) = 0;
  // Throws notFound.
  virtual void CancelJob(const std::string& project, const std::string& id) = 0;
};

}  // namespace nq::statements
