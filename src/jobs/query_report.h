#pragma once

#include "jobs/job_types.h"
#include "statements/request.h"

namespace nq::jobs {

// A statement's outcome as a query job, or a script's child job, shows it.
Report ReportOf(const statements::Outcome& outcome, bool dry_run);

}  // namespace nq::jobs
