#pragma once

#include <string_view>

#include "connectors/postgres/session.h"
#include "engine/batch.h"
#include "formats/bytes/row_buffer.h"

// Rows as COPY reads them. The schema has passed CheckAlloyDbTypes.
namespace nq::connectors {

// Text goes through PostgreSQL's input function for the column, whatever its type.
void EncodeCopyText(const engine::Batch& batch, const Schema& schema, formats::RowBuffer& out);

// Whether the binary form gives what the text would. It spares the server much of its work.
bool HasBinaryForm(TypeKind kind, PostgresType column);
inline constexpr std::string_view kBinaryCopyHeader{"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
inline constexpr std::string_view kBinaryCopyTrailer = "\377\377";
void EncodeCopyBinary(const engine::Batch& batch, const Schema& schema, formats::RowBuffer& out);

}  // namespace nq::connectors
