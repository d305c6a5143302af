#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/result.h>
#include <arrow/type.h>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "engine/batch.h"
#include "formats/cells/typed_values.h"
#include "formats/options/read_options.h"
#include "stores/object.h"

// What the Parquet and ORC readers share. For source files only.
namespace nq::formats {

// A field's metadata may name a type that Arrow's own do not tell apart: JSON, GEOGRAPHY (as WKB) or STRING.
inline constexpr char kKindMetadata[] = "nearquery.kind";

// Of a field that is not nested. Throws Invalid for a type that BigQuery does not read.
FileType FileTypeOf(const arrow::Field& field);

// The columns that BigQuery makes of a file with this schema. Throws Invalid.
Schema SchemaFromArrow(const arrow::FieldVector& fields, const ReadOptions& options);

// Copies record batches of one schema into batches. Thread-safe.
class ArrowConverter {
 public:
  // Matches the columns by name, and throws Invalid if a type does not fit. They must outlive the converter.
  ArrowConverter(const arrow::FieldVector& fields, const Schema& columns, const ReadOptions& options);

  // Appends batches of `types`, which start with the columns'.
  void Convert(const std::shared_ptr<arrow::RecordBatch>& rows, const std::vector<Type>& types,
               std::vector<engine::Batch>& batches) const;

 private:
  std::vector<std::function<void(const arrow::ArrayVector&, int64_t, size_t, engine::VectorWriter&)>>
      columns_;
};

// A file does not say how large its rows are once decoded, so readers take a few and then as many as
// RowsToRead finds fit in a record batch.
inline constexpr int64_t kSampledRows = 32;
int64_t RowsToRead(const arrow::RecordBatch& sample);

// Refuses to hold more than a limit, for all the files that are being read.
arrow::MemoryPool* ReadingPool();

std::shared_ptr<arrow::io::RandomAccessFile> ArrowFile(std::shared_ptr<stores::ObjectReader> file);

// Whatever Arrow fails at while it reads is the file's fault, so these throw Invalid.
void CheckRead(std::string_view format, const arrow::Status& status);

template <typename T>
T CheckRead(std::string_view format, arrow::Result<T> result) {
  CheckRead(format, result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace nq::formats
