#include <string>
#include <utility>
#include <vector>

#include "api/rest/common.h"
#include "api/router.h"
#include "base/json_fields.h"
#include "model/json_codec.h"
#include "model/ml_model.h"
#include "warehouse/models/models.h"
#include "warehouse/operation.h"
#include "warehouse/stored_models.h"

// The API cannot make a model: CREATE MODEL does.
namespace nq::api::models_routes {
namespace {

const std::string kModelPath = kDatasetPath + "/models/{model}";

TableName NameIn(const Request& request) {
  return {request.Path("project"), request.Path("dataset"), request.Path("model")};
}

Json Summary(const MlModel& model) {
  const TableName& name = model.name;
  Json json = {
      {"modelReference", {{"projectId", name.project}, {"datasetId", name.dataset}, {"modelId", name.table}}},
      {"creationTime", std::to_string(model.created_ms)},
      {"lastModifiedTime", std::to_string(model.modified_ms)}};
  CopyMembers(model.shown.json(), {"modelType"}, json);
  CopyMembers(JsonCodec::Write(model.options), {"labels"}, json);
  return json;
}

Response ModelResponse(const MlModel& model) {
  Json json = Summary(model);
  json["etag"] = Etag(model.modified_ms);
  json["location"] = model.location;
  json.update(JsonCodec::Write(model.options));
  json.update(model.shown.json());
  return JsonResponse(json);
}

Response ListModels(const Request& request, Backend& backend) {
  const catalog::Snapshot snapshot = backend.services.catalog.snapshot();
  const std::vector<MlModel> models =
      warehouse::ListModels(snapshot, snapshot.GetDataset(DatasetNameFrom(request))->name);
  std::vector<std::string> ids;
  ids.reserve(models.size());
  for (const MlModel& model : models) ids.push_back(model.name.table);
  Json reply = Json::object();
  AddPage(request, ids, [&](size_t index) { return Summary(models[index]); }, "models", reply);
  return JsonResponse(reply);
}

Response GetModel(const Request& request, Backend& backend) {
  return ModelResponse(warehouse::GetModel(backend.services.catalog.snapshot(), NameIn(request)));
}

Response PatchModel(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  warehouse::Operation operation(backend.services, request.NewContext());
  operation.Lock({NameIn(request)});
  MlModel model = warehouse::GetModel(operation.snapshot(), NameIn(request));
  CheckIfMatch(request, model.modified_ms);
  model.options = JsonCodec::Read<ModelOptions>(
      ApplyMembers(request, JsonCodec::Write(model.options), body,
                   {"friendlyName", "description", "labels", "expirationTime", "encryptionConfiguration"}));
  const MlModel stored = warehouse::PutModel(operation, std::move(model));
  operation.Execute();
  return ModelResponse(stored);
}

Response DeleteModel(const Request& request, Backend& backend) {
  warehouse::Operation operation(backend.services, request.NewContext());
  warehouse::DeleteModel(operation, NameIn(request));
  operation.Execute();
  return NoContent();
}

const RouteSet routes([](Router& router) {
  router.Add("GET", kDatasetPath + "/models", ListModels);
  router.Add("GET", kModelPath, GetModel);
  router.Add("PATCH", kModelPath, PatchModel);
  router.Add("DELETE", kModelPath, DeleteModel);
});

}  // namespace
}  // namespace nq::api::models_routes
