#pragma once

#include <chrono>
#include <cstdint>

namespace nq {

// Microseconds since the Unix epoch.
inline int64_t NowMicros() {
  const auto elapsed = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(elapsed).count();
}

inline int64_t NowMillis() { return NowMicros() / 1000; }

}  // namespace nq
