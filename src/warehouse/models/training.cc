#include "warehouse/models/training.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/free_memory.h"
#include "base/text.h"
#include "base/thread_context.h"
#include "model/sql_type.h"
#include "platform/clock.h"
#include "sql/analyzer/analyzer.h"
#include "sql/analyzer/models.h"
#include "sql/functions/coercion.h"
#include "sql/lowering/lowering.h"
#include "types/text_form.h"
#include "warehouse/compiler/query_rows.h"
#include "warehouse/models/model_columns.h"

namespace nq::warehouse {
namespace {

using sql::TransformColumn;

void CheckClauses(const sql::ast::CreateModel& create, const Recipe& recipe, const std::string& type) {
  if (create.input)
    throw QueryError("INPUT and OUTPUT cannot be used with a model of type " + type, create.input->position);
  if (!create.query)
    throw QueryError("A model of type " + type + " needs AS and a query", create.name.position);
  if (!recipe.learn && create.transform.empty())
    throw QueryError("A model of type " + type + " needs a TRANSFORM clause", create.name.position);
}

std::vector<TransformColumn> CandidateColumns(Compiler& compiler, const sql::ast::CreateModel& create,
                                              const std::vector<StructField>& given) {
  if (!create.transform.empty()) {
    const auto [line, column] = create.transform_position;
    const std::string placed =
        std::string(line - 1, '\n') + std::string(column - 1, ' ') + create.transform_text;
    return sql::AnalyzeTransform({placed, given}, compiler.environment());
  }
  std::vector<TransformColumn> columns;
  columns.reserve(given.size());
  for (const StructField& field : given) columns.push_back({field, field.name, {field}, true});
  return columns;
}

// Removes the column from the candidates.
StructField TakeColumn(std::vector<TransformColumn>& candidates, const std::string& name,
                       const std::string& if_missing) {
  const auto found = std::ranges::find_if(
      candidates, [&](const TransformColumn& column) { return EqualsIgnoreCase(column.field.name, name); });
  if (found == candidates.end()) throw QueryError(if_missing);
  if (!found->is_unchanged)
    throw QueryError(fmt::format(
        "Column {} is not a feature, so it must pass through the TRANSFORM clause unchanged.", name));
  StructField field = found->field;
  candidates.erase(found);
  return field;
}

StructField TakeLabel(std::vector<TransformColumn>& candidates, const Recipe& recipe) {
  StructField label = TakeColumn(
      candidates, *recipe.label,
      fmt::format(
          "Missing '{}' column in query statement. Update OPTIONS(input_label_cols=['your_label_col']) to "
          "indicate the correct label column name.",
          *recipe.label));
  const bool is_class = label.type.kind() <= TypeKind::kDatetime && !label.type.is(TypeKind::kBytes);
  if (recipe.classifies ? is_class : label.type.is_number()) return label;
  throw QueryError(fmt::format("The label column {} has type {}, which a {} model cannot predict.",
                               label.name, label.type.ToString(),
                               recipe.classifies ? "logistic regression" : "linear regression"));
}

StructField TakeKey(std::vector<TransformColumn>& candidates, const Recipe::Key& key) {
  StructField column =
      TakeColumn(candidates, key.column,
                 fmt::format("The column {} that {} names is not in the input data, or is the label.",
                             key.column, key.option));
  if (key.must_be_bool ? column.type.is(TypeKind::kBool) : sql::SupportsOrdering(column.type)) return column;
  throw QueryError(fmt::format("The column {} that {} names has type {}, and must {}.", column.name,
                               key.option, column.type.ToString(),
                               key.must_be_bool ? "be a BOOL" : "have an order"));
}

Json TransformColumnsJson(const std::vector<TransformColumn>& columns) {
  Json list = Json::array();
  for (const TransformColumn& column : columns)
    list.push_back({{"name", column.field.name},
                    {"type", DataTypeJson(column.field.type)},
                    {"transformSql", column.text}});
  return list;
}

// The API's IterationResults, from the rows of ML.TRAINING_INFO.
Json IterationResults(const Json& iterations) {
  Json results = Json::array();
  for (const Json& row : iterations) {
    Json& result = results.emplace_back(
        Json{{"index", row.at("iteration")}, {"durationMs", Dump(row.at("duration_ms"))}});
    for (const auto& [column, member] :
         {std::pair("loss", "trainingLoss"), {"eval_loss", "evalLoss"}, {"learning_rate", "learnRate"}}) {
      if (row.contains(column)) result[member] = row[column];
    }
    for (const Json& cluster : ArrayOrEmpty(row, "cluster_info")) {
      result["clusterInfos"].push_back({{"centroidId", Dump(cluster.at("centroid_id"))},
                                        {"clusterRadius", cluster.at("cluster_radius")},
                                        {"clusterSize", Dump(cluster.at("cluster_size"))}});
    }
  }
  return results;
}

// The work of one CREATE MODEL on its rows.
class Trainer {
 public:
  Trainer(Compiler& compiler, Recipe recipe, ModelColumns columns, std::optional<StructField> key,
          sql::TableSource rows)
      : compiler_(compiler),
        recipe_(std::move(recipe)),
        columns_(std::move(columns)),
        key_(std::move(key)),
        rows_(std::move(rows)) {}

