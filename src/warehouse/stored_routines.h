#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/contents.h"
#include "model/names.h"
#include "model/routine.h"

namespace nq::warehouse {

// The catalog keeps each routine as a document of its dataset.
std::string RoutineKey(const TableName& name);

std::optional<Routine> FindStoredRoutine(const catalog::Snapshot& snapshot, const TableName& name);
// By name.
std::vector<Routine> ListRoutines(const catalog::Snapshot& snapshot, const DatasetName& dataset);

}  // namespace nq::warehouse
