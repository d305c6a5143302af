#pragma once

#include <vector>

#include "model/ml_model.h"
#include "model/names.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/statement.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/model_kind.h"
#include "warehouse/operation.h"

// The rules for models of every kind.
namespace nq::warehouse {

struct ModelDraft {
  MlModel model;
  Training train;  // null if there is nothing to learn
};

// Checks all of the statement, and reads no rows.
ModelDraft DraftModel(Compiler& compiler, const sql::ast::CreateModel& create, const TableName& name);

// For ALTER MODEL.
void SetOptions(MlModel& model, const std::vector<sql::ast::Option>& options,
                const sql::Environment& environment);

// These lock its name. The first stores the model, with its times, in place of any that has the name.
MlModel PutModel(Operation& operation, MlModel model);
void DeleteModel(Operation& operation, const TableName& name);

}  // namespace nq::warehouse
