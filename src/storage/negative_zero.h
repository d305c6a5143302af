#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/context.h"
#include "engine/kernel.h"
#include "types/type.h"

// The engine's compression takes -0.0 for 0.0, and gives a run of zeros the sign of its first. So in a data
// folder -0.0 is stored as one particular subnormal number, and a table that holds any turns it back as it is
// read.
namespace nq::storage {

// Each gives SQL for a value of the type, with the floats at every depth changed; `value` itself if there are
// none.
std::string MaskZeros(const std::string& value, const Type& type);
std::string UnmaskZeros(const std::string& value, const Type& type);

// How many values the request's statements have masked so far.
int64_t ZerosMasked(const Context& context);

// What the engine must know for these to work.
std::vector<engine::ScalarKernel> NegativeZeroKernels();

}  // namespace nq::storage
