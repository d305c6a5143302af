#include "warehouse/stored_models.h"

#include <utility>

#include "base/json_bag.h"
#include "model/json_codec.h"
#include "platform/clock.h"

namespace nq::warehouse {
namespace {

std::optional<MlModel> UnexpiredModel(const JsonBag& document) {
  auto model = JsonCodec::Read<MlModel>(document.json());
  if (model.options.expires_ms.value_or(INT64_MAX) <= NowMillis()) return std::nullopt;
  return model;
}

}  // namespace

std::string ModelKey(const TableName& name) {
  return catalog::DocumentPrefix(name.parent()) + "models/" + name.table;
}

std::optional<MlModel> FindModel(const catalog::Snapshot& snapshot, const TableName& name) {
  const std::optional<JsonBag> document = snapshot.FindDocument(ModelKey(name));
  return document ? UnexpiredModel(*document) : std::nullopt;
}

MlModel GetModel(const catalog::Snapshot& snapshot, const TableName& name) {
  snapshot.GetDataset(name.parent());
  if (std::optional<MlModel> model = FindModel(snapshot, name)) return *std::move(model);
  throw ModelNotFound(name);
}

std::vector<MlModel> ListModels(const catalog::Snapshot& snapshot, const DatasetName& dataset) {
  std::vector<MlModel> models;
  for (const auto& [key, document] :
       snapshot.ListDocuments(ModelKey({dataset.project, dataset.dataset, ""}))) {
    if (std::optional<MlModel> model = UnexpiredModel(document)) models.push_back(*std::move(model));
  }
  return models;
}

}  // namespace nq::warehouse
