#include "base/scratch_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>
#include <system_error>

#include "base/abandoned.h"
#include "base/text.h"
#include "platform/chance.h"
#include "platform/system.h"

namespace nq {
namespace {

constexpr std::string_view kScratchPrefix = "nearquery-scratch-";

void RemoveQuietly(const std::filesystem::path& folder) {
  std::error_code left_for_the_next_start;
  std::filesystem::remove_all(folder, left_for_the_next_start);
}

}  // namespace

ScratchFolder::ScratchFolder(const std::filesystem::path& parent)
    : path_(parent / (std::string(kScratchPrefix) + RandomHex(16))) {
  ForEachAbandoned(parent, kScratchPrefix, RemoveQuietly);
  // It gets its name once it is locked, or another process could take it for abandoned.
  std::string draft = parent / "nearquery-XXXXXX";
  if (mkdtemp(draft.data()) != nullptr) lock_ = open(draft.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0)
    throw std::system_error(errno, std::generic_category(), "Cannot make a folder in " + parent.string());
  flock(lock_, LOCK_EX);
  std::filesystem::rename(draft, path_);
  StartSweeper();
}

ScratchFolder::~ScratchFolder() {
  RemoveQuietly(path_);
  close(lock_);
  if (lifeline_ >= 0) close(lifeline_);
}

void ScratchFolder::StartSweeper() {
  const auto opened = OpenPipe();
  if (!opened) return;
  const std::array<int, 2>& ends = *opened;
  lifeline_ = ends[1];
  if (const pid_t child = fork(); child != 0) {
    close(ends[0]);
    if (child > 0) waitpid(child, nullptr, 0);
    return;
  }
  // It is a grandchild, so that nobody who ends this process's children has to wait for it.
  if (fork() != 0) _exit(0);
  // The sweeper holds none of its parent's files or locks, and signals to its parent's group pass it by.
  constexpr int kUsualDescriptors = 1024;
  setsid();
  NameProcess("nq-sweeper");
  close(lifeline_);
  for (int descriptor = 0; descriptor < kUsualDescriptors; ++descriptor) {
    if (descriptor != ends[0]) close(descriptor);
  }
  for (char nothing = 0; read(ends[0], &nothing, 1) < 0 && errno == EINTR;) {
  }
  RemoveQuietly(path_);
  _exit(0);
}

}  // namespace nq
