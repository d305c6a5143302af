#pragma once

#include <string_view>
#include <vector>

#include "sql/parser/ast.h"
#include "sql/parser/cursor.h"

// Each function reads one construct at the cursor and stops before the first token that is not part of it.
namespace nq::sql {

// Whether a query starts here.
bool AtQuery(const TokenCursor& in);
ast::QueryPtr ParseQuery(TokenCursor& in);
ast::ExprPtr ParseExpression(TokenCursor& in);
std::vector<ast::SelectItem> ParseSelectItems(TokenCursor& in);

ast::Type ParseType(TokenCursor& in);
// The same, where fields and elements inside the type may have NOT NULL and OPTIONS. What follows the type
// as a whole, but for its parameters and COLLATE, is the caller's.
ast::Type ParseColumnType(TokenCursor& in);
// "(name = value, ...)", after the word OPTIONS.
std::vector<ast::Option> ParseOptions(TokenCursor& in);
ast::Name ParseName(TokenCursor& in);
// "(a, b)".
std::vector<ast::Name> ParseNameList(TokenCursor& in);
// The name of a table, dataset, routine or connection: my-project.dataset.table, dataset.prefix_*.
ast::Path ParsePath(TokenCursor& in);

// Whether INSERT, UPDATE, DELETE or MERGE starts here.
bool AtDml(const TokenCursor& in);
ast::Dml ParseDml(TokenCursor& in);
// From the word EXPORT.
ast::ExportData ParseExportData(TokenCursor& in);

// A whole text, which may end in a semicolon.
ast::QueryPtr ParseQueryText(std::string_view text);
ast::ExprPtr ParseExpressionText(std::string_view text);

}  // namespace nq::sql
