#pragma once

#include <vector>

#include "base/error.h"
#include "model/dataset.h"
#include "model/routine.h"
#include "model/table_metadata.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/ast.h"
#include "types/schema.h"
#include "warehouse/options/option_schema.h"

// The OPTIONS of DDL.
namespace nq::warehouse {

// These set the options on a resource. A dataset's location is empty unless they name one.
void SetOptions(Dataset& dataset, const std::vector<sql::ast::Option>& options,
                const sql::Environment& environment);
void SetOptions(TableMetadata& table, const std::vector<sql::ast::Option>& options,
                const sql::Environment& environment);
void SetOptions(Routine& routine, const std::vector<sql::ast::Option>& options,
                const sql::Environment& environment);
void SetOptions(Field& column, const std::vector<sql::ast::Option>& options,
                const sql::Environment& environment);

std::vector<SpelledOption> SpellOptions(const Dataset& dataset);
std::vector<SpelledOption> SpellOptions(const TableMetadata& table);
std::vector<SpelledOption> SpellOptions(const Routine& routine);

// Calls `check`, and gives what it throws as Invalid a place in the statement.
template <typename Check>
auto AtPosition(Position position, const Check& check) {
  try {
    return check();
  } catch (const Error& error) {
    if (error.reason != Reason::kInvalid) throw;
    throw QueryError(error.message, position);
  }
}

// Throws Invalid unless the column can have its rounding mode.
void CheckRoundingMode(const Field& column);

}  // namespace nq::warehouse
