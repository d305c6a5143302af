#pragma once

#include <optional>
#include <string_view>

#include "types/value.h"
#include "warehouse/paths.h"

namespace nq::warehouse {

// The value of @@name where nothing has set it. Nothing if there is no such variable.
std::optional<Value> DefaultSystemVariable(const Paths& paths, std::string_view name);

}  // namespace nq::warehouse
