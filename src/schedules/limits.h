#pragma once

#include <cstddef>
#include <cstdint>

namespace nq::schedules {

inline constexpr int64_t kShortestIntervalMinutes = 5;
// Limit: a schedule, a name, or any parameter but the query
inline constexpr size_t kTextBytes = 1'024;
// Limit: configurations
inline constexpr size_t kConfigs = 1'000;
// Limit: runs in one move of the clock; a longer move is refused before anything runs
inline constexpr size_t kRunsPerMove = 10'000;
// Limit: manual runs that wait
inline constexpr size_t kWaitingRuns = 1'000;
// Kept: ended runs of a configuration
inline constexpr size_t kKeptRuns = 1'000;
// Kept: the text of their queries
inline constexpr size_t kKeptQueryBytes = size_t{16} << 20;
// Kept: notices in a run's log
inline constexpr size_t kLoggedNotices = 20;
// Kept: one message of that log
inline constexpr size_t kMessageBytes = 4'096;

}  // namespace nq::schedules
