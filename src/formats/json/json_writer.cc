#include "formats/json/json_encoder.h"
#include "formats/text_writer.h"

namespace nq::formats {
namespace {

std::unique_ptr<FileWriter> NewJsonWriter(const Schema& schema, const FileOptions& options) {
  return NewTextWriter(
      "", [&schema](const engine::Batch& batch, RowBuffer& out) { EncodeJsonLines(batch, schema, out); },
      options.compression);
}

const Registered<WritableFormat> kJsonWriting({ExportFormat::kJson, NewJsonWriter});

}  // namespace
}  // namespace nq::formats
