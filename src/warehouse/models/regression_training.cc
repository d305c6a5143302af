#include "warehouse/models/regression_training.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "learning/limits.h"
#include "learning/metrics.h"
#include "learning/regression.h"
#include "warehouse/models/training_options.h"

namespace nq::warehouse {
namespace {

constexpr std::string_view kNormalEquation = "NORMAL_EQUATION";
constexpr std::string_view kGradientDescent = "BATCH_GRADIENT_DESCENT";

void ReadSplit(TrainingOptions& options, Recipe& recipe) {
  using learning::Split;
  const std::string method =
      options.Choice("data_split_method", {"AUTO_SPLIT", "RANDOM", "CUSTOM", "SEQ", "NO_SPLIT"});
  const bool needs_column = method == "CUSTOM" || method == "SEQ";
  const bool has_fraction =
      method == "SEQ" || (method == "RANDOM" && options.Has("data_split_eval_fraction"));
  options.AllowOnly("data_split_col", needs_column, "where DATA_SPLIT_METHOD is CUSTOM or SEQ");
  options.AllowOnly("data_split_eval_fraction", has_fraction, "where DATA_SPLIT_METHOD is RANDOM or SEQ");
  if (has_fraction)
    recipe.split.fraction = std::round(options.Number("data_split_eval_fraction", 0.2, 0, 1) * 100) / 100;
  if (!needs_column) {
    recipe.split.method = method == "NO_SPLIT" ? Split::kNone : has_fraction ? Split::kRandom : Split::kAuto;
    return;
  }
  const std::optional<std::string> column = options.Text("data_split_col");
  if (!column)
    throw QueryError(fmt::format("Option DATA_SPLIT_COL must be set where DATA_SPLIT_METHOD is {}.", method));
  const bool is_custom = method == "CUSTOM";
  recipe.split.method = is_custom ? Split::kCustom : Split::kSequential;
  recipe.key = {
      "DATA_SPLIT_COL", *column, is_custom,
      is_custom ? "IF({0} IS FALSE, 0.0, 1.0)" : "IF({0} IS NULL, 0.0, DENSE_RANK() OVER (ORDER BY {0}))"};
}

learning::Descent ReadDescent(TrainingOptions& options) {
  learning::Descent descent{
      .fits_intercept = options.Flag("fit_intercept", true),
      .l1 = options.Number("l1_reg", 0, 0),
      .l2 = options.Number("l2_reg", 0, 0),
      .searches_rate = options.Choice("learn_rate_strategy", {"LINE_SEARCH", "CONSTANT"}) == "LINE_SEARCH",
      .stopping = options.Stopping()};
  options.AllowOnly("learn_rate", !descent.searches_rate, "where LEARN_RATE_STRATEGY is CONSTANT");
  options.AllowOnly("ls_init_learn_rate", descent.searches_rate, "where LEARN_RATE_STRATEGY is LINE_SEARCH");
  const char* const rate = descent.searches_rate ? "ls_init_learn_rate" : "learn_rate";
  descent.rate = options.Number(rate, descent.rate, 0);
  if (descent.rate == 0) throw TrainingOptions::Bad(rate, "more than 0");
  return descent;
}

std::string ReadLabel(TrainingOptions& options) {
  const Json names =
      options.Has("input_label_cols") ? *options.Find("input_label_cols") : Json::array({"label"});
  if (names.size() != 1) throw TrainingOptions::Bad("input_label_cols", "an array of one name");
  options.Show("input_label_cols", names);
  return names[0];
}

// All that the options say of how weights are found.
class Regression {
 public:
  Regression(TrainingOptions& options, bool classifies)
      : descent_(ReadDescent(options)),
        strategy_(options.Choice("optimize_strategy", {"AUTO_STRATEGY", kGradientDescent, kNormalEquation})),
        explains_(options.Flag("enable_global_explain", false)),
        balances_(options.Flag("auto_class_weights", false)) {
    options.RefuseFlag("calculate_p_values");
    if (strategy_ == kNormalEquation && (classifies || descent_.l1 != 0))
      throw QueryError("NORMAL_EQUATION can be used only for LINEAR_REG, and without L1_REG.");
    options.AllowOnly("auto_class_weights", classifies || !balances_, "for LOGISTIC_REG");
    options.AllowOnly("class_weights", classifies && !balances_,
                      "for LOGISTIC_REG, and without AUTO_CLASS_WEIGHTS");
    if (!options.Has("class_weights")) return;
    class_weights_ = *options.Find("class_weights");
    options.Show("class_weights", class_weights_);
    for (const Json& weight : class_weights_) {
      if (!std::isnormal(weight.get<double>()) || weight < 0)
        throw TrainingOptions::Bad("class_weights", "made of positive weights");
    }
  }

  Learnt operator()(const learning::Examples& examples, learning::Fit& fit) {
    const bool is_exact = IsSolvedExactly(learning::RowCount(examples.training), fit);
    descent_.class_weights =
        balances_ ? learning::BalancedWeights(examples.training, fit.classes.size()) : GivenWeights(fit);
    Learnt learnt{(is_exact ? learning::SolveLeastSquares : learning::Descend)(examples, descent_, fit)};
    learnt.options["optimizationStrategy"] = is_exact ? kNormalEquation : kGradientDescent;
    learnt.options["lossType"] = fit.classes.empty() ? "MEAN_SQUARED_LOSS" : "MEAN_LOG_LOSS";
    if (explains_)
      learnt.summaries["ML.GLOBAL_EXPLAIN"] =
          ToJson(Spread(learning::ExplainGlobally(examples.evaluation(), fit)));
    (fit.classes.empty() ? EvaluateRegression : EvaluateClassifier)(examples.evaluation(), fit, learnt);
    return learnt;
  }

