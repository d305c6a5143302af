#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace nq {

// A process keeps the files and folders that it works in locked with flock, so one that nobody has locked was
// left by a process that died. Calls `visit`, holding the lock, for each such entry of the folder that is
// this user's and whose name is the prefix and a suffix with no dot.
void ForEachAbandoned(const std::filesystem::path& folder, std::string_view prefix,
                      const std::function<void(const std::filesystem::path&)>& visit);

}  // namespace nq
