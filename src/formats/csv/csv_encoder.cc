#include "formats/csv/csv_encoder.h"

#include <cctype>
#include <utility>

#include "formats/bytes/byte_scan.h"
#include "formats/cells/column_view.h"

namespace nq::formats {
namespace {

constexpr std::string_view kAlwaysQuoted = "\"\r\n";

}  // namespace

CsvEncoder::CsvEncoder(const Schema& schema, std::string delimiter)
    : schema_(schema),
      delimiter_(std::move(delimiter)),
      delimiter_in_numbers_(std::isalnum(static_cast<unsigned char>(delimiter_[0])) != 0 ||
                            delimiter_.find_first_of(" +-.:") != std::string::npos) {}

std::string CsvEncoder::Header() const {
  RowBuffer out;
  for (const Field& field : schema_) {
    if (&field != schema_.data()) out.Append(delimiter_);
    AppendText(field.name, out);
  }
  out.Append('\n');
  return std::string(out.view());
}

inline char* CsvEncoder::WriteText(std::string_view text, char* out) const {
  bool quoted =
      CopyAndFind(text, out, [separator = static_cast<unsigned char>(delimiter_[0])](ByteVector bytes) {
        return (bytes == separator) | (bytes == '"') | (bytes == '\r') | (bytes == '\n');
      });
  if (quoted && delimiter_.size() > 1) {
    quoted = text.find(delimiter_) != text.npos || text.find_first_of(kAlwaysQuoted) != text.npos;
  }
  // Quotes tell an empty string from NULL.
  if (!quoted && !text.empty()) return out + text.size();
  *out++ = '"';
  for (const char byte : text) {
    out[0] = out[1] = byte;
    out += byte == '"' ? 2 : 1;
  }
  *out++ = '"';
  return out;
}

void CsvEncoder::AppendText(std::string_view text, RowBuffer& out) const {
  out.Advance(WriteText(text, out.Reserve(2 * text.size() + 2)));
}

void CsvEncoder::Encode(const engine::Batch& batch, RowBuffer& out) const {
  const std::vector<ColumnView> columns = ViewColumns(batch, schema_);
  const size_t rows = batch.rows();
  // Every cell is followed by the delimiter, and the row's last gives way to the line break.
  std::array<char, 4> delimiter{};
  const size_t delimiter_bytes = delimiter_.copy(delimiter.data(), delimiter.size());
  for (size_t row = 0; row < rows; ++row) {
    char* next = nullptr;
    for (const ColumnView& column : columns) {
      if (column.values.IsNull(row)) {
        next = out.Reserve(delimiter.size());
      } else if (column.kind == TypeKind::kString || column.kind == TypeKind::kJson) {
        const auto text = column.values.Get<std::string_view>(row);
        next = WriteText(text, out.Reserve(2 * text.size() + 2 + delimiter.size()));
      } else if (HasShortText(column.kind) && !delimiter_in_numbers_) {
        next =
            WriteShortText(column.kind, column.values, row, out.Reserve(kMaxScalarText + delimiter.size()));
      } else {
        AppendText(FileText(column, row), out);
        next = out.Reserve(delimiter.size());
      }
      std::memcpy(next, delimiter.data(), delimiter.size());
      out.Advance(next + delimiter_bytes);
    }
    if (next != nullptr) out.Advance(next);
    out.Append('\n');
    out.EndRow();
  }
}

}  // namespace nq::formats
