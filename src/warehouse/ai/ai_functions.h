#pragma once

#include "sql/analyzer/names.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// The function that stands for one call of AI.GENERATE or another scalar AI function.
sql::Routine PlanAiFunction(Operation& operation, const sql::AiCall& call);

}  // namespace nq::warehouse
