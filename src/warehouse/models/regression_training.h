#pragma once

#include "base/json.h"
#include "warehouse/models/training.h"
#include "warehouse/options/option_schema.h"

// How LINEAR_REG and LOGISTIC_REG are trained.
namespace nq::warehouse {

OptionSchema RegressionOptions();
// Throws for options that do not go together.
Recipe RegressionRecipe(const Json& given, bool classifies);

}  // namespace nq::warehouse
