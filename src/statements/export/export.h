#pragma once

#include "sql/parser/ast.h"
#include "statements/invocation.h"

namespace nq::statements {

// EXPORT DATA, to files or through a connection. If it fails, nothing has changed.
void PrepareExport(Invocation& run, const sql::ast::ExportData& statement);

}  // namespace nq::statements
