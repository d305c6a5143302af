// KMEANS, and its table functions.
#include "base/json_fields.h"
#include "base/registered.h"
#include "learning/kmeans.h"
#include "learning/limits.h"
#include "warehouse/model_kind.h"
#include "warehouse/models/planner.h"
#include "warehouse/models/training.h"
#include "warehouse/models/training_options.h"

namespace nq::warehouse::kmeans_model {
namespace {

using learning::Clustering;

OptionSchema Options() {
  using enum OptionForm;
  OptionSchema schema = IterationOptions();
  schema.insert(schema.end(), {{"num_clusters", kCount, "/numClusters"},
                               {"kmeans_init_method", kText, "/kmeansInitializationMethod"},
                               {"kmeans_init_col", kText, "/kmeansInitializationColumn"},
                               {"distance_type", kText, "/distanceType"},
                               {"standardize_features", kFlag, "/standardizeFeatures"}});
  return schema;
}

Learnt Learn(const Clustering& settings, const learning::Blocks& blocks, learning::Fit& fit) {
  Learnt learnt{Cluster(blocks, settings, fit)};
  const learning::Items metrics = ClusteringMetrics(blocks, fit);
  learnt.summaries["ML.EVALUATE"] = ToJson(metrics);
  learnt.metrics["clusteringMetrics"] = NamedNumbers(metrics, {"daviesBouldinIndex", "meanSquaredDistance"});
  learnt.options["numClusters"] = std::to_string(fit.weights.columns());
  return learnt;
}

Training Define(Compiler& compiler, const sql::ast::CreateModel& create, const Json& given, MlModel& model) {
  TrainingOptions options(Options(), given);
  Clustering settings{.clusters = options.Count("num_clusters", 2, learning::limits::kClusters),
                      .by_cosine = options.Choice("distance_type", {"EUCLIDEAN", "COSINE"}) == "COSINE",
                      .stopping = options.Stopping()};
  Recipe recipe{.api_type = "KMEANS"};
  recipe.encoding.centers = recipe.encoding.scales = options.Flag("standardize_features", true);
  const std::string start = options.Choice("kmeans_init_method", {"RANDOM", "KMEANS++", "CUSTOM"});
  options.AllowOnly("kmeans_init_col", start == "CUSTOM", "where KMEANS_INIT_METHOD is CUSTOM");
  if (start == "KMEANS++") {
    settings.start = Clustering::kPlusPlus;
    options.Show("kmeans_init_method", "KMEANS_PLUS_PLUS");
  } else if (start == "CUSTOM") {
    const std::optional<std::string> column = options.Text("kmeans_init_col");
    if (!column) throw QueryError("Option KMEANS_INIT_COL must be set where KMEANS_INIT_METHOD is CUSTOM.");
    settings.start = Clustering::kMarked;
    recipe.key = {"KMEANS_INIT_COL", *column, /*must_be_bool=*/true, "IF({0}, 1.0, 0.0)"};
  }
  recipe.options = options.shown();
  recipe.learn = [settings](const learning::Examples& examples, learning::Fit& fit) {
    return Learn(settings, examples.training, fit);
  };
  return DefineTrained(compiler, create, std::move(recipe), model);
}

std::optional<sql::ModelPlan> Plan(Planner& planner) {
  const std::string& function = planner.call().function;
  const std::string nearest = "CAST(s[OFFSET(0)].word AS INT64) AS CENTROID_ID";
  if (function == "ML.PREDICT") {
    return planner.EachRow(
        nearest + ", " + ItemsSql(0, "CAST(item.word AS INT64) AS CENTROID_ID, item.number AS DISTANCE") +
            " AS NEAREST_CENTROIDS_DISTANCE",
        planner.call().InputColumns(), learning::NearestCentroids);
  }
  if (function == "ML.DETECT_ANOMALIES")
    return planner.Anomalies("s[OFFSET(0)].number AS normalized_distance, " + nearest,
                             learning::NormalizedDistances);
  if (function == "ML.CENTROIDS")
    return planner.Vectors("centroid_id", 1, !planner.Flag("standardize").value_or(false));
  if (function == "ML.TRAINING_INFO") {
    return planner.Table(
        "training_run INT64, iteration INT64, loss FLOAT64, learning_rate FLOAT64, duration_ms INT64, "
        "cluster_info ARRAY<STRUCT<centroid_id INT64, cluster_radius FLOAT64, cluster_size INT64>>",
        ArrayOrEmpty(planner.state(), "iterations"));
  }
  if (function != "ML.EVALUATE") return std::nullopt;
  return planner.Summary(FloatColumns({"davies_bouldin_index", "mean_squared_distance"}),
                         Planner::Shape::kOneRow,
                         [](const auto& blocks, const auto& fit, const auto& /*classes*/) {
                           return ClusteringMetrics(blocks, fit);
                         });
}

const Registered<ModelKind> kind({"KMEANS", Options, Define, PlanWith<Plan>});

}  // namespace
}  // namespace nq::warehouse::kmeans_model
