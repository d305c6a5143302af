#pragma once

#include "model/table_metadata.h"
#include "sql/analyzer/names.h"
#include "types/schema.h"
#include "warehouse/accounting/meter.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// The rows of an external table, with the pseudo-column _FILE_NAME. Its files are listed now. Each scan reads
// those that the query's filters on hive partition keys and on that name leave.
sql::TableSource ExternalTableSource(Operation& operation, Meter& meter, const TableMetadata& table);

// The table's own schema or else that of its files, followed by any hive partition keys.
Schema DetectExternalSchema(Operation& operation, const TableMetadata& table);

}  // namespace nq::warehouse
