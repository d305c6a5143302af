#pragma once

#include <string>

#include "sql/parser/clauses.h"
#include "sql/parser/statement.h"

// Parts of the grammar that the files of the statement parser share.
namespace nq::sql {

// The text of what `parse` reads.
template <typename Parse>
std::string ParseAsText(TokenCursor& in, Parse parse) {
  const size_t begin = in.Peek().begin;
  parse(in);
  return std::string(ast::Range{begin, in.consumed()}.In(in.text()));
}

// script.cc: from the BEGIN of a procedure's body.
void ParseProcedureBody(TokenCursor& in);

// ddl.cc: reads DDL, GRANT, REVOKE, TRUNCATE or LOAD DATA into the statement, if one starts here.
bool ParseDdl(TokenCursor& in, ast::Statement& statement);

// ddl_table.cc
std::string ParseStringLiteral(TokenCursor& in);
std::vector<ast::Option> ParseOptionsClause(TokenCursor& in);  // if there is one
ast::Path ParseConnection(TokenCursor& in);                    // a name, or DEFAULT
ast::CreateTable ParseCreateTable(TokenCursor& in, ast::Create header);
ast::AlterAction ParseAlterAction(TokenCursor& in);
ast::LoadData ParseLoadData(TokenCursor& in);

// ddl_model.cc
ast::CreateModel ParseCreateModel(TokenCursor& in, ast::Create header);

// ddl_routine.cc
ast::Type ParseNamedType(TokenCursor& in);  // "name TYPE"
ast::CreateRoutine ParseCreateRoutine(TokenCursor& in, ast::Create header, bool aggregate);

}  // namespace nq::sql
