#pragma once

#include "sql/parser/statement.h"
#include "statements/invocation.h"
#include "statements/request.h"

namespace nq::statements {

// Whether the statement works on data or the catalog, and so is a job; the others steer a script.
bool IsJob(const sql::ast::Statement& statement);
bool IsDdl(const sql::ast::Statement& statement);
bool IsTemporaryFunction(const sql::ast::Statement& statement);

// Prepares a statement that is a job and, unless this is a dry run, executes it.
Outcome Execute(Invocation& run, const sql::ast::Statement& statement);

}  // namespace nq::statements
