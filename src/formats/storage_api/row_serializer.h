#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/batch.h"

namespace nq::formats {

// How a read session's rows travel.
struct WireFormat {
  enum class Codec { kNone, kLz4Frame, kZstd };

  bool avro = false;  // or else Arrow
  Codec arrow_buffers = Codec::kNone;
  bool lz4_responses = false;
  bool avro_display_names = false;
};

// The rows of one response.
struct SerializedRows {
  std::string bytes;
  int64_t rows = 0;
  int64_t uncompressed_bytes = 0;  // with lz4_responses; -1 if compressing gained nothing
};

// Writes rows as the Storage Read API sends them. Thread-safe.
class RowSerializer {
 public:
  // Throws Invalid if the format cannot hold the schema.
  RowSerializer(Schema schema, const WireFormat& format);
  ~RowSerializer();

  const WireFormat& format() const { return format_; }
  // Avro's JSON, or an Arrow IPC message.
  const std::string& schema_text() const { return schema_text_; }
  // Serializes on all cores, and reads no further ahead of `send` than a few responses.
  void Send(engine::BatchSource& source, const std::function<void(SerializedRows rows)>& send) const;
  // The source's first rows, about `max_bytes` of them at most, as one batch. The format must be Arrow.
  SerializedRows FirstArrowBatch(engine::BatchSource& source, size_t max_bytes) const;

 private:
  std::vector<SerializedRows> ToArrow(std::span<const engine::Batch> batches, size_t pieces) const;
  std::vector<SerializedRows> ToAvro(std::span<const engine::Batch> batches, size_t pieces) const;

  struct Arrow;
  Schema schema_;
  WireFormat format_;
  std::string schema_text_;
  std::unique_ptr<const Arrow> arrow_;
};

}  // namespace nq::formats
