#pragma once

#include <cstdint>
#include <memory>

#include "base/context.h"

// Objects that generated SQL refers to by number, for its kernels to find.
namespace nq::sql {

// The caller keeps the object alive for as long as the SQL may run.
int64_t NumberFor(const Context& context, const std::shared_ptr<void>& object);

// For a kernel that runs under the same context.
std::shared_ptr<void> FindNumbered(int64_t number);
template <typename T>
std::shared_ptr<T> Numbered(int64_t number) {
  return std::static_pointer_cast<T>(FindNumbered(number));
}

}  // namespace nq::sql
