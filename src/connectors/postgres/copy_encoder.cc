#include "connectors/postgres/copy_encoder.h"

#include <algorithm>
#include <bit>

#include "formats/cells/column_view.h"

namespace nq::connectors {
namespace {

// PostgreSQL counts from 2000-01-01.
constexpr int32_t kEpochDays = 10'957;

void AppendEscaped(std::string_view text, formats::RowBuffer& out) {
  char* next = out.Reserve(2 * text.size());
  for (const char byte : text) {
    const char letter = byte == '\n' ? 'n' : byte == '\r' ? 'r' : byte == '\t' ? 't' : byte;
    if (letter != byte || byte == '\\') *next++ = '\\';
    *next++ = letter;
  }
  out.Advance(next);
}

// "[2024-01-01,)": an unbounded end is left out.
void AppendRange(const formats::ColumnView& column, size_t row, formats::RowBuffer& out) {
  for (size_t end = 0; end < 2; ++end) {
    out.Append(end == 0 ? '[' : ',');
    const engine::VectorReader values = column.values.field(end);
    if (values.IsNull(row)) continue;
    out.Advance(
        formats::WriteShortText(column.field->range_element, values, row, out.Reserve(kMaxScalarText)));
  }
  out.Append(')');
}

template <typename Integer>
char* WriteBigEndian(Integer value, char* out) {
  static_assert(std::endian::native == std::endian::little);
  const uint64_t swapped = __builtin_bswap64(static_cast<uint64_t>(value) << (64 - 8 * sizeof value));
  std::memcpy(out, &swapped, sizeof value);
  return out + sizeof value;
}

// NUMERIC is sent in base 10,000. Working from the text keeps its number of decimals, as text input does.
char* WriteDecimal(std::string_view text, char* out) {
  constexpr int16_t kNegative = 0x4000;
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const size_t whole_digits = std::min(text.find('.'), text.size());
  const size_t decimals = text.size() - std::min(whole_digits + 1, text.size());
  const size_t whole_groups = (whole_digits + 3) / 4;
  out = WriteBigEndian<int16_t>(whole_groups + (decimals + 3) / 4, out);
  out = WriteBigEndian<int16_t>(whole_groups - 1, out);
  out = WriteBigEndian<int16_t>(negative ? kNegative : 0, out);
  out = WriteBigEndian<int16_t>(decimals, out);
  int group = 0;
  size_t digits = 4 * whole_groups - whole_digits;
  for (const char c : text) {
    if (c == '.') continue;
    group = 10 * group + (c - '0');
    if (++digits % 4 == 0) out = WriteBigEndian<int16_t>(std::exchange(group, 0), out);
  }
  if (digits % 4 == 0) return out;
  for (; digits % 4 != 0; ++digits) group *= 10;
  return WriteBigEndian<int16_t>(group, out);
}

char* WriteBinary(const formats::ColumnView& column, size_t row, char* out) {
  const engine::VectorReader& values = column.values;
  switch (column.kind) {
    case TypeKind::kBool:
      return WriteBigEndian<int8_t>(values.Get<bool>(row) ? 1 : 0, out);
    case TypeKind::kFloat64:
      return WriteBigEndian(std::bit_cast<int64_t>(values.Get<double>(row)), out);
    case TypeKind::kDate:
      return WriteBigEndian<int32_t>(values.Get<int32_t>(row) - kEpochDays, out);
    case TypeKind::kDatetime:
    case TypeKind::kTimestamp:
      return WriteBigEndian(values.Get<int64_t>(row) - kEpochDays * kMicrosPerDay, out);
    case TypeKind::kNumeric:
    case TypeKind::kBigNumeric: {
      char text[kMaxScalarText];
      return WriteDecimal({text, formats::WriteShortText(column.kind, values, row, text)}, out);
    }
    default:
      return WriteBigEndian(values.Get<int64_t>(row), out);
  }
}

void AppendLength(int32_t length, formats::RowBuffer& out) {
  out.Advance(WriteBigEndian(length, out.Reserve(4)));
}

}  // namespace

void EncodeCopyText(const engine::Batch& batch, const Schema& schema, formats::RowBuffer& out) {
  const std::vector<formats::ColumnView> columns = formats::ViewColumns(batch, schema);
  const size_t rows = batch.rows();
  for (size_t row = 0; row < rows; ++row) {
    for (const formats::ColumnView& column : columns) {
      if (column.values.IsNull(row)) {
        out.Append("\\N");
      } else if (formats::HasShortText(column.kind)) {
        out.Advance(formats::WriteShortText(column.kind, column.values, row, out.Reserve(kMaxScalarText)));
      } else if (column.kind == TypeKind::kRange) {
        AppendRange(column, row, out);
      } else {
        AppendEscaped(column.values.Get<std::string_view>(row), out);
      }
      out.Append(&column == &columns.back() ? '\n' : '\t');
    }
  }
}

bool HasBinaryForm(TypeKind kind, PostgresType column) {
  using enum PostgresType;
  switch (kind) {
    case TypeKind::kInt64:
      return column == kInt8;
    case TypeKind::kFloat64:
      return column == kFloat8;
    case TypeKind::kNumeric:
    case TypeKind::kBigNumeric:
      return column == kNumeric;
    case TypeKind::kBool:
      return column == kBool;
    case TypeKind::kString:
    case TypeKind::kJson:
      return column == kText || column == kVarchar || column == kBpchar || column == kJson;
    case TypeKind::kDate:
      return column == kDate;
    case TypeKind::kTime:
      return column == kTime;
    case TypeKind::kDatetime:
      return column == kTimestamp;
    case TypeKind::kTimestamp:
      return column == kTimestamp || column == kTimestampTz;
    default:
      return false;
  }
}

void EncodeCopyBinary(const engine::Batch& batch, const Schema& schema, formats::RowBuffer& out) {
  const std::vector<formats::ColumnView> columns = formats::ViewColumns(batch, schema);
  const size_t rows = batch.rows();
  for (size_t row = 0; row < rows; ++row) {
    out.Advance(WriteBigEndian<int16_t>(columns.size(), out.Reserve(2)));
    for (const formats::ColumnView& column : columns) {
      if (column.values.IsNull(row)) {
        AppendLength(-1, out);
      } else if (formats::HasShortText(column.kind)) {
        char* length = out.Reserve(4 + kMaxScalarText);
        char* end = WriteBinary(column, row, length + 4);
        WriteBigEndian<int32_t>(end - length - 4, length);
        out.Advance(end);
      } else {
        const auto text = column.values.Get<std::string_view>(row);
        AppendLength(static_cast<int32_t>(text.size()), out);
        out.Append(text);
      }
    }
  }
}

}  // namespace nq::connectors
