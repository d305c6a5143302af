#pragma once

#include <string>
#include <utility>

#include "base/error.h"

namespace nq::warehouse {

// A fault that the Storage API's clients tell by its code.
struct StorageError : Error {
  enum class Kind {
    kSessionExpired,
    kInvalidName,
    kTableNotFound,
    kStreamNotFound,
    kAlreadyCommitted,
    kInvalidStreamType,
    kInvalidStreamState,
    kStreamFinalized,
    kExtraFields,
    kOffsetExists,
    kOffsetOutOfRange,
  };

  StorageError(Kind kind, std::string message, std::string entity = {})
      : Error(Reason::kInvalid, std::move(message)), kind(kind), entity(std::move(entity)) {}

  Kind kind;
  std::string entity;
};

}  // namespace nq::warehouse
