#pragma once

#include "sql/parser/statement.h"
#include "statements/invocation.h"

namespace nq::statements {

void PrepareLoadData(Invocation& run, const sql::ast::LoadData& load);

}  // namespace nq::statements
