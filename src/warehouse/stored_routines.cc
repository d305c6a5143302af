#include "warehouse/stored_routines.h"

#include "base/json_bag.h"
#include "base/json_fields.h"
#include "catalog/snapshot.h"
#include "model/json_codec.h"

namespace nq::warehouse {

std::string RoutineKey(const TableName& name) {
  return catalog::DocumentPrefix(name.parent()) + "routines/" + name.table;
}

std::optional<Routine> FindStoredRoutine(const catalog::Snapshot& snapshot, const TableName& name) {
  const std::optional<JsonBag> document = snapshot.FindDocument(RoutineKey(name));
  return document ? std::optional(JsonCodec::Read<Routine>(document->json())) : std::nullopt;
}

std::vector<Routine> ListRoutines(const catalog::Snapshot& snapshot, const DatasetName& dataset) {
  std::vector<Routine> routines;
  for (const auto& [key, document] :
       snapshot.ListDocuments(RoutineKey({dataset.project, dataset.dataset, ""})))
    routines.push_back(JsonCodec::Read<Routine>(document.json()));
  return routines;
}

}  // namespace nq::warehouse
