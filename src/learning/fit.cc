#include "learning/fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/json_fields.h"
#include "learning/limits.h"

namespace nq::learning {
namespace {

// JSON writes null for a number that is not finite.
double NumberFrom(const Json& json) { return json.is_null() ? NAN : json.get<double>(); }

std::vector<double> NumbersFrom(const Json& list) {
  std::vector<double> numbers;
  for (const Json& number : list) numbers.push_back(NumberFrom(number));
  return numbers;
}

Json FeatureJson(const Feature& feature) {
  Json json = {{"name", feature.name},
               {"role", feature.role},
               {"mean", feature.mean},
               {"center", feature.center},
               {"scale", feature.scale},
               {"dimension", feature.dimension},
               {"categories", feature.categories.texts()}};
  if (feature.dropped) json["dropped"] = *feature.dropped;
  return json;
}

Feature FeatureFrom(const Json& json) {
  Feature feature{json.at("name"),   json.at("role"),  json.at("mean"),
                  json.at("center"), json.at("scale"), json.at("dimension")};
  for (const Json& category : json.at("categories")) feature.categories.Add(category.get<std::string>());
  if (json.contains("dropped")) feature.dropped = json["dropped"].get<uint32_t>();
  return feature;
}

}  // namespace

void Fit::Allot(size_t columns) {
  if (width() * columns > limits::kParameters) {
    throw Error(Reason::kResourcesExceeded,
                fmt::format("Resources exceeded during query execution: the model would have {} parameters, "
                            "and the limit is {}. Use features that have fewer categories.",
                            width() * columns, limits::kParameters));
  }
  weights = {width(), columns};
}

Json ToJson(const Fit& fit) {
  Json json = {{"features", Json::array()},
               {"columns", fit.weights.columns()},
               {"weights", std::vector(fit.weights.cells().begin(), fit.weights.cells().end())},
               {"intercepts", fit.intercepts},
               {"classes", fit.classes},
               {"spreads", fit.spreads},
               {"totalVariance", fit.total_variance},
               {"byCosine", fit.by_cosine},
               {"anomalyScores", fit.anomaly_scores}};
  for (const Feature& feature : fit.features) json["features"].push_back(FeatureJson(feature));
  return json;
}

Fit FitFrom(const Json& json) {
  Fit fit{.intercepts = NumbersFrom(json.at("intercepts")),
          .classes = StringList(json, "classes"),
          .spreads = NumbersFrom(json.at("spreads")),
          .total_variance = NumberFrom(json.at("totalVariance")),
          .by_cosine = json.at("byCosine"),
          .anomaly_scores = NumbersFrom(json.at("anomalyScores"))};
  for (const Json& feature : json.at("features")) fit.features.push_back(FeatureFrom(feature));
  fit.weights = {fit.width(), json.at("columns")};
  std::ranges::copy(NumbersFrom(json.at("weights")), fit.weights.cells().begin());
  return fit;
}

Json ToJson(const Items& items) {
  Json json = Json::array();
  for (const Item& item : items) json.push_back(Json::array({item.word, item.number}));
  return json;
}

Items ItemsFrom(const Json& json) {
  Items items;
  for (const Json& item : json) items.push_back({item.at(0), NumberFrom(item.at(1))});
  return items;
}

void KeepAnomalyScores(std::vector<double> scores, Fit& fit) {
  constexpr size_t kMostKept = 2000;
  std::ranges::sort(scores);
  const size_t kept = std::min(scores.size(), kMostKept);
  for (size_t i = 1; i <= kept; ++i) fit.anomaly_scores.push_back(scores[(i * scores.size() / kept) - 1]);
}

double AnomalyCutoff(const Fit& fit, double contamination) {
  const size_t count = fit.anomaly_scores.size();
  const auto above = static_cast<size_t>(std::llround(contamination * static_cast<double>(count)));
  return fit.anomaly_scores[count - 1 - std::min(above, count - 1)];
}

}  // namespace nq::learning