  void operator()(MlModel& model) {
    const GivingBackMemory giving_back;
    const ThreadContext serving(std::make_shared<Context>(compiler_.operation().context()));
    const std::string start = Spell(WriteDatetime, NowMicros(), 'T') + 'Z';
    Json state = model.state.json();
    if (columns_.transform) {
      KeepRows();
      LearnStatistics();
      state["columns"] = ToJson(columns_);
      state["featureInfo"] = DescribeInputs();
    }
    Learnt learnt;
    if (recipe_.learn) {
      learning::Sample sample = ReadExamples();
      if (!columns_.transform) state["featureInfo"] = sample.Describe();
      learning::Fit fit;
      const bool has_numeric_classes = columns_.label && columns_.label->type.is_number();
      learnt = recipe_.learn(
          std::move(sample).Prepare(recipe_.encoding, recipe_.split, has_numeric_classes, fit), fit);
      state.update(
          {{"fit", ToJson(fit)}, {"iterations", learnt.iterations}, {"summaries", learnt.summaries}});
    }
    recipe_.options.update(learnt.options);
    const Json run = {{"trainingOptions", recipe_.options},
                      {"startTime", start},
                      {"results", IterationResults(learnt.iterations)},
                      {"evaluationMetrics", learnt.metrics}};
    model.shown = model.shown.With("trainingRuns", Json::array({run}));
    model.state = JsonBag(std::move(state));
  }

 private:
  Runner& runner() const { return compiler_.operation().runner(); }

  // They are read several times, and the query may give others each time.
  void KeepRows() {
    const auto kept = runner().Store("SELECT * FROM " + rows_.relation, rows_.schema);
    rows_.relation = runner().Scannable(rows_.schema, [kept] { return kept->Read(); });
  }

  void LearnStatistics() {
    const std::optional<sql::Query> query =
        sql::AnalyzeStatistics(*columns_.transform, rows_, compiler_.environment());
    if (!query) return;
    std::vector<Type> types;
    for (const StructField& column : query->columns) types.push_back(column.type);
    columns_.transform->statistics = runner().Fetch(sql::LowerQuery(*query), types).at(0);
    if (std::ranges::any_of(columns_.transform->statistics, &Value::is_null))
      throw QueryError(
          "Only the first argument of an analytic function in the TRANSFORM clause can be NULL.");
  }

  std::unique_ptr<engine::BatchSource> Read(sql::ModelPlan plan,
                                            const std::vector<std::string>& selected) const {
    plan.query = fmt::format("SELECT {} FROM input", Join(selected, ", "));
    const sql::Query query = sql::AnalyzePlan(plan, rows_, compiler_.environment());
    return runner().Read({ResultSchema(query, RepeatedNames::kRename), sql::LowerQuery(query)});
  }

