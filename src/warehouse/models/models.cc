#include "warehouse/models/models.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "model/json_codec.h"
#include "platform/clock.h"
#include "warehouse/options/option_schema.h"
#include "warehouse/options/resource_options.h"
#include "warehouse/stored_models.h"

namespace nq::warehouse {
namespace {

OptionSchema CommonModelOptions() {
  using enum OptionForm;
  return {{"description", kText},
          {"friendly_name", kText, "/friendlyName"},
          {"labels", kPairs},
          {"expiration_timestamp", kInstantMs, "/expirationTime"},
          {"kms_key_name", kText, "/encryptionConfiguration/kmsKeyName"},
          {"model_registry", kRefused},
          {"vertex_ai_model_id", kRefused},
          {"vertex_ai_model_version_aliases", kRefused}};
}

bool IsModelTypeOfBigQuery(const std::string& type) {
  constexpr auto kTypes = std::to_array<std::string_view>({"ARIMA",
                                                           "ARIMA_PLUS",
                                                           "ARIMA_PLUS_XREG",
                                                           "AUTOENCODER",
                                                           "AUTOML_CLASSIFIER",
                                                           "AUTOML_REGRESSOR",
                                                           "BOOSTED_TREE_CLASSIFIER",
                                                           "BOOSTED_TREE_REGRESSOR",
                                                           "CONTRIBUTION_ANALYSIS",
                                                           "DNN_CLASSIFIER",
                                                           "DNN_LINEAR_COMBINED_CLASSIFIER",
                                                           "DNN_LINEAR_COMBINED_REGRESSOR",
                                                           "DNN_REGRESSOR",
                                                           "MATRIX_FACTORIZATION",
                                                           "ONNX",
                                                           "RANDOM_FOREST_CLASSIFIER",
                                                           "RANDOM_FOREST_REGRESSOR",
                                                           "TENSORFLOW",
                                                           "TENSORFLOW_LITE",
                                                           "XGBOOST"});
  return std::ranges::count(kTypes, type) != 0;
}

const ModelKind& KindOf(const sql::ast::CreateModel& create, const sql::Environment& environment) {
  if (create.connection) return *FindModelKind(kRemoteModel);
  const auto option = std::ranges::find_if(
      create.options, [](const auto& given) { return EqualsIgnoreCase(given.name.text, "model_type"); });
  if (option == create.options.end())
    throw QueryError("Missing required option MODEL_TYPE in CREATE MODEL", create.name.position);
  const Value value = sql::EvaluateConstant(*option->value, environment, TypeKind::kString);
  const Position position = option->value->position;
  if (value.is_null())
    throw QueryError("Option MODEL_TYPE cannot be NULL", position).With(Error::Code::kNullArgument);
  const std::string type = AsciiUpper(value.string());
  if (const ModelKind* kind = FindModelKind(type); kind != nullptr && type != kRemoteModel) return *kind;
  if (IsModelTypeOfBigQuery(type)) throw Unsupported("The model type " + type, position);
  throw QueryError("Invalid value for option MODEL_TYPE: " + value.string(), position);
}

}  // namespace

ModelDraft DraftModel(Compiler& compiler, const sql::ast::CreateModel& create, const TableName& name) {
  const ModelKind& kind = KindOf(create, compiler.environment());
  OptionSchema schema = CommonModelOptions();
  if (kind.type != kRemoteModel) schema.push_back({"model_type", OptionForm::kText});
  std::ranges::copy(kind.options(), std::back_inserter(schema));
  const Json options = ApplyOptions(schema, create.options, compiler.environment(), Json::object());

  ValidateName(name);
  const DatasetPtr dataset = compiler.operation().snapshot().GetDataset(name.parent());
  ModelDraft draft{{.name = {name.project, dataset->name.dataset, name.table},
                    .type = std::string(kind.type),
                    .location = dataset->location,
                    .options = JsonCodec::Read<ModelOptions>(options)}};
  if (const auto lifetime = dataset->options.table_lifetime_ms; lifetime && !draft.model.options.expires_ms)
    draft.model.options.expires_ms = NowMillis() + std::min(*lifetime, INT64_MAX / 2);
  draft.train = kind.define(compiler, create, options, draft.model);
  return draft;
}

void SetOptions(MlModel& model, const std::vector<sql::ast::Option>& options,
                const sql::Environment& environment) {
  model.options = JsonCodec::Read<ModelOptions>(
      ApplyOptions(CommonModelOptions(), options, environment, JsonCodec::Write(model.options)));
}

MlModel PutModel(Operation& operation, MlModel model) {
  catalog::Transaction& transaction = operation.Lock({model.name});
  Validate(model.options.notes);
  if (operation.snapshot().FindTable(model.name)) throw TableExists(model.name);
  const std::optional<MlModel> before = FindModel(operation.snapshot(), model.name);
  model.modified_ms = std::max(NowMillis(), before ? before->modified_ms + 1 : 0);
  if (model.created_ms == 0) model.created_ms = model.modified_ms;
  transaction.PutDocument(ModelKey(model.name), JsonBag(JsonCodec::Write(model)));
  return model;
}

void DeleteModel(Operation& operation, const TableName& name) {
  catalog::Transaction& transaction = operation.Lock({name});
  GetModel(operation.snapshot(), name);
  transaction.DropDocument(ModelKey(name));
}

}  // namespace nq::warehouse
