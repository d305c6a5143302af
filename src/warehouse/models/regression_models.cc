// LINEAR_REG and LOGISTIC_REG, and their table functions.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/json_fields.h"
#include "base/registered.h"
#include "base/text.h"
#include "learning/metrics.h"
#include "learning/regression.h"
#include "sql/parser/lexer.h"
#include "types/text_form.h"
#include "warehouse/model_kind.h"
#include "warehouse/models/planner.h"
#include "warehouse/models/regression_training.h"

namespace nq::warehouse::regression_models {
namespace {

using learning::Block;
using learning::Blocks;
using learning::Fit;
using Classes = std::vector<std::string>;
using Shape = Planner::Shape;

std::string Predicted(const Planner& planner, const std::string& suffix = "") {
  return sql::QuoteIdentifier("predicted_" + planner.columns().label->name + suffix);
}

std::string ClassSql(const Planner& planner, const std::string& item) {
  return fmt::format("CAST({}.word AS {})", item, planner.columns().label->type.ToString());
}

double Threshold(Planner& planner) {
  const std::optional<double> threshold = planner.Number("threshold", 0, 1);
  if (threshold && planner.fit().classes.size() > 2)
    throw planner.call().Refusal("A threshold applies only to a model of two classes.");
  if (threshold && !planner.call().input)
    throw planner.call().Refusal("A threshold needs a table or a query.");
  return threshold.value_or(learning::kEvenThreshold);
}

void AddWeights(const Fit& fit, size_t score, bool is_standardized, Json& rows) {
  const std::vector<size_t> offsets = OffsetsOf(fit.features);
  const auto add = [&](const std::string& name) -> Json& {
    Json& row = rows.emplace_back(Json{{"processed_input", name}});
    if (fit.classes.size() > 2) row["class_label"] = fit.classes[score];
    return row;
  };
  double intercept = fit.intercepts[score];
  for (size_t i = 0; i < fit.features.size(); ++i) {
    const learning::Feature& feature = fit.features[i];
    const std::span<const double> weights = fit.weights.column(score).subspan(offsets[i], feature.width());
    if (feature.role != learning::FeatureRole::kNumber) {
      add(feature.name)["category_weights"] = CategoryRows(feature, weights, "weight");
    } else if (is_standardized) {
      add(feature.name)["weight"] = weights[0];
    } else {
      add(feature.name)["weight"] = weights[0] / feature.scale;
      intercept -= weights[0] / feature.scale * feature.center;
    }
  }
  add("__INTERCEPT__")["weight"] = intercept;
}

sql::ModelPlan Weights(Planner& planner, const Fit& fit) {
  const bool is_standardized = planner.Flag("standardize").value_or(false);
  Json rows = Json::array();
  for (size_t score = 0; score < fit.intercepts.size(); ++score)
    AddWeights(fit, score, is_standardized, rows);
  return planner.Table(fmt::format("processed_input, {}weight FLOAT64, category_weights "
                                   "ARRAY<STRUCT<category STRING, weight FLOAT64>>",
                                   fit.classes.size() > 2 ? "class_label, " : ""),
                       std::move(rows));
}

// `prediction` selects from the first item.
sql::ModelPlan ExplainPredict(Planner& planner, const std::string& prediction, double threshold) {
  const auto most = static_cast<size_t>(planner.Count("top_k_features", 0).value_or(5));
  return planner.EachRow(
      fmt::format("{}, {} AS top_feature_attributions, s[OFFSET(1)].number AS baseline_prediction_value, "
                  "s[OFFSET(2)].number AS prediction_value, 0.0 AS approximation_error",
                  prediction, ItemsSql(3, "item.word AS feature, item.number AS attribution")),
      planner.call().InputColumns(),
      [=](const Block& block, const Fit& fit) { return Explain(block, fit, threshold, most); });
}

sql::ModelPlan GlobalExplain(Planner& planner) {
  if (planner.call().input) throw planner.call().Refusal("It takes no table.");
  if (!planner.state().at("options").at("enableGlobalExplain").get<bool>())
    throw planner.call().Refusal(
        "The input model was not explained when it was created. Create it with ENABLE_GLOBAL_EXPLAIN = "
        "TRUE.");
  if (planner.Flag("class_level_explain").value_or(false))
    throw Unsupported("class_level_explain", planner.call().position);
  return planner.Summary({{"feature", TypeKind::kString}, {"attribution", TypeKind::kFloat64}},
                         Shape::kRowsWithWords, nullptr);
}

std::optional<sql::ModelPlan> PlanForBoth(Planner& planner) {
  const std::string& function = planner.call().function;
  if (function == "ML.GLOBAL_EXPLAIN") return GlobalExplain(planner);
  if (function != "ML.TRAINING_INFO") return std::nullopt;
  return planner.Table(
      "training_run INT64, iteration INT64, loss FLOAT64, eval_loss FLOAT64, learning_rate FLOAT64, "
      "duration_ms INT64",
      ArrayOrEmpty(planner.state(), "iterations"));
}

std::optional<sql::ModelPlan> PlanLinear(Planner& planner) {
  const std::string& function = planner.call().function;
  if (function == "ML.PREDICT") return planner.EachScore("s AS " + Predicted(planner));
  if (function == "ML.WEIGHTS") return Weights(planner, planner.fit());
  if (function == "ML.EXPLAIN_PREDICT")
    return ExplainPredict(planner, "s[OFFSET(2)].number AS " + Predicted(planner), 0);
  if (function != "ML.EVALUATE") return PlanForBoth(planner);
  return planner.Summary(FloatColumns({"mean_absolute_error", "mean_squared_error", "mean_squared_log_error",
                                       "median_absolute_error", "r2_score", "explained_variance"}),
                         Shape::kOneRow,
                         [](const Blocks& blocks, const Fit& fit, const Classes& /*classes*/) {
                           return RegressionMetrics(blocks, fit);
                         });
}

sql::ModelPlan ConfusionMatrix(Planner& planner) {
  std::vector<StructField> columns = {{"expected_label", planner.columns().label->type}};
  std::set<std::string> taken = {columns[0].name};
  const std::vector<std::string>& labels = planner.TrainedFit().classes;
  columns.resize(1 + labels.size(), {"", TypeKind::kInt64});
  // Those that lose no character choose first, so that _1 is never the class -1 beside the class 1.
  for (const bool is_respelled : {false, true}) {
    for (size_t i = 0; i < labels.size(); ++i) {
      std::string name = labels[i];
      std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
      if ((name != labels[i]) != is_respelled) continue;
      if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) name.insert(0, "_");
      while (!taken.insert(AsciiLower(name)).second) name += '_';
      columns[1 + i].name = name;
    }
  }

