#include "stores/store_errors.h"

#include <fmt/format.h>

namespace nq::errors {

Error BadUri(std::string_view uri, std::string_view why) {
  return Invalid(fmt::format("Invalid uri '{}': {}.", uri, why));
}

Error UnknownUriScheme(std::string_view uri, bool strict) {
  return BadUri(uri, fmt::format("uri must start with a valid prefix: gs://{}",
                                 strict ? " (--strict refuses local paths)" : ", file:// or /"));
}

Error CloudStorageOff() {
  return Invalid(
      "Cannot resolve a gs:// uri: Cloud Storage is turned off. Set --gcs-root (or BQEMU_GCS_LOCAL_ROOT) to "
      "a folder.");
}

Error UriOutOfBounds(std::string_view uri) {
  return {
      Reason::kAccessDenied,
      fmt::format(
          "Access Denied: uri '{}' is outside the allowed folders. A gs:// uri stays in the GCS root, and a "
          "path in that or in a folder that the server has as --allow-path, but never among the data "
          "folder's own files.",
          uri)};
}

Error UriNotFound(std::string_view uri) { return {Reason::kNotFound, fmt::format("Not found: URI {}", uri)}; }

Error BucketNotFound(std::string_view uri) {
  return {Reason::kNotFound, fmt::format("Not found: Uris {}: the bucket does not exist.", uri)};
}

Error DestinationExists(std::string_view uri) {
  return Invalid(fmt::format(
      "overwrite option is not specified and destination is not empty: '{}' already exists.", uri));
}

Error StorageFailure(std::string_view action, std::string_view uri, std::string_view cause) {
  return Invalid(fmt::format("Cannot {} '{}': {}.", action, uri, cause));
}

}  // namespace nq::errors
