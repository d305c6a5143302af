#pragma once

#include <optional>

#include "sql/analyzer/names.h"
#include "storage/table.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// The table's vector index, if it sets a distance type and BigQuery would use it.
std::optional<sql::TableSource::VectorIndex> UsedVectorIndex(Operation& operation, const Table& table);

}  // namespace nq::warehouse
