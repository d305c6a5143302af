#pragma once

#include <string_view>

#include "base/error.h"

namespace nq::errors {

Error BadUri(std::string_view uri, std::string_view why);
Error UnknownUriScheme(std::string_view uri, bool strict);
Error CloudStorageOff();
Error UriOutOfBounds(std::string_view uri);
Error UriNotFound(std::string_view uri);
Error BucketNotFound(std::string_view uri);
Error DestinationExists(std::string_view uri);
// `action` is "read" or "write".
Error StorageFailure(std::string_view action, std::string_view uri, std::string_view cause);

}  // namespace nq::errors
