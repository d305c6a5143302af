#pragma once

#include "base/context.h"
#include "sql/parser/ast.h"
#include "statements/invocation.h"
#include "statements/request.h"
#include "warehouse/services.h"

namespace nq::statements {

// A SELECT statement: its rows go to the request's destination or to an anonymous table.
void PrepareSelect(Invocation& run, const sql::ast::Query& query);

// Runs a query in legacy SQL, which has no other statement. Throws Error.
Outcome RunLegacyQuery(warehouse::Services& services, const Context& context, const Request& request);

}  // namespace nq::statements
