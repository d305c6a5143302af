#pragma once

#include "sql/parser/ast.h"
#include "sql/parser/statement.h"
#include "statements/invocation.h"

namespace nq::statements {

// INSERT, UPDATE, DELETE and MERGE. Statements that write to one table take turns.
void PrepareDml(Invocation& run, const sql::ast::Dml& dml);
void PrepareTruncate(Invocation& run, const sql::ast::Truncate& truncate);

}  // namespace nq::statements
