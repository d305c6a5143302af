#include "warehouse/datasets/datasets.h"

#include <fmt/format.h>

#include <functional>
#include <set>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/contents.h"
#include "catalog/snapshot.h"
#include "model/dataset.h"
#include "model/locations.h"
#include "model/names.h"
#include "storage/table.h"
#include "warehouse/datasets/undelete.h"
#include "warehouse/operation.h"
#include "warehouse/stored_models.h"
#include "warehouse/stored_routines.h"

namespace nq::warehouse {
namespace {

void CheckNamesDifferBeyondCase(const catalog::Snapshot& snapshot, const DatasetName& name) {
  for (const DatasetPtr& other : snapshot.ListDatasets(name.project)) {
    if (other->name != name && EqualsIgnoreCase(other->name.dataset, name.dataset))
      throw DatasetExists(other->name);
  }
  std::set<std::string> seen;
  for (const TablePtr& table : snapshot.ListTables(name)) {
    if (seen.insert(AsciiLower(table->name.table)).second) continue;
    throw Invalid(fmt::format(
        "Dataset {} cannot be case-insensitive: it has two tables whose names are {} but for case.",
        name.ToString(), table->name.table));
  }
}

DatasetPtr Put(catalog::Transaction& transaction, Dataset dataset) {
  Validate(dataset.options);

  if (dataset.options.ignores_case()) CheckNamesDifferBeyondCase(transaction.snapshot(), dataset.name);
  return transaction.PutDataset(std::move(dataset));
}

void CheckMayChange(Operation& operation, const DatasetName& name) {
  if (catalog::HoldsResults(name))
    throw Error(Reason::kAccessDenied, "Access Denied: the dataset of queries' results cannot be changed");
  if (IsTemporary(name)) operation.UseDataset(name);
}

}  // namespace

DatasetPtr CreateDataset(Operation& operation, Dataset dataset) {
  catalog::Transaction& transaction = operation.Lock({dataset.name});
  ValidateName(dataset.name);
  if (transaction.snapshot().FindDataset(dataset.name)) throw DatasetExists(dataset.name);
  ValidateLocation(dataset.location);
  dataset.location = CanonicalLocation(dataset.location);
  return Put(transaction, std::move(dataset));
}

DatasetPtr ChangeDataset(Operation& operation, const DatasetName& name,
                         const std::function<void(Dataset&)>& change) {
  catalog::Transaction& transaction = operation.Lock({name});
  const DatasetPtr before = transaction.snapshot().GetDataset(name);
  CheckMayChange(operation, name);
  Dataset dataset = *before;
  change(dataset);
  if (!dataset.location.empty() && !EqualsIgnoreCase(dataset.location, before->location))
    throw Invalid("The location of a dataset cannot be changed.");
  dataset.location = before->location;
  return Put(transaction, std::move(dataset));
}

void DeleteDataset(Operation& operation, const DatasetName& name, bool with_contents) {
  catalog::Transaction& transaction = operation.Lock({name});
  const catalog::Snapshot snapshot = transaction.snapshot();
  const DatasetPtr dataset = snapshot.GetDataset(name);
  CheckMayChange(operation, name);
  if (!with_contents && !(snapshot.ListTables(name).empty() && ListRoutines(snapshot, name).empty() &&
                          ListModels(snapshot, name).empty())) {
    throw Error(Reason::kResourceInUse, fmt::format("Dataset {} is still in use", name.ToString()));
  }
  if (!IsTemporary(name)) KeepForUndelete(operation, snapshot, dataset);
  transaction.DropDataset(dataset->name);
}

}  // namespace nq::warehouse
