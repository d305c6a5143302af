// The signatures of the AI functions. Their constant arguments are settings, and warehouse/ai/ makes the
// calls.
#include "sql/functions/declare.h"

namespace nq::sql::generative_family {
namespace {

Parameter Setting(const char* name, const Parameter& type = kString) {
  return Optional(type).NamedOnly(name).Constant();
}

Parameter Input(const char* name) { return Parameter(kAny).Named(name); }

std::vector<Parameter> With(std::vector<Parameter> parameters, const std::vector<Parameter>& more) {
  parameters.insert(parameters.end(), more.begin(), more.end());
  return parameters;
}

void Declare() {
  const std::vector<Parameter> model = {Setting("endpoint"), Setting("connection_id")};
  const Parameter parameters = Setting("model_params", kJson);
  const std::vector<Parameter> generating =
      With({Input("prompt"), parameters, Setting("request_type")}, model);
  Scalar("AI.GENERATE").Takes(With(generating, {Setting("output_schema")}), kAny).Expands();
  for (const char* name : {"AI.GENERATE_BOOL", "AI.GENERATE_DOUBLE", "AI.GENERATE_INT"})
    Scalar(name).Takes(generating, kAny).Expands();

  const std::vector<Parameter> judging = With(model, {Setting("max_error_ratio", kFloat64)});
  const std::vector<Parameter> optimized =
      With(judging, {Setting("examples", kAnyArray), Setting("optimization_mode"),
                     Optional(kAnyArray).NamedOnly("embeddings")});
  Scalar("AI.SCORE").Takes(With({Input("prompt")}, judging), kFloat64).Expands();
  Scalar("AI.IF").Takes(With({Input("prompt")}, optimized), kBool).Expands();
  Scalar("AI.CLASSIFY")
      .Takes(
          With({Input("input"), Parameter(kAnyArray).Named("categories").Constant(), Setting("output_mode")},
               optimized),
          kAny)
      .Expands();

  const std::vector<Parameter> embedding = With(model, {Setting("model"), parameters});
  Scalar("AI.EMBED")
      .Takes(With({Input("content"), Setting("task_type"), Optional(kString).NamedOnly("title")}, embedding),
             kAny)
      .Expands();
  Scalar("AI.SIMILARITY").Takes(With({Input("content1"), Input("content2")}, embedding), kFloat64).Expands();
}

const Family family("generative AI", Declare);

}  // namespace
}  // namespace nq::sql::generative_family
