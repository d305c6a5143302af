#pragma once

#include <string_view>
#include "types/civil.h"

namespace nq::sql {

// Throws QueryError. Quick enough for every row.
TimeZone ZoneNamed(std::string_view name);

}  // namespace nq::sql
