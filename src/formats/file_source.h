#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/cancel.h"
#include "base/error.h"
#include "engine/batch.h"
#include "formats/format.h"
#include "formats/input_files.h"
#include "formats/options/read_options.h"

namespace nq::formats {

struct ReadStatistics {
  int64_t files = 0;
  int64_t file_bytes = 0;
  int64_t rows = 0;
  int64_t bad_rows = 0;
  std::vector<Error> skipped;  // the first of the bad rows
};

// What a query leaves of a FileSource.
struct FileChoice {
  std::vector<bool> skipped;  // for each file; empty if none is
  bool wants_file_name = true;
};

// The rows of files in any format, in order, decoded on all cores in bounded memory. Hive partition keys
// follow the files' own columns. Next() throws once there are more bad rows than the options allow.
class FileSource final : public engine::BatchSource {
 public:
  // Reads as much as it takes to know the schema. `defaults` fills the columns that a JSON row leaves out
  // and that have a default expression; without it they are NULL.
  FileSource(InputFiles input, ReadOptions options, std::shared_ptr<CancelToken> cancel,
             DefaultValues defaults = {});
  ~FileSource() override;

  const Schema& schema() const override;
  std::optional<engine::Batch> Next() override;
  // In place of Next(): the same rows in one or more consecutive parts, to be read on a thread each. They
  // belong to this object.
  std::vector<engine::BatchSource*> Split();
  size_t file_count() const;
  size_t key_count() const;
  // What all rows of a file have for a hive partition key or, after those, for _FILE_NAME.
  Value PathValue(size_t file, size_t index) const;
  // Before the first row is read.
  void Choose(FileChoice choice);

  ReadStatistics statistics() const;

 private:
  struct State;
  class Part;
  std::unique_ptr<State> state_;
  std::vector<std::unique_ptr<Part>> parts_;
};

}  // namespace nq::formats
