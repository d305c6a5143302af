#pragma once

#include <optional>
#include <vector>

#include "base/json_bag.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/ast.h"
#include "types/schema.h"
#include "warehouse/options/option_schema.h"

// The options of LOAD DATA ... FROM FILES and CREATE EXTERNAL TABLE that say how to read files.
namespace nq::warehouse {

const OptionSchema& FileOptionSchema();

// Evaluates the options and spells them as the API's ExternalDataConfiguration. `partition_columns` is the
// WITH PARTITION COLUMNS clause, empty if it lists none. Throws QueryError.
JsonBag ExternalConfigurationFrom(const std::vector<sql::ast::Option>& options,
                                  const std::optional<Schema>& partition_columns,
                                  const sql::Environment& environment);

}  // namespace nq::warehouse
