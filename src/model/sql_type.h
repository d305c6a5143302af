#pragma once

#include <vector>

#include "base/json.h"
#include "types/type.h"

// Types as the API has them for routines and models. Reading throws Invalid.
namespace nq {

// A StandardSqlDataType.
Json DataTypeJson(const Type& type);
Type DataTypeFrom(const Json& json);

// A list of StandardSqlField.
Json SqlFieldsJson(const std::vector<StructField>& fields);
std::vector<StructField> SqlFieldsFrom(const Json& list);

}  // namespace nq
