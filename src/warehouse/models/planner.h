#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/json.h"
#include "learning/fit.h"
#include "learning/scorer.h"
#include "model/ml_model.h"
#include "sql/analyzer/models.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/models/model_columns.h"

namespace nq::warehouse {

// Plans one call of a table function on a model that DefineTrained made.
class Planner {
 public:
  using Fit = learning::Fit;
  using RowScorer = std::function<std::vector<learning::Items>(const learning::Block& block, const Fit& fit)>;
  // `classes` are the fit's, and then any others that the labels have.
  using Summarizer = std::function<learning::Items(const learning::Blocks& blocks, const Fit& fit,
                                                   const std::vector<std::string>& classes)>;

  Planner(Compiler& compiler, const MlModel& model, const sql::ModelCall& call);

  // `own` plans the functions of one type of model, and gives nothing for others. This adds those that all
  // types have, and throws for a function or a setting that does not apply.
  sql::ModelPlan Plan(std::optional<sql::ModelPlan> (*own)(Planner&));

  const sql::ModelCall& call() const { return call_; }
  const ModelColumns& columns() const { return columns_; }
  const Json& state() const { return model_.state.json(); }
  // It is empty if the model has only been checked. The second throws then.
  const Fit& fit() const { return *fit_; }
  const Fit& TrainedFit() const;

  // The settings of the call, each of which must be asked for.
  std::optional<bool> Flag(const std::string& name);
  std::optional<int64_t> Count(const std::string& name, int64_t least);
  std::optional<double> Number(const std::string& name, double least, double most);

  // Rows that are known now, as for MetadataRows.
  sql::ModelPlan Table(const std::string& columns, Json rows) const;
  // For each row of the input: `selected`, and then `passed`, which is a list from ModelCall::InputColumns.
  // In `selected`, `s` is the row's items, each a STRUCT<word, number>; for the second, its one score.
  sql::ModelPlan EachRow(const std::string& selected, const std::string& passed, RowScorer scorer) const;
  sql::ModelPlan EachScore(const std::string& selected) const;
  // The cells that `summarize` gives for all the rows of the input or, if there is none, that training kept.
  // They are numbers, but for the first column of kRowsWithWords.
  enum class Shape { kOneRow, kRows, kRowsWithWords };
  sql::ModelPlan Summary(const std::vector<StructField>& columns, Shape shape, Summarizer summarize) const;

  // ML.DETECT_ANOMALIES, where the scorer gives one item, whose number is the anomaly score.
  sql::ModelPlan Anomalies(const std::string& selected, RowScorer scorer);
  // ML.CENTROIDS or ML.PRINCIPAL_COMPONENTS: the columns of the fit's weights.
  sql::ModelPlan Vectors(const std::string& id, int64_t first_id, bool in_original_units) const;

 private:
  const Value* Setting(const std::string& name);
  sql::ModelPlan Calling(learning::Scorer scorer, const ExpandedFeatures& arguments) const;
  sql::ModelPlan Scoring(const std::string& selected, const std::string& passed,
                         learning::Scorer scorer) const;
  sql::ModelPlan Transformed() const;
  std::optional<sql::ModelPlan> PlanCommon();

  Compiler& compiler_;
  const MlModel& model_;
  const sql::ModelCall& call_;
  ModelColumns columns_;
  std::shared_ptr<const Fit> fit_;
  std::set<std::string> asked_;
};

// A ModelKind::plan, from the functions of one type of model.
template <std::optional<sql::ModelPlan> (*kOwn)(Planner&)>
sql::ModelPlan PlanWith(Compiler& compiler, const MlModel& model, const sql::ModelCall& call) {
  return Planner(compiler, model, call).Plan(kOwn);
}

// Columns of FLOAT64.
std::vector<StructField> FloatColumns(std::initializer_list<const char*> names);
// GoogleSQL for the items of `s` from the first on, as an array of structs of these fields, over `item`.
std::string ItemsSql(size_t first, const std::string& fields);

// One column of a fit's weights for a feature that has several: objects of a category and, under `member`,
// its number.
Json CategoryRows(const learning::Feature& feature, std::span<const double> numbers, const char* member);

}  // namespace nq::warehouse
