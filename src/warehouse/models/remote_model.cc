// Remote models, which stand for a model of Vertex AI, and their table functions.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "sql/functions/json/encode.h"
#include "warehouse/ai/asker.h"
#include "warehouse/ai/call_settings.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/connections/connections.h"
#include "warehouse/model_kind.h"
#include "warehouse/options/option_schema.h"

namespace nq::warehouse::remote_model {
namespace {

std::vector<OptionSpec> Options() {
  std::vector<OptionSpec> options = {{"endpoint", OptionForm::kText}};
  // Refuses: remote models of other services than Vertex AI, and those that deploy an open model
  for (const char* name : {"remote_service_type", "hugging_face_model_id", "model_garden_model_name",
                           "prompt_col", "input_label_cols", "document_processor", "speech_recognizer"})
    options.push_back({name, OptionForm::kRefused});
  return options;
}

Training Define(Compiler& compiler, const sql::ast::CreateModel& create, const Json& options,
                MlModel& model) {
  const Position position = create.connection->position;
  if (create.query) throw Unsupported("Tuning a remote model", position);
  if (create.input || create.output) throw Unsupported("A remote model with INPUT and OUTPUT", position);
  if (!create.transform.empty()) throw QueryError("A remote model cannot have a TRANSFORM clause", position);
  const std::string endpoint = FindString(options, "endpoint").value_or("");
  if (endpoint.empty()) throw QueryError("A remote model needs the option endpoint", position);
  const ExternalConnection connection = UseCloudResource(
      compiler.operation(), Join(create.connection->parts, "."), "a remote model", model.name.parent());
  model.shown = JsonBag(
      {{"modelType", "MODEL_TYPE_UNSPECIFIED"},
       {"remoteModelInfo", {{"endpoint", endpoint}, {"connection", connection.name.ResourceName()}}}});
  return nullptr;
}

// The settings, as a request to Gemini has them.
Json GenerationParameters(CallSettings& settings) {
  constexpr int64_t kMostTokens = 65'536;
  constexpr int64_t kHighestTopK = 40;
  Json parameters;
  const auto set = [&](const char* name, const auto& value) {
    if (value) parameters["generation_config"][name] = *value;
  };
  set("max_output_tokens", settings.Count("max_output_tokens", kMostTokens));
  set("temperature", settings.Number("temperature", 2));
  set("top_p", settings.Number("top_p", 1));
  set("top_k", settings.Count("top_k", kHighestTopK));
  if (const auto stops = settings.Take("stop_sequences", Type::Array(TypeKind::kString)))
    parameters["generation_config"]["stop_sequences"] = ParseJson(sql::json::ToJsonText(*stops));
  if (settings.Flag("ground_with_google_search") == true) parameters["ground_with_google_search"] = true;
  if (settings.Take("safety_settings")) parameters["safety_settings"] = Json::array();
  settings.SkipRequestType();
  const Json given = settings.ModelParameters();
  if (!given.is_null() && !parameters.is_null())
    throw Invalid("model_params cannot be given with other settings of the model");
  return given.is_null() ? parameters : given;
}

class Planner {
 public:
  Planner(Operation& operation, const sql::ModelCall& call, std::string endpoint)
      : operation_(operation),
        call_(call),
        settings_(call.settings),
        question_{call.function, std::move(endpoint)} {}

  sql::ModelPlan Text() {
    question_.parameters = GenerationParameters(settings_);
    const Asker asker(operation_, question_);
    std::vector<AskedColumn> columns;
    const auto add = [&](bool applies, AskedColumn column) {
      if (applies) columns.push_back(std::move(column));
    };
    if (call_.function == "AI.GENERATE_TEXT") {
      columns = GeneratedColumns(TypeKind::kString);
      if (asker.is_gemini()) {
        columns.insert(columns.begin() + 1, {JsonColumn("rai_result"), JsonColumn("grounding_result"),
                                             JsonColumn("statistics", &Asked::statistics)});
      }
    } else {
      const bool is_flat = settings_.Flag("flatten_json_output").value_or(false);
      add(!is_flat, JsonColumn("ml_generate_text_result", &Asked::response));
      add(is_flat, ResultColumn("ml_generate_text_llm_result", TypeKind::kString));
      add(is_flat && asker.is_gemini(), JsonColumn("ml_generate_text_rai_result"));
      add(is_flat && question_.parameters.contains("ground_with_google_search"),
          JsonColumn("ml_generate_text_grounding_result"));
      add(true, StatusColumn("ml_generate_text_status"));
    }
    return Plan("prompt", std::move(columns), std::bind_front(&Asker::Generate, asker));
  }

