#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/temp_file.h"
#include "engine/batch.h"

namespace nq::engine {

// All the rows of a source, to be read again from any row: in memory if they are few, else in a temporary
// file. Thread-safe once it is filled. Held by shared_ptr.
class StoredRows : public std::enable_shared_from_this<StoredRows> {
 public:
  explicit StoredRows(BatchSource& source);
  // Empty, to be filled with blocks. Once they pass that many bytes, they are in a file.
  StoredRows(Schema schema, size_t bytes_in_memory);

  // Takes what PackBlock gave, and returns the block's number.
  int64_t AddBlock(std::string_view packed, size_t rows);
  // Puts the blocks in this order.
  void Reorder(const std::vector<int64_t>& order);

  const Schema& schema() const { return schema_; }
  int64_t rows() const { return rows_; }
  size_t memory_bytes() const { return memory_.size(); }
  bool on_disk() const { return file_ != nullptr; }

  // At most `count` rows, from row `first`.
  std::unique_ptr<BatchSource> Read(int64_t first = 0, int64_t count = INT64_MAX) const;

 private:
  class Reader;
  struct Block {
    int64_t first_row;
    int64_t rows;
    int64_t offset;
    size_t length;
  };

  Schema schema_;
  size_t bytes_in_memory_;
  int64_t rows_ = 0;
  std::vector<Block> blocks_;
  std::string memory_;
  std::unique_ptr<TempFile> file_;
};

std::string PackBlock(std::span<const VectorReader> columns, const std::vector<Type>& types, size_t rows);

}  // namespace nq::engine
