#pragma once

#include <string_view>
#include <vector>

#include "base/error.h"
#include "sql/analyzer/names.h"
#include "types/value.h"
#include "warehouse/accounting/meter.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// A table function whose arguments are constants, such as EXTERNAL_QUERY. The file that provides one declares
// it as a Registered<TableFunction>.
struct TableFunction {
  std::string_view name;  // in capitals
  // Runs while the query is analysed. The relation comes from Runner::Scannable, and Meter::Inform tells the
  // source which columns and rows are wanted.
  sql::TableSource (*bind)(Operation& operation, Meter& meter, const std::vector<Value>& arguments,
                           Position position);
};

}  // namespace nq::warehouse
