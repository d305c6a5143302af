#pragma once

#include <vector>

#include "base/error.h"
#include "formats/json/insert_request.h"
#include "model/names.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

struct RowError {
  size_t index;
  Error error;
};

// Adds the rows, and returns the errors of those that it left out, the invalid ones first.
// Unless the request skips invalid rows, one of them stops all the others.
std::vector<RowError> InsertAll(Operation& operation, const TableName& name,
                                const formats::InsertRequest& request);

}  // namespace nq::warehouse
