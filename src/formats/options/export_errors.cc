#include "formats/options/export_errors.h"

#include <fmt/format.h>

namespace nq::errors {

Error TooLargeForOneFile(std::string_view uri, int64_t max_bytes) {
  return Invalid(fmt::format(
      "The data is too large to be exported to a single file. Specify a uri including a * to shard "
      "export. uri '{}' would pass {} bytes.",
      uri, max_bytes));
}

Error NestedColumnInCsv(const Field& field) {
  return Invalid(fmt::format("Only simple types may be exported as CSV but {} has type {}", field.name,
                             field.type().ToString()));
}

Error TypeNotExportable(const Field& field, std::string_view format) {
  return Invalid(fmt::format("Type {} is not currently supported for {} exports. Field: {}",
                             field.element_type().ToString(), format, field.name));
}

Error NotAnAvroName(const Field& field) {
  return Invalid(fmt::format(
      "Field name '{}' cannot be exported to Avro, whose names hold only letters, digits and underscores and "
      "do not start with a digit.",
      field.name));
}

Error NullArrayElement(const Field& field) {
  return QueryError("Array cannot have a null element; error in writing field " + field.name);
}

}  // namespace nq::errors
