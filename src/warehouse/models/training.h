#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/json_fields.h"
#include "learning/fit.h"
#include "learning/sample.h"
#include "model/ml_model.h"
#include "sql/parser/statement.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/model_kind.h"

// What the models that are made from a query's rows have in common.
namespace nq::warehouse {

// What a training leaves, beside its fit.
struct Learnt {
  Json iterations = Json::array();  // the rows of ML.TRAINING_INFO
  Json summaries = Json::object();  // the Items of each table function that can do without a table
  Json metrics = Json::object();    // the API's EvaluationMetrics
  Json options = Json::object();    // those of the API's TrainingOptions that the rows have settled
};

// How one type of model is trained, by the options of one statement.
struct Recipe {
  // A column that is no feature. It splits the rows or, if there is no label, it is given as the label.
  struct Key {
    std::string option;  // that names it
    std::string column;
    bool must_be_bool = true;
    std::string pattern;  // GoogleSQL for a FLOAT64, in which {0} is the column
  };

  std::string api_type;  // "LINEAR_REGRESSION"
  Json options;          // the API's TrainingOptions
  std::optional<std::string> label;
  bool classifies = false;
  std::optional<Key> key;
  learning::Encoding encoding;
  learning::Split split;
  // Null for a model that only transforms.
  std::function<Learnt(const learning::Examples& examples, learning::Fit& fit)> learn;
};

// As ModelKind::define.
Training DefineTrained(Compiler& compiler, const sql::ast::CreateModel& create, Recipe recipe,
                       MlModel& model);

// An object that has the first of the items' numbers under these names.
Json NamedNumbers(const learning::Items& items, std::initializer_list<const char*> names);

}  // namespace nq::warehouse
