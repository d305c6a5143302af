#pragma once

#include <vector>

#include "sql/parser/ast.h"
#include "sql/parser/statement.h"
#include "statements/invocation.h"
#include "statements/session.h"
#include "types/schema.h"
#include "types/value.h"

// The statements that give values to the variables of a session.
namespace nq::statements {

// Throws if there is no such variable.
Value& VariableNamed(Session& session, const sql::ast::Name& name);
// Throws too if the value is too large for a variable.
void SetVariable(Session& session, const sql::ast::Name& name, Value value);
// Throws if there is one already.
void AddVariable(Session& session, const sql::ast::Name& name, Value value);

void RunDeclare(Invocation& run, const sql::ast::Declare& declare);
void RunSet(Invocation& run, const sql::ast::Set& set);

// The rows of a query as STRUCT values, in order.
std::vector<Value> FetchRows(Invocation& run, const sql::ast::Query& query, const Schema* target = nullptr);

}  // namespace nq::statements
