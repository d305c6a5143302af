#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <mutex>

namespace nq::catalog {

// The serial of the latest commit, in a file apart from the database. The engine takes a log that is cut
// short or missing for the remains of a crash, and says nothing; this is how we can tell. The mark is written
// after the commit and is not synced, so it may lag but is never ahead. Thread-safe.
class CommitMark {
 public:
  explicit CommitMark(const std::filesystem::path& folder);

  // Throws Invalid if the database, whose latest commit has this serial, has lost later ones.
  void Check(int64_t stored_serial) const;
  void Advance(int64_t serial);

 private:
  const std::filesystem::path path_;
  std::mutex mutex_;
  int64_t serial_ = 0;
  std::fstream file_;
};

}  // namespace nq::catalog
