#pragma once

#include <functional>

#include "model/dataset.h"
#include "model/names.h"
#include "warehouse/operation.h"

// The rules for changing datasets. Each call takes the dataset's lock, and throws BigQuery's error.
namespace nq::warehouse {

DatasetPtr CreateDataset(Operation& operation, Dataset dataset);

// Stores the dataset as `change` leaves it. Throws notFound.
DatasetPtr ChangeDataset(Operation& operation, const DatasetName& name,
                         const std::function<void(Dataset&)>& change);

// Throws resourceInUse if it holds anything, unless `with_contents`.
void DeleteDataset(Operation& operation, const DatasetName& name, bool with_contents);

}  // namespace nq::warehouse