  sql::ModelPlan Table() {
    question_.parameters = GenerationParameters(settings_);
    const std::optional<std::string> schema = settings_.Text("output_schema");
    if (!schema) throw Invalid("The setting output_schema is required");
    const AnswerForm form = ParseOutputSchema(*schema);
    return Plan("prompt", GeneratedColumns(form.type),
                std::bind_front(&Asker::Generate, Asker(operation_, question_, form)));
  }

  sql::ModelPlan Embedding() {
    constexpr int64_t kMostDimensions = 3072;
    const Type vector = Type::Array(TypeKind::kFloat64);
    settings_.SkipTaskType();
    std::vector<AskedColumn> columns;
    if (call_.function == "AI.GENERATE_EMBEDDING") {
      columns = {ResultColumn("embedding", vector), JsonColumn("statistics", &Asked::statistics),
                 StatusColumn("status")};
    } else if (settings_.Flag("flatten_json_output").value_or(true)) {
      columns = {ResultColumn("ml_generate_embedding_result", vector),
                 JsonColumn("ml_generate_embedding_statistics", &Asked::statistics),
                 StatusColumn("ml_generate_embedding_status")};
    } else {
      columns = {JsonColumn("ml_generate_embedding_result", &Asked::response),
                 StatusColumn("ml_generate_embedding_status")};
    }
    return Plan("content", std::move(columns),
                [asker = Asker(operation_, question_),
                 dimensions = settings_.Count("output_dimensionality", kMostDimensions)](
                    const Value& content) { return asker.Embed(content, dimensions); });
  }

 private:
  sql::ModelPlan Plan(const std::string& column, std::vector<AskedColumn> columns,
                      std::function<Asked(const Value&)> ask) const {
    settings_.Finish();
    const std::vector<StructField> input = call_.input.value_or(std::vector<StructField>());
    const auto found = std::ranges::find_if(
        input, [&](const StructField& field) { return EqualsIgnoreCase(field.name, column); });
    if (found == input.end()) throw Invalid("The input must have a column named " + column);
    return {.query = fmt::format("FROM input |> EXTEND ask({}) AS answer |> SELECT answer.*, {}",
                                 sql::ModelCall::Feature(0), call_.InputColumns()),
            .features = {*found},
            .functions = {AskingRoutine(operation_, "ask", found->type, std::move(columns), std::move(ask))}};
  }

  Operation& operation_;
  const sql::ModelCall& call_;
  CallSettings settings_;
  Question question_;
};

sql::ModelPlan PlanCall(Compiler& compiler, const MlModel& model, const sql::ModelCall& call) {
  const std::string& name = call.function;
  const bool writes = name == "ML.GENERATE_TEXT" || name == "AI.GENERATE_TEXT" || name == "AI.GENERATE_TABLE";
  const bool embeds = name == "ML.GENERATE_EMBEDDING" || name == "AI.GENERATE_EMBEDDING";
  // Refuses: other functions of a remote model than those for text, tables and embeddings
  if (!writes && !embeds) throw Unsupported(name + " with a remote model", call.position);
  const Json& remote = model.shown.json().at("remoteModelInfo");
  UseCloudResource(compiler.operation(), RequireString(remote, "connection"), "a remote model",
                   model.name.parent());
  const std::string endpoint = RequireString(remote, "endpoint");
  const std::string id = endpoint.substr(endpoint.rfind('/') + 1);
  if (id.find("embedding") != std::string::npos ? writes : embeds && id.starts_with("gemini"))
    throw call.Refusal(
        fmt::format("The model's endpoint, {}, makes no {}.", id, writes ? "text" : "embeddings"));
  try {
    Planner planner(compiler.operation(), call, endpoint);
    return embeds ? planner.Embedding() : name == "AI.GENERATE_TABLE" ? planner.Table() : planner.Text();
  } catch (const Error& error) {
    throw call.Refusal(error.message + '.');
  }
}

const Registered<ModelKind> kind({kRemoteModel, Options, Define, PlanCall});

}  // namespace
}  // namespace nq::warehouse::remote_model
