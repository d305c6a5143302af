#pragma once

#include <functional>
#include "formats/bytes/row_buffer.h"
#include "formats/file_writer.h"

namespace nq::formats {

// Appends a line for each row of the batch. It is called on several threads at once.
using LineEncoder = std::function<void(const engine::Batch& batch, RowBuffer& out)>;

// The writer of a format that has a line for each row, plain or gzip. Every file starts with `header`.
std::unique_ptr<FileWriter> NewTextWriter(std::string header, LineEncoder encode, Compression compression);

}  // namespace nq::formats
