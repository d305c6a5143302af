#pragma once

#include <vector>

#include "model/job_statistics.h"
#include "model/names.h"
#include "warehouse/operation.h"
#include "warehouse/write/clones.h"
#include "warehouse/write/destination.h"

// The work of a copy job. Each call takes the destination's lock.
namespace nq::warehouse {

// Copies the rows, and with them what guards and describes them. A copy that appends keeps the destination's
// keys and adds to its policies; any other replaces both.
CopyStatistics CopyTables(Operation& operation, const std::vector<TableName>& sources,
                          Destination destination);

// A clone or a snapshot, or with kCopy, the restoring of one.
CopyStatistics CloneTable(Operation& operation, const TableName& source, const Destination& destination,
                          CopyKind kind);

}  // namespace nq::warehouse
