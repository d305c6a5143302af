#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <unordered_set>

namespace nq::jobs {

// The ids of jobs that have left the history, as fingerprints: at least the latest limits::kExpiredJobIds.
// With a folder they outlive the process. Not thread-safe.
class ExpiredIds {
 public:
  explicit ExpiredIds(const std::filesystem::path& folder);

  void Add(const std::string& project, const std::string& id);
  bool Has(const std::string& project, const std::string& id) const;
  void Clear();

 private:
  struct Generation {
    std::filesystem::path file;  // empty if there is no folder
    std::unordered_set<int64_t> fingerprints;
  };
  // Forgets the older generation.
  void Turn();

  Generation older_;
  Generation newer_;
  std::ofstream appended_;
};

}  // namespace nq::jobs
