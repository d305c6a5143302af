#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "sql/analyzer/names.h"
#include "types/type.h"
#include "types/value.h"

// What the analyzer and the kinds of model say to each other.
namespace nq::sql {

// f(MODEL m [, TABLE t | (query)] [, STRUCT(value AS name, ...)]).
struct ModelCall {
  // What a plan's query calls the columns of `input`, as a list for SELECT. In the result they have their own
  // names again.
  std::string InputColumns() const;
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
  std::vector<StructField> inputs;  // the columns that it reads
  // What each of its analytic functions has learnt, in the order of the text. Empty before training.
  std::vector<Value> statistics;
};

// How the rows of a call are made: they are those of `table`, or else of `query`.
struct ModelPlan {
  std::optional<TableSource> table;
  // GoogleSQL over the table `input`, which has the call's input columns and the features.
  std::string query;
  // They are found by name in the call's input, or in what the transform makes of that, and are converted.
  std::vector<StructField> features;
  std::optional<ModelTransform> transform;
  std::vector<Routine> functions;  // that the query may call, by name
};

}  // namespace nq::sql
