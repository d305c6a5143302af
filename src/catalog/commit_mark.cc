#include "catalog/commit_mark.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/log.h"

namespace nq::catalog {

CommitMark::CommitMark(const std::filesystem::path& folder) : path_(folder / "COMMITTED") {
  if (!std::filesystem::exists(path_)) std::ofstream(path_) << "0\n";
  file_.open(path_);
  // A power cut can do this, so it does not stop the start.
  if (!(file_ >> serial_))
    log::Warning(fmt::format("{} is damaged, so whether the data folder has lost changes is not checked.",
                             path_.string()));
}

void CommitMark::Check(int64_t stored_serial) const {
  if (stored_serial >= serial_) return;
  throw Invalid(fmt::format(
      "The data folder {} has lost changes: its log, tables.duckdb.wal, is cut short or missing, or its "
      "tables.duckdb is an older one. Restore the folder from a backup or, to go on with what is left, "
      "delete {}.",
      path_.parent_path().string(), path_.string()));
}

void CommitMark::Advance(int64_t serial) {
  const std::lock_guard lock(mutex_);
  if (serial <= serial_) return;
  serial_ = serial;
  file_.clear();  // a mark that a full disk refuses only lags
  file_.seekp(0) << serial << '\n' << std::flush;
}

}  // namespace nq::catalog
