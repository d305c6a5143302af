#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/snapshot.h"
#include "model/ml_model.h"
#include "model/names.h"

// The catalog keeps each model as a document of its dataset. One that has expired is absent.
namespace nq::warehouse {

std::string ModelKey(const TableName& name);

std::optional<MlModel> FindModel(const catalog::Snapshot& snapshot, const TableName& name);
// Throws notFound for the model or its dataset.
MlModel GetModel(const catalog::Snapshot& snapshot, const TableName& name);
// Sorted by name.
std::vector<MlModel> ListModels(const catalog::Snapshot& snapshot, const DatasetName& dataset);

}  // namespace nq::warehouse
