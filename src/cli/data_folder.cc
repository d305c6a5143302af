#include "cli/data_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace nq::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kFormatVersion = 2;

// In one step, whenever the process is killed.
void WriteVersion(const fs::path& folder) {
  const fs::path draft = folder / "FORMAT.new";
  if (!(std::ofstream(draft) << kFormatVersion << '\n' << std::flush))
    throw Invalid("Cannot write to " + folder.string());
  fs::rename(draft, folder / "FORMAT");
}

int CheckedVersion(const fs::path& folder) {
  const fs::path file = folder / "FORMAT";
  if (!fs::exists(file)) WriteVersion(folder);
  int version = 0;
  std::ifstream(file) >> version;
  if (version < 1) throw Invalid(fmt::format("The data folder's file {} is damaged.", file.string()));
  if (version > kFormatVersion) {
    throw Invalid(
        fmt::format("The data folder {} has format version {}, and this Nearquery reads version {}. Use the "
                    "Nearquery that wrote it, or a newer one.",
                    folder.string(), version, kFormatVersion));
  }
  return version;
}

// The engine would start a new database in its place. These files are made only after it.
void CheckDatabaseIsThere(const fs::path& folder, const fs::path& database) {
  const bool was_used = fs::exists(folder / "COMMITTED") || fs::exists(folder / "jobs.jsonl") ||
                        fs::exists(folder / "tables.duckdb.wal");
  if (!was_used || fs::exists(database)) return;
  throw Invalid(
      fmt::format("The data folder's database, {}, is missing. Restore the folder from a backup, or start "
                  "with a new one.",
                  database.string()));
}

}  // namespace

DataFolder::DataFolder(const std::string& path) {
  // A limit on the size of files then fails a write, as a full disk does, and does not end the process.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  if (path.empty()) {
    try {
      options_.spill_folder = spill_.emplace(fs::temp_directory_path()).path();
    } catch (const std::system_error& error) {
      log::Warning(fmt::format("Work that outgrows memory will fail. {}", error.what()));
    }
    return;
  }
  const fs::path folder = fs::absolute(path);
  fs::create_directories(folder);
  lock_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0 || flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    throw Invalid(fmt::format(
        "The data folder {} is in use by another Nearquery. Stop that one, or reach it with --endpoint.",
        folder.string()));
  }
  if (CheckedVersion(folder) < kFormatVersion) outdated_ = folder;
  fs::permissions(folder, fs::perms::owner_all);  // it holds the passwords of connections
  options_.file = folder / "tables.duckdb";
  CheckDatabaseIsThere(folder, options_.file);
  fs::remove_all(folder / "spill.tmp");
  fs::create_directory(folder / "spill.tmp");
  options_.spill_folder = spill_.emplace(folder / "spill.tmp").path();
}

void DataFolder::Upgrade() {
  if (!outdated_.empty()) WriteVersion(std::exchange(outdated_, ""));
}

DataFolder::~DataFolder() {
  if (lock_ >= 0) close(lock_);
}

}  // namespace nq::cli
