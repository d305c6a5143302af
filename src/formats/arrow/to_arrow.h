#pragma once

#include <memory>
#include <span>

#include "engine/batch.h"

namespace arrow {
class RecordBatch;
class Schema;
class Table;
}  // namespace arrow

// BigQuery's rows as Arrow's.
namespace nq::formats {

// Typed as in exported Parquet files. The schema has passed CheckExportable.
std::shared_ptr<arrow::Schema> ToArrowSchema(const Schema& schema);

// Copies the batches. `arrow_schema` is ToArrowSchema(schema). A NULL array comes out empty; one that holds
// NULL throws.
std::shared_ptr<arrow::Table> ToArrowTable(std::span<const engine::Batch> batches, const Schema& schema,
                                           const std::shared_ptr<arrow::Schema>& arrow_schema);

// The same two, typed as the Storage API sends them.
std::shared_ptr<arrow::Schema> ToStorageSchema(const Schema& schema);
std::shared_ptr<arrow::RecordBatch> ToStorageBatch(std::span<const engine::Batch> batches,
                                                   const Schema& schema,
                                                   const std::shared_ptr<arrow::Schema>& arrow_schema);

// A RANGE as the STRUCT of its start and end, which the engine holds alike. At every depth.
Schema WithRangesAsStructs(Schema schema);

}  // namespace nq::formats
