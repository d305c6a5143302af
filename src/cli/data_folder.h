#pragma once

#include <optional>
#include <string>

#include "base/scratch_folder.h"
#include "engine/database.h"

namespace nq::cli {

// Where the engine keeps its files, for this process alone. docs/storage.md describes the folder.
class DataFolder {
 public:
  // Creates the folder if need be. With no path, nothing is kept. Throws Invalid if another process has the
  // folder, if its format is newer than this program's, or if its database is missing.
  explicit DataFolder(const std::string& path);
  ~DataFolder();
  DataFolder(const DataFolder&) = delete;
  DataFolder& operator=(const DataFolder&) = delete;

  // Marks a folder of an earlier format as this program's, before anything of the new format is written to
  // it.
  void Upgrade();

  const engine::DatabaseOptions& engine_options() const { return options_; }

 private:
  engine::DatabaseOptions options_;
  std::string outdated_;  // the folder, until it is upgraded
  int lock_ = -1;
  std::optional<ScratchFolder> spill_;
};

}  // namespace nq::cli
