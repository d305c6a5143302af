#pragma once

#include "sql/parser/statement.h"
#include "statements/invocation.h"

namespace nq::statements {

// Runs the call if it names one of the procedures BQ.*, and says whether it did.
bool CallSystemProcedure(Invocation& run, const sql::ast::CallProcedure& call);

}  // namespace nq::statements
