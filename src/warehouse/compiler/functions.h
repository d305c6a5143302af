#pragma once

#include <memory>

#include "model/routine.h"
#include "sql/analyzer/names.h"
#include "warehouse/compiler/compiler.h"

namespace nq::warehouse {

// The routine as the analyzer calls it; null for a procedure. Throws if a body in JavaScript does not
// compile, or the routine has a form that JavaScript cannot have.
std::shared_ptr<sql::Routine> FunctionOf(Compiler& compiler, const Routine& routine);

}  // namespace nq::warehouse
