#pragma once

#include <optional>
#include <string>
#include <string_view>

// Compression of whole blocks. Thread-safe.
namespace nq::formats {

enum class Compression { kNone, kGzip, kDeflate, kSnappy, kZstd };

// As options spell it: "GZIP".
std::string_view CompressionName(Compression compression);

// A container's `avro.codec`, and back. Nothing for a codec that BigQuery does not read.
std::string_view AvroCodecName(Compression compression);
std::optional<Compression> AvroCodecNamed(std::string_view name);

// A raw deflate stream.
std::string Deflate(std::string_view bytes);

// The data of one Avro block; Snappy's carries a checksum.
std::string CompressAvroBlock(Compression compression, std::string_view bytes);
// Nothing if the block is corrupt or holds more than `max_bytes`.
std::optional<std::string> DecompressAvroBlock(Compression compression, std::string_view block,
                                               size_t max_bytes);

}  // namespace nq::formats