 private:
  bool IsSolvedExactly(size_t rows, const learning::Fit& fit) const {
    constexpr size_t kRowsPerFeature = 10;
    const bool fits = fit.width() <= learning::limits::kNormalEquationFeatures;
    if (strategy_ == kNormalEquation && !fits)
      throw QueryError(
          "NORMAL_EQUATION cannot be used where the total cardinality of the features is more than 10,000.");
    return strategy_ == kNormalEquation ||
           (strategy_ != kGradientDescent && fit.classes.empty() && descent_.l1 == 0 && fits &&
            rows >= kRowsPerFeature * fit.width());
  }

  std::vector<double> GivenWeights(const learning::Fit& fit) const {
    std::vector<double> weights;
    if (class_weights_.is_null()) return weights;
    for (const std::string& name : fit.classes) {
      if (!class_weights_.contains(name))
        throw QueryError(fmt::format("CLASS_WEIGHTS has no weight for the label {}.", name));
      weights.push_back(class_weights_[name]);
    }
    if (weights.size() != class_weights_.size())
      throw QueryError("CLASS_WEIGHTS names a label that is not in the input data.");
    return weights;
  }

  // A cell for each word, and one for each number.
  static learning::Items Spread(const learning::Items& items) {
    learning::Items cells;
    for (const learning::Item& item : items) cells.insert(cells.end(), {{item.word}, {"", item.number}});
    return cells;
  }

  static void EvaluateRegression(const learning::Blocks& blocks, const learning::Fit& fit, Learnt& learnt) {
    const learning::Items metrics = learning::RegressionMetrics(blocks, fit);
    learnt.summaries["ML.EVALUATE"] = ToJson(metrics);
    learnt.metrics["regressionMetrics"] = NamedNumbers(
        metrics,
        {"meanAbsoluteError", "meanSquaredError", "meanSquaredLogError", "medianAbsoluteError", "rSquared"});
  }

  static void EvaluateClassifier(const learning::Blocks& blocks, const learning::Fit& fit, Learnt& learnt) {
    const learning::Items metrics =
        learning::ClassifierMetrics(blocks, fit, fit.classes.size(), learning::kEvenThreshold);
    learnt.summaries["ML.EVALUATE"] = ToJson(metrics);
    learnt.summaries["ML.CONFUSION_MATRIX"] =
        ToJson(learning::ConfusionMatrix(blocks, fit, fit.classes, learning::kEvenThreshold));
    const bool is_binary = fit.classes.size() == 2;
    Json& shown =
        learnt.metrics[is_binary ? "binaryClassificationMetrics" : "multiClassClassificationMetrics"];
    shown["aggregateClassificationMetrics"] =
        NamedNumbers(metrics, {"precision", "recall", "accuracy", "f1Score", "logLoss", "rocAuc"});
    if (!is_binary) return;
    shown.update({{"negativeLabel", fit.classes[0]}, {"positiveLabel", fit.classes[1]}});
    learnt.summaries["ML.ROC_CURVE"] = ToJson(learning::RocCurve(blocks, fit, std::nullopt));
  }

  learning::Descent descent_;
  std::string strategy_;
  bool explains_;
  bool balances_;
  Json class_weights_;
};

}  // namespace

OptionSchema RegressionOptions() {
  using enum OptionForm;
  OptionSchema schema = IterationOptions();
  schema.insert(schema.end(), {{"input_label_cols", kTexts, "/inputLabelColumns"},
                               {"optimize_strategy", kText, "/optimizationStrategy"},
                               {"learn_rate_strategy", kText, "/learnRateStrategy"},
                               {"learn_rate", kNumber, "/learnRate"},
                               {"ls_init_learn_rate", kNumber, "/initialLearnRate"},
                               {"l1_reg", kNumber, "/l1Regularization"},
                               {"l2_reg", kNumber, "/l2Regularization"},
                               {"fit_intercept", kFlag, "/fitIntercept"},
                               {"calculate_p_values", kFlag, "/calculatePValues"},
                               {"category_encoding_method", kText, "/categoryEncodingMethod"},
                               {"auto_class_weights", kFlag, "/autoClassWeights"},
                               {"class_weights", kWeights, "/labelClassWeights"},
                               {"enable_global_explain", kFlag, "/enableGlobalExplain"},
                               {"data_split_method", kText, "/dataSplitMethod"},
                               {"data_split_eval_fraction", kNumber, "/dataSplitEvalFraction"},
                               {"data_split_col", kText, "/dataSplitColumn"},
                               {"data_split_test_fraction", kRefused}});
  return schema;
}

Recipe RegressionRecipe(const Json& given, bool classifies) {
  TrainingOptions options(RegressionOptions(), given);
  Recipe recipe{.api_type = classifies ? "LOGISTIC_REGRESSION" : "LINEAR_REGRESSION",
                .label = ReadLabel(options),
                .classifies = classifies,
                .learn = Regression(options, classifies)};
  ReadSplit(options, recipe);
  // Centring would bring back an intercept.
  recipe.encoding.centers = options.Flag("fit_intercept", true);
  recipe.encoding.drops_commonest =
      options.Choice("category_encoding_method", {"ONE_HOT_ENCODING", "DUMMY_ENCODING"}) == "DUMMY_ENCODING";
  recipe.options = options.shown();
  return recipe;
}

}  // namespace nq::warehouse