  return planner.Summary(
      columns, Shape::kRowsWithWords,
      [threshold = Threshold(planner)](const Blocks& blocks, const Fit& fit, const Classes& classes) {
        return learning::ConfusionMatrix(blocks, fit, classes, threshold);
      });
}

sql::ModelPlan RocCurve(Planner& planner) {
  const sql::ModelCall& call = planner.call();
  if (planner.fit().classes.size() > 2) throw call.Refusal("It applies only to a model of two classes.");
  std::optional<std::vector<double>> thresholds;
  if (call.array) {
    if (!call.input) throw call.Refusal("Thresholds need a table or a query.");
    thresholds.emplace();
    for (const Value& item : call.array->items()) {
      if (item.is_null() || !item.type().is_number()) throw call.Refusal("The thresholds must be numbers.");
      thresholds->push_back(FromText(TypeKind::kFloat64, ToText(item)).float64());
    }
  }
  std::vector<StructField> columns = FloatColumns({"threshold", "recall", "false_positive_rate"});
  for (const char* count : {"true_positives", "false_positives", "true_negatives", "false_negatives"})
    columns.push_back({count, TypeKind::kInt64});
  return planner.Summary(columns, Shape::kRows,
                         [thresholds](const Blocks& blocks, const Fit& fit, const Classes& /*classes*/) {
                           return learning::RocCurve(blocks, fit, thresholds);
                         });
}

std::optional<sql::ModelPlan> PlanLogistic(Planner& planner) {
  const std::string& function = planner.call().function;
  const std::string prediction = ClassSql(planner, "s[OFFSET(0)]") + " AS " + Predicted(planner);
  if (function == "ML.PREDICT") {
    return planner.EachRow(
        fmt::format("{}, {} AS {}", prediction,
                    ItemsSql(1, ClassSql(planner, "item") + " AS label, item.number AS prob"),
                    Predicted(planner, "_probs")),
        planner.call().InputColumns(), [threshold = Threshold(planner)](const Block& block, const Fit& fit) {
          return Classify(block, fit, threshold);
        });
  }
  if (function == "ML.EXPLAIN_PREDICT")
    return ExplainPredict(planner, prediction + ", s[OFFSET(0)].number AS probability", Threshold(planner));
  if (function == "ML.WEIGHTS") return Weights(planner, planner.TrainedFit());
  if (function == "ML.CONFUSION_MATRIX") return ConfusionMatrix(planner);
  if (function == "ML.ROC_CURVE") return RocCurve(planner);
  if (function != "ML.EVALUATE") return PlanForBoth(planner);
  return planner.Summary(
      FloatColumns({"precision", "recall", "accuracy", "f1_score", "log_loss", "roc_auc"}), Shape::kOneRow,
      [threshold = Threshold(planner)](const Blocks& blocks, const Fit& fit, const Classes& classes) {
        return ClassifierMetrics(blocks, fit, classes.size(), threshold);
      });
}

template <bool kClassifies>
Training Define(Compiler& compiler, const sql::ast::CreateModel& create, const Json& options,
                MlModel& model) {
  return DefineTrained(compiler, create, RegressionRecipe(options, kClassifies), model);
}

const Registered<ModelKind> linear({"LINEAR_REG", RegressionOptions, Define<false>, PlanWith<PlanLinear>});
const Registered<ModelKind> logistic({"LOGISTIC_REG", RegressionOptions, Define<true>,
                                      PlanWith<PlanLogistic>});

}  // namespace
}  // namespace nq::warehouse::regression_models
