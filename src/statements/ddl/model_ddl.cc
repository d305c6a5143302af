#include <optional>
#include <utility>

#include "base/error.h"
#include "base/json_fields.h"
#include "model/job_statistics.h"
#include "model/ml_model.h"
#include "statements/ddl/ddl.h"
#include "statements/invocation.h"
#include "warehouse/models/models.h"
#include "warehouse/stored_models.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

// The API's MlStatistics.
JsonBag TrainingStatistics(const MlModel& model) {
  const Json& shown = model.shown.json();
  Json statistics = {{"modelType", shown.at("modelType")}, {"trainingType", "SINGLE_TRAINING"}};
  for (const Json& run : ArrayOrEmpty(shown, "trainingRuns")) {
    statistics["iterationResults"] = ArrayOrEmpty(run, "results");
    if (const Json* most = FindMember(ObjectOrEmpty(run, "trainingOptions"), "maxIterations"))
      statistics["maxIterations"] = *most;
  }
  return JsonBag(std::move(statistics));
}

// Locks the model's name. Nothing if the model is missing, and may be.
std::optional<MlModel> ModelToChange(Invocation& run, const TableName& name, bool if_exists) {
  run.operation.Lock({name});
  if (if_exists && !warehouse::FindModel(run.operation.snapshot(), name)) return std::nullopt;
  run.operation.UseDataset(name.parent());
  return warehouse::GetModel(run.operation.snapshot(), name);
}

}  // namespace

void PrepareDdl(Invocation& run, const ast::CreateModel& create) {
  const TableName name = run.paths().PermanentNameOf(create.name.parts);
  run.operation.Lock({name});
  run.operation.UseDataset(name.parent());
  const bool exists = warehouse::FindModel(run.operation.snapshot(), name).has_value();
  if (exists && !create.or_replace && !create.if_not_exists) throw ModelExists(name);
  warehouse::ModelDraft draft = warehouse::DraftModel(run.compiler, create, name);
  const DdlOperation change = CreateOperation(exists, create.if_not_exists);
  ReportDdl(run, "CREATE_MODEL", change, name);
  if (change == DdlOperation::kSkip) return;
  draft.model = warehouse::PutModel(run.operation, std::move(draft.model));
  if (!draft.train) return;
  run.operation.Then([&run, draft = std::move(draft)]() mutable {
    draft.train(draft.model);
    run.outcome.statistics.training = TrainingStatistics(draft.model);
    warehouse::PutModel(run.operation, std::move(draft.model));
  });
}

void AlterModel(Invocation& run, const ast::Alter& alter) {
  const TableName name = run.paths().PermanentNameOf(alter.name.parts);
  std::optional<MlModel> model = ModelToChange(run, name, alter.if_exists);
  ReportDdl(run, "ALTER_MODEL", model ? DdlOperation::kAlter : DdlOperation::kSkip, name);
  if (!model) return;
  for (const ast::AlterAction& action : alter.actions) {
    if (action.kind != ast::AlterAction::kSetOptions)
      throw QueryError("ALTER MODEL supports only SET OPTIONS", action.position);
    warehouse::SetOptions(*model, action.options, run.environment());
  }
  warehouse::PutModel(run.operation, *std::move(model));
}

void DropModel(Invocation& run, const ast::Drop& drop) {
  const TableName name = run.paths().PermanentNameOf(drop.name.parts);
  const bool exists = ModelToChange(run, name, drop.if_exists).has_value();
  if (exists) warehouse::DeleteModel(run.operation, name);
  ReportDdl(run, "DROP_MODEL", exists ? DdlOperation::kDrop : DdlOperation::kSkip, name);
}

}  // namespace nq::statements
