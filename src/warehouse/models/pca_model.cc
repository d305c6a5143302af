// PCA, and its table functions.
#include <fmt/format.h>

#include "base/json_fields.h"
#include "base/registered.h"
#include "base/text.h"
#include "learning/limits.h"
#include "learning/pca.h"
#include "warehouse/model_kind.h"
#include "warehouse/models/planner.h"
#include "warehouse/models/training.h"
#include "warehouse/models/training_options.h"

namespace nq::warehouse::pca_model {
namespace {

OptionSchema Options() {
  using enum OptionForm;
  return {{"num_principal_components", kCount, "/numPrincipalComponents"},
          {"pca_explained_variance_ratio", kNumber, "/pcaExplainedVarianceRatio"},
          {"scale_features", kFlag, "/scaleFeatures"},
          {"pca_solver", kText, "/pcaSolver"}};
}

Training Define(Compiler& compiler, const sql::ast::CreateModel& create, const Json& given, MlModel& model) {
  TrainingOptions options(Options(), given);
  const std::optional<size_t> count =
      options.Count("num_principal_components", 1, learning::limits::kPcaFeatures);
  if (count.has_value() == options.Has("pca_explained_variance_ratio"))
    throw QueryError("Exactly one of NUM_PRINCIPAL_COMPONENTS and PCA_EXPLAINED_VARIANCE_RATIO must be set.");
  const double ratio = count ? 0 : options.Number("pca_explained_variance_ratio", 0, 0, 1);
  if (!count && (ratio == 0 || ratio == 1))
    throw TrainingOptions::Bad("pca_explained_variance_ratio", "more than 0 and less than 1");
  options.Choice("pca_solver", {"AUTO", "FULL", "RANDOMIZED"});  // each approximates what is computed here
  Recipe recipe{.api_type = "PCA", .encoding = {.scales = options.Flag("scale_features", true)}};
  recipe.options = options.shown();
  recipe.learn = [count, ratio](const learning::Examples& examples, learning::Fit& fit) {
    FindComponents(examples.training, count, ratio, fit);
    const learning::Items metrics = ExplainedVariance(examples.training, fit);
    Learnt learnt;
    learnt.summaries["ML.EVALUATE"] = ToJson(metrics);
    learnt.metrics["dimensionalityReductionMetrics"] = NamedNumbers(metrics, {"totalExplainedVarianceRatio"});
    return learnt;
  };
  return DefineTrained(compiler, create, std::move(recipe), model);
}

// The columns that are no features pass in any case.
sql::ModelPlan Predict(Planner& planner) {
  const std::optional<int64_t> given = FindInt(planner.state().at("options"), "numPrincipalComponents");
  const int64_t count = given ? *given : std::ssize(planner.TrainedFit().spreads);
  std::vector<std::string> selected;
  selected.reserve(count);
  for (int64_t k = 0; k < count; ++k)
    selected.push_back(fmt::format("s[OFFSET({})].number AS principal_component_{}", k, k + 1));
  const sql::ModelCall& call = planner.call();
  return planner.EachRow(Join(selected, ", "),
                         planner.Flag("keep_original_columns").value_or(false)
                             ? call.InputColumns()
                             : call.InputColumnsBut(planner.columns().inputs),
                         learning::Project);
}

sql::ModelPlan ComponentInfo(const Planner& planner) {
  const learning::Fit& fit = planner.fit();
  Json rows = Json::array();
  double explained = 0;
  for (const double eigenvalue : fit.spreads) {
    explained += eigenvalue;
    rows.push_back({{"principal_component_id", rows.size()},
                    {"eigenvalue", eigenvalue},
                    {"explained_variance_ratio", eigenvalue / fit.total_variance},
                    {"cumulative_explained_variance_ratio", explained / fit.total_variance}});
  }
  return planner.Table(
      "principal_component_id INT64, eigenvalue FLOAT64, explained_variance_ratio FLOAT64, "
      "cumulative_explained_variance_ratio FLOAT64",
      std::move(rows));
}

std::optional<sql::ModelPlan> Plan(Planner& planner) {
  const std::string& function = planner.call().function;
  if (function == "ML.PREDICT") return Predict(planner);
  if (function == "ML.DETECT_ANOMALIES")
    return planner.Anomalies("s[OFFSET(0)].number AS mean_squared_error", learning::ReconstructionErrors);
  if (function == "ML.PRINCIPAL_COMPONENTS")
    return planner.Vectors("principal_component_id", 0, /*in_original_units=*/false);
  if (function == "ML.PRINCIPAL_COMPONENT_INFO") return ComponentInfo(planner);
  if (function == "ML.TRAINING_INFO")
    throw Unsupported("The training information of a PCA model", planner.call().position);
  if (function != "ML.EVALUATE") return std::nullopt;
  return planner.Summary(FloatColumns({"total_explained_variance_ratio"}), Planner::Shape::kOneRow,
                         [](const auto& blocks, const auto& fit, const auto& /*classes*/) {
                           return ExplainedVariance(blocks, fit);
                         });
}

const Registered<ModelKind> kind({"PCA", Options, Define, PlanWith<Plan>});

}  // namespace
}  // namespace nq::warehouse::pca_model
