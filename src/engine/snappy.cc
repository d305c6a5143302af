// Replaces Snappy's decompressor for the whole process, Arrow too, with the copy of Snappy inside the engine.
// conda-forge's build calls its innermost helpers through the symbol table, and takes twice as long.
#include <cstddef>

namespace duckdb_snappy {
bool RawUncompress(const char* compressed, size_t compressed_length, char* uncompressed);
}

namespace snappy {

bool RawUncompress(const char* compressed, size_t compressed_length, char* uncompressed) {
  return duckdb_snappy::RawUncompress(compressed, compressed_length, uncompressed);
}

}  // namespace snappy
