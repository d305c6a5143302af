#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "catalog/resources.h"
#include "engine/batch.h"
#include "statements/table_writer.h"

// Reads of a table outside a query: extract, copy and tabledata.list. They take the same path as a query's,
// so policies hold. The name may carry a decorator. The scope must outlive what is returned.
namespace nq::statements {

class Scope;

struct TableRows {
  catalog::TablePtr table;
  Rows rows;
};

// Throws Invalid for a view or an external table.
TableRows ScanTable(Scope& scope, const catalog::TableName& name);

struct TablePage {
  int64_t total_rows = 0;
  std::unique_ptr<engine::BatchSource> rows;
};

// At most `count` rows from row `first`, in an order that holds while the table is unchanged. Throws
// accessDenied if a policy hides any row from the caller.
TablePage ReadTable(Scope& scope, const catalog::TableName& name, int64_t first = 0,
                    int64_t count = INT64_MAX);

}  // namespace nq::statements
