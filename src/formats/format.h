#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/registered.h"
#include "engine/batch.h"
#include "formats/input_files.h"

// What each file format gives to FileSource, which runs it on all cores.
namespace nq::formats {

struct Block;
// Decodes one block, on any thread.
using BlockTask = std::function<Block()>;

// A task stops once it has decoded about this much, however well that was compressed.
inline constexpr size_t kTaskBytes = size_t{8} << 20;

// A stretch of a file, decoded.
struct Block {
  struct Cell {
    size_t row;
    size_t column;
  };

  std::vector<engine::Batch> batches;
  std::vector<std::string> bad_rows;  // why each was left out
  std::vector<Cell> omitted;          // cells of the first batch that take their column's default
  BlockTask rest;                     // goes on where a task stopped short
};

// Cuts one file into tasks, in order, and returns an empty one at the end.
using BlockCutter = std::function<BlockTask()>;

// The format and the options given to its factory must outlive its cutters and tasks.
class Format {
 public:
  virtual ~Format() = default;
  // The schema of the options, or else the one found in the files.
  virtual const Schema& columns() const = 0;
  // The batches have `types`, and the format fills their first columns. A fault that spoils the whole file
  // is thrown as Invalid, here or by the cutter or a task.
  virtual BlockCutter Open(const InputFile& file, const std::vector<Type>& types) = 0;
};

// A format whose files list their tasks, so that reading can start at any: its cutters cost next to nothing.
// It never leaves a row out, and several of its cutters may run at once.
class IndexedFormat : public Format {
 public:
  virtual std::vector<int64_t> RowsOfTasks(const InputFile& file) const = 0;
  // Makes tasks stop after each batch, which is then still in the processor's cache when it is stored.
  virtual void ShortenTasks() = 0;
};

// A format's reader declares one of these, as a Registered<ReadableFormat>.
struct ReadableFormat {
  static const ReadableFormat& Of(SourceFormat format);

  SourceFormat format;
  std::unique_ptr<Format> (*open)(const InputFiles& input, const ReadOptions& options);
  // For a format whose URIs name a description of its files, and not the files: returns their URIs.
  std::vector<std::string> (*list_files)(const stores::ObjectStore& store,
                                         const ReadOptions& options) = nullptr;
};

// `count` values of a column's default expression.
using DefaultValues = std::function<std::vector<Value>(const Field& column, size_t count)>;

void FillDefaults(const Schema& schema, const std::vector<Block::Cell>& cells, const DefaultValues& defaults,
                  engine::Batch& batch);

// "Error while reading data, error message: <message> File: <uri>".
Error DataError(std::string_view message, const std::string& uri);
// Such a message from its comma on, for a caller that leads with words of its own.
std::string_view AfterDataErrorLead(std::string_view message);

// Calls `read`, and turns what it throws as Invalid into a DataError about the file.
template <typename Read>
auto InFile(const InputFile& file, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.reason != Reason::kInvalid) throw;
    throw DataError(error.message, file.uri);
  }
}

}  // namespace nq::formats
