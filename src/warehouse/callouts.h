#pragma once

#include <string>

#include "model/routine.h"
#include "sql/analyzer/names.h"
#include "sql/functions/callout.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// A function whose calls the callout answers, for as long as the operation lives.
sql::Routine RoutineFor(Operation& operation, std::string name, sql::Callout callout);

// How a remote function reaches its endpoint. The connector declares it as a Registered<RemoteProtocol>.
struct RemoteProtocol {
  // Calls nothing yet.
  sql::Callout (*bind)(const Operation& operation, const Routine& function, const std::string& job_id);
};

}  // namespace nq::warehouse
