#pragma once

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/registered.h"
#include "model/ml_model.h"
#include "sql/analyzer/models.h"
#include "sql/parser/statement.h"

namespace nq::warehouse {

class Compiler;
struct OptionSpec;

// The type of every model that has REMOTE WITH CONNECTION.
inline constexpr std::string_view kRemoteModel = "REMOTE";

// Completes a model's `shown` and `state` from rows. It runs when the operation is executed.
using Training = std::function<void(MlModel& model)>;

// What one type of model does. The file that provides one declares it as a Registered<ModelKind>.
struct ModelKind {
  std::string_view type;  // model_type in capitals, or kRemoteModel
  // Those beside model_type and the options that every model has, such as labels.
  std::vector<OptionSpec> (*options)();
  // Makes every check, of the clauses that do not apply too, and sets `shown` and `state` as far as they are
  // known without rows. `options` is what ApplyOptions made. Returns nothing if the model is not trained.
  Training (*define)(Compiler& compiler, const sql::ast::CreateModel& create, const Json& options,
                     MlModel& model);
  // Runs while a query is analysed. Throws if the function does not apply to the model.
  sql::ModelPlan (*plan)(Compiler& compiler, const MlModel& model, const sql::ModelCall& call);
};

// Null if there is none.
inline const ModelKind* FindModelKind(std::string_view type) {
  const std::vector<ModelKind>& kinds = Registered<ModelKind>::All();
  const auto found = std::ranges::find(kinds, type, &ModelKind::type);
  return found == kinds.end() ? nullptr : &*found;
}

}  // namespace nq::warehouse
