#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "sql/analyzer/analyzer.h"
#include "sql/analyzer/names.h"
#include "sql/tree/analyzed.h"
#include "types/type.h"
#include "types/value.h"

// What the analyzer and the kinds of model say to each other.
namespace nq::sql {

// Whether the name, in capitals, is that of one of BigQuery's common table functions of models.
bool TakesModel(const std::string& name);

// f(MODEL m [, TABLE t | (query)] [, STRUCT(value AS name, ...)]).
struct ModelCall {
  // What a plan's query calls the columns of `input`, as a list for SELECT. In the result they have their own
  // names again.
  std::string InputColumns() const;
  // The same without the columns of these names.
  std::string InputColumnsBut(const std::vector<StructField>& used) const;
  // What it calls one of the plan's features.
  static std::string Feature(size_t index);
  // "Invalid table-valued function ML.PREDICT", and the message.
  Error Refusal(const std::string& message) const;

  std::string function;  // in capitals: "ML.PREDICT"
  Position position;
  std::optional<std::vector<StructField>> input;
  std::vector<std::pair<std::string, Value>> settings;  // by name in lower case; none is NULL
  std::optional<Value> array;                           // the thresholds of ML.ROC_CURVE
};

// A model's TRANSFORM clause.
struct ModelTransform {
  std::string text;                 // a select list
  std::vector<StructField> inputs;  // the columns of the training query
  // What each of its analytic functions has learnt, in the order of the text. Empty before training.
  std::vector<Value> statistics;
};

// How the rows of a call are made: they are those of `table`, or else of `query`.
struct ModelPlan {
  std::optional<TableSource> table;
  // GoogleSQL over the table `input`, which has the call's input columns and the features. It reads no table
  // if the call has none.
  std::string query;
  // They are found by name in the call's input, or in what the transform makes of that, and are converted.
  std::vector<StructField> features;
  std::optional<ModelTransform> transform;
  std::vector<Routine> functions;  // that the query may call, by name
};

// The plan's query over the rows of a table.
Query AnalyzePlan(const ModelPlan& plan, const TableSource& table, const Environment& environment);

struct TransformColumn {
  StructField field;
  std::string text;
  std::vector<StructField> reads;  // among the inputs
  bool is_unchanged = false;       // it is the input of the same name
};
// Checks the clause, and gives its columns.
std::vector<TransformColumn> AnalyzeTransform(const ModelTransform& transform,
                                              const Environment& environment);
// One row of the clause's statistics, from a table of its inputs. Nothing if it needs none.
std::optional<Query> AnalyzeStatistics(const ModelTransform& transform, const TableSource& table,
                                       const Environment& environment);

}  // namespace nq::sql
