// TRANSFORM_ONLY, which learns only the statistics of its TRANSFORM clause.
#include "base/registered.h"
#include "warehouse/model_kind.h"
#include "warehouse/models/planner.h"
#include "warehouse/models/training.h"
#include "warehouse/options/option_schema.h"

namespace nq::warehouse::transform_model {
namespace {

OptionSchema Options() { return {}; }

Training Define(Compiler& compiler, const sql::ast::CreateModel& create, const Json& /*given*/,
                MlModel& model) {
  return DefineTrained(compiler, create, {.api_type = "TRANSFORM_ONLY", .options = Json::object()}, model);
}

std::optional<sql::ModelPlan> Plan(Planner& /*planner*/) { return std::nullopt; }

const Registered<ModelKind> kind({"TRANSFORM_ONLY", Options, Define, PlanWith<Plan>});

}  // namespace
}  // namespace nq::warehouse::transform_model
