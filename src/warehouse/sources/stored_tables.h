#pragma once

#include <cstdint>
#include <optional>

#include "model/names.h"
#include "sql/analyzer/names.h"
#include "storage/table.h"
#include "warehouse/operation.h"
#include "warehouse/table_version.h"

namespace nq::warehouse {

// Throws if there is no such table, or its history does not reach that far.
TableVersion FindVersion(Operation& operation, const TableName& name, std::optional<int64_t> as_of);

// Of a version that has a physical table. Each row's id, if asked for, is the last pseudo-column.
sql::TableSource StoredSource(Operation& operation, const TableVersion& version, bool with_row_id = false);

// What tables.get describes: a table or, if the name has a decorator, a version, a partition or their
// summary.
TablePtr DescribedTable(Operation& operation, const TableName& name);

}  // namespace nq::warehouse
