#pragma once

#include <vector>

#include "engine/batch.h"
#include "formats/input_files.h"

namespace nq::formats {

// The columns that `key=value` folders in the files' paths stand for. None without hive options.
class HivePartitions {
 public:
  // A key that the options' schema names takes its type from there. Throws Invalid if the paths disagree.
  HivePartitions(const std::vector<InputFile>& files, const ReadOptions& options);

  const Schema& keys() const { return keys_; }
  // NULL for an empty file, which may lie outside the partitions.
  Value ValueOf(size_t file, size_t key) const {
    return values_[file].empty() ? Value::Null(keys_[key].type()) : values_[file][key];
  }
  // Sets the columns from `first_column` on to the keys' values for that file. Thread-safe.
  void Fill(size_t file, size_t first_column, engine::Batch& batch) const;

 private:
  Schema keys_;
  std::vector<std::vector<Value>> values_;  // by file, then by key
};

}  // namespace nq::formats
