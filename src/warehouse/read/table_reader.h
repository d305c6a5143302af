#pragma once

#include <cstdint>
#include <memory>

#include "engine/batch.h"
#include "model/names.h"
#include "storage/table.h"
#include "warehouse/operation.h"
#include "warehouse/runner.h"

// Reads of a table outside a query: extract, copy and tabledata.list. They take the same path as a query's,
// so policies hold. The name may carry a decorator. The operation must outlive what is returned.
namespace nq::warehouse {

struct TableRows {
  TablePtr table;
  Rows rows;
};

// Throws Invalid for a view or an external table.
TableRows ScanTable(Operation& operation, const TableName& name);

struct TablePage {
  int64_t total_rows = 0;
  std::unique_ptr<engine::BatchSource> rows;
};

// At most `count` rows from row `first`, in an order that holds while the table is unchanged. Throws
// accessDenied if a policy hides any row from the caller.
TablePage ReadTable(Operation& operation, const TableName& name, int64_t first = 0,
                    int64_t count = INT64_MAX);

}  // namespace nq::warehouse
