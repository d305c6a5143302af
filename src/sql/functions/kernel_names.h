#pragma once

#include <string_view>

// How kernels' names begin, so that none is taken for a function of the engine's.
namespace nq::sql {

inline constexpr std::string_view kKernelPrefix = "nq_";

}  // namespace nq::sql
