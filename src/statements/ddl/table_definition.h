#pragma once

#include <optional>

#include "model/names.h"
#include "sql/parser/ast.h"
#include "sql/parser/statement.h"
#include "statements/invocation.h"
#include "storage/table.h"
#include "types/schema.h"

// From the clauses of CREATE TABLE, ALTER TABLE and LOAD DATA to the catalog's terms.
namespace nq::statements {

// The name of a table that a statement makes. Call it before the statement's transaction begins.
TableName TargetName(Invocation& run, const sql::ast::Path& path, bool temporary);

Field DefineColumn(Invocation& run, const sql::ast::Column& column);

// `table` with what the definition gives: columns, collation, keys, partitioning, clustering and options.
// The schema that it comes with stays if the definition lists no columns.
Table DefineTable(Invocation& run, Table table, const sql::ast::TableDefinition& definition);

// Of WITH PARTITION COLUMNS; nothing without that clause.
std::optional<Schema> PartitionColumns(Invocation& run, const sql::ast::FileSource& files);

void AddKey(Invocation& run, Table& table, const sql::ast::Key& key);

}  // namespace nq::statements
