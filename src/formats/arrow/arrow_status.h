#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <utility>

#include "base/error.h"

// For Arrow calls that only a fault of ours can fail. For source files only.
namespace nq::formats {

inline void CheckArrow(const arrow::Status& status) {
  if (!status.ok()) throw Internal(status.ToString());
}

template <typename T>
T CheckArrow(arrow::Result<T> result) {
  CheckArrow(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace nq::formats
