#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/batch.h"
#include "formats/options/read_options.h"

namespace parquet {
class ColumnReader;
class RowGroupReader;
class SchemaDescriptor;
}  // namespace parquet

namespace nq::formats {

// Appends more of a row group's rows and returns about how many bytes they take, or 0 at its end.
using GroupDecoder = std::function<size_t(std::vector<engine::Batch>& batches)>;

// Decodes a Parquet file of plain scalars straight into batches. ArrowConverter reads any file to the same
// rows, by way of Arrow's arrays and so more slowly. Thread-safe.
class FlatColumns {
 public:
  // Null if a field is nested or of a rare type. Otherwise as ArrowConverter's constructor.
  static std::shared_ptr<const FlatColumns> Plan(const parquet::SchemaDescriptor& schema,
                                                 const arrow::FieldVector& fields, const Schema& columns,
                                                 const ReadOptions& options);

  // For batches of `types`, which start with the columns' and must outlive the decoder. This and the decoder
  // throw ParquetException for a corrupt file.
  GroupDecoder Open(parquet::RowGroupReader& group, const std::vector<Type>& types) const;

  // Fills the first rows of one of the batch's columns, and returns the bytes of the strings among them.
  using Decode = std::function<size_t(parquet::ColumnReader&, size_t rows, engine::Batch&, size_t column)>;

 private:
  struct Column {
    int leaf = -1;  // in the file, if it has the column
    Decode decode;
  };
  std::vector<Column> columns_;
};

}  // namespace nq::formats
