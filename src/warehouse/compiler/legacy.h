#pragma once

#include <string>

#include "sql/analyzer/names.h"
#include "sql/parser/ast.h"
#include "storage/table.h"
#include "types/schema.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// Parsing legacy SQL looks at the catalog. Throws for a query whose result it would have to flatten.
sql::ast::QueryPtr ParseLegacyQuery(Compiler& compiler, const std::string& text);

// Of a view in legacy SQL, which only legacy SQL can read.
Schema LegacyViewSchema(Operation& operation, const Table& view);
sql::TableSource LegacyViewSource(Compiler& compiler, const Table& view);

}  // namespace nq::warehouse
