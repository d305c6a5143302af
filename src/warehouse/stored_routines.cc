#include "warehouse/stored_routines.h"

#include "base/json_bag.h"
#include "base/json_fields.h"
#include "catalog/snapshot.h"
#include "model/json_codec.h"

namespace nq::warehouse {
namespace {

Routine RoutineOf(const JsonBag& document) {
  const Json& json = document.json();
  return ReadStored<Routine>(json, {{"routineType", json.at("routineType")}, {"definitionBody", ""}});
}

}  // namespace

std::string RoutineKey(const TableName& name) {
  return catalog::DocumentPrefix(name.parent()) + "routines/" + name.table;
}

std::optional<Routine> FindStoredRoutine(const catalog::Snapshot& snapshot, const TableName& name) {
  const std::optional<JsonBag> document = snapshot.FindDocument(RoutineKey(name));
  return document ? std::optional(RoutineOf(*document)) : std::nullopt;
}

std::vector<Routine> ListRoutines(const catalog::Snapshot& snapshot, const DatasetName& dataset) {
  std::vector<Routine> routines;
  for (const auto& [key, document] :
       snapshot.ListDocuments(RoutineKey({dataset.project, dataset.dataset, ""})))
    routines.push_back(RoutineOf(document));
  return routines;
}

}  // namespace nq::warehouse
