#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/registered.h"
#include "engine/batch.h"
#include "formats/options/file_options.h"

// In every format a file is a header, any number of blocks and a footer, and a block does not depend on its
// neighbours. So blocks are made on all cores, and a file can end after any row.
namespace nq::formats {

struct FileBlock {
  // At most this much is added to a file.
  int64_t cost() const { return static_cast<int64_t>(bytes.size() + footer_bytes); }

  std::string_view bytes;
  std::shared_ptr<const void> owner;  // of `bytes`, unless the EncodedRows are
  size_t footer_bytes = 0;
  std::any summary;  // what the footer must know of it
};

// A run of rows, from which blocks are cut.
class EncodedRows {
 public:
  virtual ~EncodedRows() = default;
  virtual size_t count() const = 0;
  virtual FileBlock Cut(size_t begin, size_t end) const = 0;
};

// One format with its options, for one schema. Thread-safe, and outlives the rows that it encodes.
class FileWriter {
 public:
  virtual ~FileWriter() = default;
  // About how many bytes of batches make a good block.
  virtual size_t run_bytes() const { return size_t{1} << 20; }
  // Whether Cut() is free.
  virtual bool cuts_cheaply() const { return false; }

  virtual std::string Header() const = 0;
  virtual std::unique_ptr<EncodedRows> Encode(std::span<const engine::Batch> batches) const = 0;
  // Takes the summaries of the file's blocks, in order.
  virtual std::string Footer(std::span<const std::any> summaries) const = 0;
};

// Throws as CheckExportable does. The schema must outlive the writer.
std::unique_ptr<FileWriter> NewFileWriter(const Schema& schema, const FileOptions& options);

// A format's writer declares one of these, as a Registered<WritableFormat>.
struct WritableFormat {
  ExportFormat format;
  std::unique_ptr<FileWriter> (*open)(const Schema& schema, const FileOptions& options);
};

// A block that owns its bytes.
FileBlock BlockOf(std::string bytes);

}  // namespace nq::formats
