#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/batch.h"
#include "engine/kernel.h"
#include "engine/vector.h"
#include "types/schema.h"
#include "types/type.h"
#include "types/value.h"

// Sizes as BigQuery counts them, for numBytes, bytes processed and job statistics.
namespace nq::storage {

int64_t LogicalBytes(const engine::Batch& batch, const Schema& schema);
int64_t LogicalBytes(const engine::VectorReader& column, const Type& type, size_t rows);
int64_t LogicalBytes(const Value& value);

// Engine SQL for the size of each of the columns c0, c1, ...: one aggregate a column.
std::vector<std::string> ColumnSumsSql(const Schema& schema);

// What the engine must know for that to work.
engine::ScalarKernel LogicalSizeKernel();

}  // namespace nq::storage
