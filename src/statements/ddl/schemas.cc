#include <string_view>

#include "base/error.h"
#include "model/dataset.h"
#include "model/job_statistics.h"
#include "model/names.h"
#include "statements/ddl/ddl.h"
#include "statements/invocation.h"
#include "warehouse/datasets/datasets.h"
#include "warehouse/operation.h"
#include "warehouse/options/resource_options.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

void ReportSchema(Invocation& run, std::string_view verb, DdlOperation operation, const DatasetName& name) {
  ReportDdl(run, StatementType(verb, ast::Object::kSchema), operation).ddl_dataset = name;
}

void AlterDataset(Invocation& run, Dataset& dataset, const ast::AlterAction& action) {
  if (action.kind == ast::AlterAction::kSetCollation) {
    dataset.options.column_defaults.collation = action.text;
    return;
  }
  if (action.kind != ast::AlterAction::kSetOptions)
    throw QueryError("ALTER SCHEMA supports only SET OPTIONS and SET DEFAULT COLLATE", action.position);
  warehouse::SetOptions(dataset, action.options, run.environment());
  if (!dataset.location.empty())
    throw QueryError("The location of a dataset cannot be changed", action.position);
}

}  // namespace

void PrepareDdl(Invocation& run, const ast::CreateSchema& create) {
  if (create.or_replace) throw QueryError("CREATE OR REPLACE SCHEMA is not supported", create.name.position);
  warehouse::Operation& operation = run.operation;
  Dataset dataset{.name = run.paths().DatasetNameOf(create.name.parts)};
  operation.Lock({dataset.name});
  warehouse::SetOptions(dataset, create.options, run.environment());
  dataset.options.column_defaults.collation = create.collation;
  if (const DatasetPtr existing = operation.snapshot().FindDataset(dataset.name);
      existing && create.if_not_exists) {
    operation.SuggestLocation(existing->location);
    return ReportSchema(run, "CREATE", DdlOperation::kSkip, dataset.name);
  }
  operation.SuggestLocation(dataset.location.empty() ? "US" : dataset.location);
  if (dataset.location.empty()) dataset.location = operation.context().location;
  ReportSchema(run, "CREATE", DdlOperation::kCreate,
               warehouse::CreateDataset(operation, std::move(dataset))->name);
}

void AlterSchema(Invocation& run, const ast::Alter& alter) {
  const DatasetName name = run.paths().DatasetNameOf(alter.name.parts);
  run.operation.Lock({name});
  if (alter.if_exists && !run.operation.snapshot().FindDataset(name))
    return ReportSchema(run, "ALTER", DdlOperation::kSkip, name);
  run.operation.UseDataset(name);
  warehouse::ChangeDataset(run.operation, name, [&](Dataset& dataset) {
    for (const ast::AlterAction& action : alter.actions) AlterDataset(run, dataset, action);
  });
  ReportSchema(run, "ALTER", DdlOperation::kAlter, name);
}

void DropSchema(Invocation& run, const ast::Drop& drop) {
  const DatasetName name = run.paths().DatasetNameOf(drop.name.parts);
  run.operation.Lock({name});
  if (drop.if_exists && !run.operation.snapshot().FindDataset(name))
    return ReportSchema(run, "DROP", DdlOperation::kSkip, name);
  run.operation.UseDataset(name);
  warehouse::DeleteDataset(run.operation, name, drop.cascade);
  ReportSchema(run, "DROP", DdlOperation::kDrop, name);
}

}  // namespace nq::statements
