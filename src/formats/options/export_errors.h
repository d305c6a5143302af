#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "types/schema.h"

// Why rows cannot be written to files.
namespace nq::errors {

Error TooLargeForOneFile(std::string_view uri, int64_t max_bytes);
Error NestedColumnInCsv(const Field& field);
// `format` is spelled as in "for parquet exports".
Error TypeNotExportable(const Field& field, std::string_view format);
Error NotAnAvroName(const Field& field);
Error NullArrayElement(const Field& field);

}  // namespace nq::errors
