#pragma once

#include "engine/batch.h"
#include "formats/bytes/row_buffer.h"

namespace nq::formats {

// Appends the rows as the lines of an exported JSON file. Throws if an array holds NULL.
void EncodeJsonLines(const engine::Batch& batch, const Schema& schema, RowBuffer& out);

}  // namespace nq::formats