  // ML.FEATURE_INFO tells of the columns before the transform. Of an array, or of a type that only the
  // transform can take, it counts the NULLs.
  Json DescribeInputs() const {
    std::vector<learning::Feature> features;
    std::vector<std::string> selected;
    std::vector<size_t> opaque;
    for (const auto& [name, type] : columns_.inputs) {
      const std::string column = sql::ModelCall::Feature(features.size());
      const bool is_plain = type.kind() <= TypeKind::kTimestamp;
      if (!is_plain) opaque.push_back(features.size());
      features.push_back({name, is_plain ? *RoleOf(type) : learning::FeatureRole::kCategory});
      selected.push_back(is_plain ? ConvertedSql(column, type)
                                  : fmt::format("IF({} IS NULL, NULL, '')", column));
    }
    if (features.empty()) return Json::array();
    Json described =
        learning::Sample(*Read({.features = columns_.inputs}, selected), features, std::nullopt, false)
            .Describe();
    for (const size_t index : opaque) described[index].erase("category_count");
    return described;
  }

  learning::Sample ReadExamples() const {
    sql::ModelPlan plan{.features = columns_.features, .transform = columns_.transform};
    ExpandedFeatures expanded(columns_.features, columns_.splits_timestamps);
    const std::vector<learning::Feature> features = expanded.features;
    std::optional<learning::Feature> label;
    if (columns_.label) {
      expanded.AddLabel(*columns_.label, plan.features.size(), recipe_.classifies);
      plan.features.push_back(*columns_.label);
      label = expanded.features.back();
    }
    if (key_) {
      expanded.sql.push_back(
          fmt::format(fmt::runtime(recipe_.key->pattern), sql::ModelCall::Feature(plan.features.size())));
      plan.features.push_back(*key_);
      if (!label) label.emplace();
    }
    return {*Read(std::move(plan), expanded.sql), features, label, key_ && columns_.label};
  }

  Compiler& compiler_;
  Recipe recipe_;
  ModelColumns columns_;
  std::optional<StructField> key_;
  sql::TableSource rows_;
};

}  // namespace

Training DefineTrained(Compiler& compiler, const sql::ast::CreateModel& create, Recipe recipe,
                       MlModel& model) {
  CheckClauses(create, recipe, model.type);
  const sql::Query query = sql::AnalyzeQuery(*create.query, compiler.environment());
  NamedColumns(query, "CREATE MODEL", create.query->position);
  // As the model keeps them, which is without collations.
  const std::vector<StructField> given = SqlFieldsFrom(SqlFieldsJson(query.columns));
  std::vector<TransformColumn> candidates = CandidateColumns(compiler, create, given);

  ModelColumns columns{.splits_timestamps = recipe.label.has_value()};
  Json shown = {{"modelType", recipe.api_type}};
  if (recipe.label) {
    columns.label = TakeLabel(candidates, recipe);
    shown["labelColumns"] = SqlFieldsJson(
        {{"predicted_" + columns.label->name, recipe.classifies ? columns.label->type : TypeKind::kFloat64}});
  }
  const std::optional<StructField> key =
      recipe.key ? std::optional(TakeKey(candidates, *recipe.key)) : std::nullopt;
  if (candidates.empty()) throw QueryError("The input data must have at least one feature column.");
  for (const TransformColumn& column : candidates) columns.features.push_back(column.field);
  std::ranges::copy_if(given, std::back_inserter(columns.inputs), [&](const StructField& input) {
    return std::ranges::any_of(candidates, [&](const TransformColumn& column) {
      return std::ranges::count(column.reads, input.name, &StructField::name) != 0;
    });
  });
  if (recipe.learn) CheckFeatures(columns.features);
  shown["featureColumns"] = SqlFieldsJson(columns.inputs);
  if (!create.transform.empty()) {
    columns.transform = {create.transform_text, given};
    shown["transformColumns"] = TransformColumnsJson(candidates);
  }
  model.shown = JsonBag(std::move(shown));
  model.state = JsonBag(Json{{"columns", ToJson(columns)}, {"options", recipe.options}});

  sql::TableSource rows{.name = "the training data", .relation = '(' + compiler.Lower(query) + ')'};
  for (const auto& [name, type] : given) rows.schema.push_back(Field::Of(name, type));
  return Trainer(compiler, std::move(recipe), std::move(columns), key, std::move(rows));
}

Json NamedNumbers(const learning::Items& items, std::initializer_list<const char*> names) {
  Json object = Json::object();
  auto item = items.begin();
  for (const char* name : names) {
    if (const double number = item++->number; std::isfinite(number)) object[name] = number;
  }
  return object;
}

}  // namespace nq::warehouse
