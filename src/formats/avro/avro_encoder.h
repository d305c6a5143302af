#pragma once

#include <string>
#include <string_view>

#include "engine/batch.h"
#include "formats/bytes/row_buffer.h"
#include "formats/options/file_options.h"

// Rows in Avro's binary encoding, with no container. The schema has passed CheckExportable.
namespace nq::formats {

std::string AvroSchemaText(const Schema& schema, AvroTimes times);
// Throws if an array holds NULL.
void EncodeAvroRows(const engine::Batch& batch, const Schema& schema, AvroTimes times, RowBuffer& out);

void AppendAvroLong(int64_t value, RowBuffer& out);
void AppendAvroBytes(std::string_view bytes, RowBuffer& out);

}  // namespace nq::formats
