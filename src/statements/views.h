#pragma once

#include "catalog/resources.h"
#include "statements/scope.h"

namespace nq::statements {

bool IsLegacyView(const catalog::Table& table);
// Throws for a view that has a privacyPolicy, which no query here can obey.
void RefuseIfPrivate(const catalog::Table& table);
// The text of a logical or materialized view.
std::string ViewQuery(const catalog::Table& view);

// Checks a view's query and gives the view its columns, keeping the descriptions of those that it has.
catalog::Table WithViewSchema(Scope& scope, catalog::Table table);

// Gives the fields of `schema` the descriptions that those of the same names have in `notes`.
void CopyDescriptions(const Schema& notes, Schema& schema);

// The columns of a query that is to define a table or a view, which must all have names of their own.
// `statement` is for messages: "CREATE VIEW".
Schema NamedColumns(const sql::Query& query, const std::string& statement, Position position);

}  // namespace nq::statements
