#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "formats/avro/avro_defaults.h"
#include "formats/avro/avro_types.h"

namespace nq::formats {

// Reads Avro's binary encoding. Throws Invalid rather than pass the end.
class AvroCursor {
 public:
  explicit AvroCursor(std::string_view bytes) : rest_(bytes) {}

  size_t left() const { return rest_.size(); }

  int64_t Long() {
    uint64_t bits = 0;
    for (size_t i = 0; i < 10 && i < rest_.size(); ++i) {
      const auto byte = static_cast<unsigned char>(rest_[i]);
      bits |= static_cast<uint64_t>(byte & 0x7F) << (7 * i);
      if (byte >= 0x80) continue;
      rest_.remove_prefix(i + 1);
      return static_cast<int64_t>(bits >> 1) ^ -static_cast<int64_t>(bits & 1);
    }
    throw Corrupt();
  }

  std::string_view Take(size_t count) {
    if (count > rest_.size()) throw Corrupt();
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::string_view Bytes() { return Take(static_cast<size_t>(Long())); }

  // Of a union's branch or an enum's symbol.
  size_t Index(size_t count) {
    const auto index = static_cast<size_t>(Long());
    if (index >= count) throw Corrupt();
    return index;
  }

  // The number of items in the next block of an array or a map; 0 at its end.
  size_t BlockLength() {
    auto length = static_cast<size_t>(Long());
    if (static_cast<int64_t>(length) < 0) {
      length = -length;
      Long();  // the block's size in bytes
    }
    if (length > rest_.size()) throw Corrupt();
    return length;
  }

  static Error Corrupt();

 private:
  std::string_view rest_;
};

// Decodes records of one Avro schema into columns. Thread-safe.
class AvroRowDecoder {
 public:
  // Matches fields by name, and throws Invalid if a type does not fit. The arguments must outlive the
  // decoder.
  AvroRowDecoder(const AvroType& record, const Schema& columns, const AvroDefaults& defaults,
                 const ReadOptions& options);

  // Strings may point into the cursor's bytes or into the decoder, which the batch must keep.
  void Decode(AvroCursor& in, std::vector<engine::VectorWriter>& columns, size_t row) const;

  // Reads one value into one vector, or passes over it if it has no position.
  struct Step {
    std::optional<size_t> position;
    std::function<void(AvroCursor&, engine::VectorWriter&, size_t)> decode;
  };

 private:
  std::vector<Step> steps_;
};

}  // namespace nq::formats
