#pragma once

#include <string>

#include "base/error.h"
#include "sql/parser/ast.h"
#include "sql/tree/analyzed.h"
#include "types/schema.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/runner.h"

namespace nq::warehouse {

// Unnamed columns become f0_, f1_, ... and unnamed fields _field_1, ...; what becomes of a repeated name
// is the caller's choice.
enum class RepeatedNames { kRename, kRefuse };

Schema ResultSchema(const sql::Query& query, RepeatedNames repeated);

// Analyses, counts and lowers a query whose rows leave the engine. As in BigQuery's results, a NULL
// array comes out empty and a NULL element is an error. Run it with Runner::Read or WriteRows.
Rows PrepareQuery(Compiler& compiler, const sql::ast::Query& query,
                  RepeatedNames repeated = RepeatedNames::kRefuse);

// The columns of a query that is to define a table or a view, which must all have names of their own.
// `statement` is for messages: "CREATE VIEW".
Schema NamedColumns(const sql::Query& query, const std::string& statement, Position position);

}  // namespace nq::warehouse
