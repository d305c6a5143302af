#pragma once

#include "model/routine.h"
#include "warehouse/compiler/compiler.h"

namespace nq::statements {

// The option strict_mode: throws if the body cannot run against the catalog as it is. Runs nothing, and so
// looks no further than the first statement that chooses, repeats, calls or changes the catalog.
void ValidateProcedure(warehouse::Compiler& compiler, const Routine& procedure);

}  // namespace nq::statements
