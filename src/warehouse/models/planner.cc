#include "warehouse/models/planner.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "learning/metrics.h"
#include "learning/regression.h"
#include "sql/parser/lexer.h"
#include "types/text_form.h"
#include "warehouse/sources/json_rows.h"

namespace nq::warehouse {
namespace {

using learning::Items;
using learning::Sources;

}  // namespace

Planner::Planner(Compiler& compiler, const MlModel& model, const sql::ModelCall& call)
    : compiler_(compiler),
      model_(model),
      call_(call),
      columns_(ModelColumnsFrom(state().at("columns"))),
      fit_(std::make_shared<Fit>(state().contains("fit") ? learning::FitFrom(state()["fit"]) : Fit())) {}

sql::ModelPlan Planner::Plan(std::optional<sql::ModelPlan> (*own)(Planner&)) {
  std::optional<sql::ModelPlan> plan = PlanCommon();
  if (!plan) plan = own(*this);
  if (!plan && (!sql::TakesModel(call_.function) || call_.function.ends_with("_EMBEDDING"))) {
    // Refuses: `ML.ADVANCED_WEIGHTS`, and embeddings from a PCA model
    throw Unsupported(
        fmt::format("The table function {} with a model of type {}", call_.function, model_.type),
        call_.position);
  }
  if (!plan) throw call_.Refusal(fmt::format("It does not apply to a model of type {}.", model_.type));
  for (const auto& [name, value] : call_.settings) {
    if (!asked_.contains(name))
      throw call_.Refusal(
          fmt::format("Found unsupported setting field '{}' for a model of type {}.", name, model_.type));
  }
  return *std::move(plan);
}

std::optional<sql::ModelPlan> Planner::PlanCommon() {
  if (call_.function == "ML.TRANSFORM") return Transformed();
  if (call_.function != "ML.FEATURE_INFO") return std::nullopt;
  return Table(
      "input, min FLOAT64, max FLOAT64, mean FLOAT64, median FLOAT64, stddev FLOAT64, category_count INT64, "
      "null_count INT64, dimension INT64",
      ArrayOrEmpty(state(), "featureInfo"));
}

const learning::Fit& Planner::TrainedFit() const {
  if (!state().contains("fit")) throw ModelNotTrained(model_.name);
  return *fit_;
}

const Value* Planner::Setting(const std::string& name) {
  asked_.insert(name);
  const auto found = std::ranges::find(call_.settings, name, &std::pair<std::string, Value>::first);
  return found == call_.settings.end() ? nullptr : &found->second;
}

std::optional<bool> Planner::Flag(const std::string& name) {
  const Value* value = Setting(name);
  if (value == nullptr) return std::nullopt;
  if (!value->type().is(TypeKind::kBool))
    throw call_.Refusal(fmt::format("The setting {} must be a BOOL.", name));
  return value->boolean();
}

std::optional<int64_t> Planner::Count(const std::string& name, int64_t least) {
  const Value* value = Setting(name);
  if (value == nullptr) return std::nullopt;
  if (!value->type().is(TypeKind::kInt64) || value->int64() < least)
    throw call_.Refusal(fmt::format("The setting {} must be an INT64 of at least {}.", name, least));
  return value->int64();
}

std::optional<double> Planner::Number(const std::string& name, double least, double most) {
  const Value* value = Setting(name);
  if (value == nullptr) return std::nullopt;
  if (value->type().is_number()) {
    if (const double number = FromText(TypeKind::kFloat64, ToText(*value)).float64();
        number >= least && number <= most)
      return number;
  }
  throw call_.Refusal(fmt::format("The setting {} must be a number from {} to {}.", name, least, most));
}

sql::ModelPlan Planner::Table(const std::string& columns, Json rows) const {
  if (call_.input) throw call_.Refusal("It takes no table.");
  sql::TableSource table{.name = call_.function, .schema = MetadataSchema(columns)};
  table.relation = compiler_.operation().runner().Scannable(
      table.schema, [schema = table.schema, kept = std::make_shared<const Json>(std::move(rows))] {
        return MetadataRows(schema, kept);
      });
  return {.table = std::move(table)};
}

// The plan's query is a call of the scorer, for the caller to build on.
sql::ModelPlan Planner::Calling(learning::Scorer scorer, const ExpandedFeatures& arguments) const {
  const auto held = std::make_shared<learning::Scorer>(std::move(scorer));
  compiler_.operation().Hold(held);
  sql::Routine function{.name = "model_scorer",
                        .kind = held->summary ? sql::Routine::Kind::kAggregate : sql::Routine::Kind::kScalar,
                        .result = held->result()};
  for (const learning::Feature& feature : arguments.features)
    function.parameters.push_back({fmt::format("a{}", function.parameters.size()), TypeFor(feature.role)});
  function.lower = [held, context = compiler_.operation().context()](const std::vector<std::string>& sql) {
    return learning::LowerScorer(held, sql, context);
  };
  return {.query = fmt::format("{}({})", function.name, Join(arguments.sql, ", ")),
          .features = arguments.sql.empty() ? std::vector<StructField>() : columns_.features,
          .transform = columns_.transform,
          .functions = {function}};
}

sql::ModelPlan Planner::Scoring(const std::string& selected, const std::string& passed,
                                learning::Scorer scorer) const {
  sql::ModelPlan plan = Calling(std::move(scorer), {columns_.features, columns_.splits_timestamps});
  plan.query =
      fmt::format("SELECT {0}, {1} FROM (SELECT {2} AS s, {1} FROM input)", selected, passed, plan.query);
  return plan;
}

sql::ModelPlan Planner::EachRow(const std::string& selected, const std::string& passed,
                                RowScorer scorer) const {
  return Scoring(selected, passed,
                 {.items = [fit = fit_, scorer = std::move(scorer)](Sources sources, size_t rows) {
                   return scorer(learning::Encode(fit->features, sources, 0, rows).at(0), *fit);
                 }});
}

sql::ModelPlan Planner::EachScore(const std::string& selected) const {
  return Scoring(selected, call_.InputColumns(), {.number = [fit = fit_](Sources sources, size_t rows) {
                   const learning::Matrix scores =
                       Scores(learning::Encode(fit->features, sources, 0, rows).at(0), *fit);
                   return std::vector(scores.cells().begin(), scores.cells().end());
                 }});
}

sql::ModelPlan Planner::Summary(const std::vector<StructField>& columns, Shape shape,
                                Summarizer summarize) const {
  sql::ModelPlan plan;
  if (call_.input) {
    ExpandedFeatures arguments(columns_.features, columns_.splits_timestamps);
    if (columns_.label) arguments.AddLabel(*columns_.label, columns_.features.size(), !fit_->classes.empty());
    plan = Calling({.summary =
                        [fit = fit_, has_label = columns_.label.has_value(),
                         summarize = std::move(summarize)](Sources sources, size_t first, size_t rows) {
                          std::vector<std::string> classes;
                          const learning::Blocks blocks =
                              has_label ? EncodeLabelled(*fit, sources, first, rows, classes)
                                        : learning::Encode(fit->features, sources, first, rows);
                          return summarize(blocks, *fit, classes);
                        }},
                   arguments);
    if (columns_.label) plan.features.push_back(*columns_.label);
  } else {
    const Items kept = learning::ItemsFrom(ArrayOrEmpty(ObjectOrEmpty(state(), "summaries"), call_.function));
    plan = Calling({.items = [kept](Sources /*sources*/, size_t rows) { return std::vector(rows, kept); }},
                   {{}, false});
  }
  std::vector<std::string> selected;
  for (const auto& [name, type] : columns) {
    const bool is_word = shape == Shape::kRowsWithWords && selected.empty();
    selected.push_back(fmt::format("CAST(s[SAFE_OFFSET(first + {})].{} AS {}) AS {}", selected.size(),
                                   is_word ? "word" : "number", type.ToString(), sql::QuoteIdentifier(name)));
  }
  plan.query = fmt::format("SELECT {} FROM (SELECT {} AS s {}), UNNEST({}) AS first ORDER BY first + 0",
                           Join(selected, ", "), plan.query, call_.input ? "FROM input" : "",
                           shape == Shape::kOneRow
                               ? "[0]"
                               : fmt::format("GENERATE_ARRAY(0, ARRAY_LENGTH(s) - 1, {})", columns.size()));
  return plan;
}

sql::ModelPlan Planner::Anomalies(const std::string& selected, RowScorer scorer) {
  const double contamination = Number("contamination", 0, 0.5).value_or(0.1);
  return EachRow("s[OFFSET(1)].number > 0 AS is_anomaly, " + selected, call_.InputColumns(),
                 [contamination, scorer = std::move(scorer)](const learning::Block& block, const Fit& fit) {
                   std::vector<Items> rows = scorer(block, fit);
                   const double cutoff = AnomalyCutoff(fit, contamination);
                   for (Items& row : rows) row.push_back({"", row[0].number > cutoff ? 1.0 : 0.0});
                   return rows;
                 });
}

sql::ModelPlan Planner::Vectors(const std::string& id, int64_t first_id, bool in_original_units) const {
  const std::vector<size_t> offsets = OffsetsOf(fit_->features);
  Json rows = Json::array();
  for (size_t k = 0; k < fit_->weights.columns(); ++k) {
    for (size_t i = 0; i < fit_->features.size(); ++i) {
      const learning::Feature& feature = fit_->features[i];
      const std::span<const double> numbers = fit_->weights.column(k).subspan(offsets[i], feature.width());
      Json& row = rows.emplace_back(Json{{id, first_id + k}, {"feature", feature.name}});
      if (feature.role != learning::FeatureRole::kNumber) {
        row["categorical_value"] = CategoryRows(feature, numbers, "value");
      } else {
        row["numerical_value"] =
            in_original_units ? (numbers[0] * feature.scale) + feature.center : numbers[0];
      }
    }
  }
  return Table(id + " INT64, feature, numerical_value FLOAT64, categorical_value ARRAY<STRUCT<category "
                    "STRING, value FLOAT64>>",
               std::move(rows));
}

// What the clause makes, and then the columns that it does not read, such as the label.
sql::ModelPlan Planner::Transformed() const {
  if (!columns_.transform) throw call_.Refusal("The model has no TRANSFORM clause.");
  std::vector<std::string> selected;
  selected.reserve(columns_.features.size());
  for (const StructField& feature : columns_.features)
    selected.push_back(sql::ModelCall::Feature(selected.size()) + " AS " +
                       sql::QuoteIdentifier(feature.name));
  std::vector<StructField> replaced = columns_.inputs;
  std::ranges::copy(columns_.features, std::back_inserter(replaced));
  return {
      .query = fmt::format("SELECT {}, {} FROM input", Join(selected, ", "), call_.InputColumnsBut(replaced)),
      .features = columns_.features,
      .transform = columns_.transform};
}

std::vector<StructField> FloatColumns(std::initializer_list<const char*> names) {
  std::vector<StructField> columns;
  for (const char* name : names) columns.push_back({name, TypeKind::kFloat64});
  return columns;
}

std::string ItemsSql(size_t first, const std::string& fields) {
  return fmt::format(
      "ARRAY(SELECT AS STRUCT {} FROM UNNEST(s) AS item WITH OFFSET AS place WHERE place >= {} ORDER BY "
      "place)",
      fields, first);
}

Json CategoryRows(const learning::Feature& feature, std::span<const double> numbers, const char* member) {
  Json rows = Json::array();
  for (size_t i = 0; i < numbers.size(); ++i)
    rows.push_back({{"category", feature.is_dense() ? std::to_string(i) : feature.categories.texts()[i]},
                    {member, numbers[i]}});
  return rows;
}

}  // namespace nq::warehouse
