#pragma once

#include "base/context.h"
#include "statements/job_log.h"
#include "statements/request.h"
#include "warehouse/services.h"

namespace nq::statements {

// Parses and runs a statement or a script. Throws Error.
Outcome Run(warehouse::Services& services, const Context& context, const Request& request, JobLog& jobs);

}  // namespace nq::statements
