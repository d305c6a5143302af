#pragma once

#include "catalog/resources.h"
#include "sql/parser/statement.h"
#include "statements/scope.h"

// From the clauses of CREATE TABLE, ALTER TABLE and LOAD DATA to the catalog's terms.
namespace nq::statements {

// Checks what defines a view or an external table that comes through the API, and gives it the schema that
// follows from that. Any other table is returned as it is.
catalog::Table WithDerivedSchema(Services& services, const Context& context, catalog::Table table);

// The name of a table that a statement makes. Call it before the statement's transaction begins.
catalog::TableName TargetName(Scope& scope, const sql::ast::Path& path, bool temporary);

Field DefineColumn(Scope& scope, const sql::ast::Column& column);
// Throws unless the field's default_expression can fill it.
void CheckDefault(Scope& scope, const Field& field);

// `table` with what the definition gives: columns, collation, keys, partitioning, clustering and options.
// The schema that it comes with stays if the definition lists no columns.
catalog::Table DefineTable(Scope& scope, catalog::Table table, const sql::ast::TableDefinition& definition,
                           sql::ast::Object object = sql::ast::Object::kTable);

// Of WITH PARTITION COLUMNS; nothing without that clause.
std::optional<Schema> PartitionColumns(Scope& scope, const sql::ast::FileSource& files);

void AddKey(Scope& scope, catalog::Table& table, const sql::ast::Key& key);
// Holds keys that came through the API to the same rules. Throws Invalid or notFound.
void CheckKeys(Scope& scope, const catalog::Table& table);

}  // namespace nq::statements
