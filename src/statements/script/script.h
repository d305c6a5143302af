#pragma once

#include "base/context.h"
#include "sql/parser/statement.h"
#include "statements/request.h"
#include "statements/session.h"
#include "warehouse/services.h"

namespace nq::statements {

// Runs the statements of `request.text`, each job among them as a child job. The outcome has the result of
// the last. An error that no handler catches is thrown with its place in the script.
Outcome RunScript(warehouse::Services& services, const Context& context, const Request& request,
                  Session& session, const sql::ast::Statements& statements);

}  // namespace nq::statements
