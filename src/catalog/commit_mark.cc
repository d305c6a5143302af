#include "catalog/commit_mark.h"

#include <fmt/format.h>

#include "base/error.h"

namespace nq::catalog {

CommitMark::CommitMark(const std::filesystem::path& folder) : path_(folder / "COMMITTED") {
  std::ofstream(path_, std::ios::app).close();
  file_.open(path_);
  file_ >> serial_;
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
