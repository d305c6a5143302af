#pragma once

#include "base/json.h"
#include "types/value.h"

namespace nq::sql::json {

// The inverse of ToJsonText. A field that is missing is NULL. Throws QueryError for JSON that no value of the
// type has.
Value FromJson(const Json& json, const Type& type);

}  // namespace nq::sql::json
