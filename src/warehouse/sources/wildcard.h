#pragma once

#include "model/names.h"
#include "sql/analyzer/names.h"
#include "warehouse/accounting/meter.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// The union of the tables that a name ending in * matches, with the newest one's columns and _TABLE_SUFFIX.
sql::TableSource WildcardSource(Operation& operation, Meter& meter, const TableName& pattern);

}  // namespace nq::warehouse
