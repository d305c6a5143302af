#include "base/abandoned.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <string>

namespace nq {

void ForEachAbandoned(const std::filesystem::path& folder, std::string_view prefix,
                      const std::function<void(const std::filesystem::path&)>& visit) {
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry(folder, unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix) || name.find('.', prefix.size()) != std::string::npos) continue;
    const int descriptor = open(entry->path().c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) continue;
    const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor,
                                                                  [](const int* open) { close(*open); });
    struct stat status{};
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && fstat(descriptor, &status) == 0 && status.st_nlink > 0 &&
        status.st_uid == geteuid())
      visit(entry->path());
  }
}

}  // namespace nq
