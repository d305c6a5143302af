#pragma once

#include <filesystem>

namespace nq {

// A new folder that only this user can enter, for files that must have names. It goes with this object, and
// also if the process is killed: another process waits for that, and removes it. If both are killed, the next
// ScratchFolder in the same parent does. Make it before starting threads that take locks.
class ScratchFolder {
 public:
  // Throws std::system_error.
  explicit ScratchFolder(const std::filesystem::path& parent);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  void StartSweeper();

  std::filesystem::path path_;
  int lock_ = -1;
  int lifeline_ = -1;  // a pipe, whose closing wakes the sweeper
};

}  // namespace nq
