#include "formats/csv/csv_encoder.h"
#include "formats/text_writer.h"

namespace nq::formats {
namespace {

std::unique_ptr<FileWriter> NewCsvWriter(const Schema& schema, const FileOptions& options) {
  const CsvEncoder encoder(schema, options.delimiter);
  return NewTextWriter(
      options.header ? encoder.Header() : "",
      [encoder](const engine::Batch& batch, RowBuffer& out) { encoder.Encode(batch, out); },
      options.compression);
}

const Registered<WritableFormat> kCsvWriting({ExportFormat::kCsv, NewCsvWriter});

}  // namespace
}  // namespace nq::formats
