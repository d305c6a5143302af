#include "formats/cells/column_view.h"

#include "base/text.h"
#include "formats/options/export_errors.h"
#include "geo/shape.h"
#include "types/wide_int.h"

namespace nq::formats {
namespace {

// Of a value, without the characters of a string.
constexpr size_t kCellBytes = 10;

size_t PayloadBytes(const ColumnView& column, size_t rows) {
  const size_t count = column.lists ? column.lists->element_count() : rows;
  size_t bytes = count * kCellBytes;
  for (const ColumnView& field : column.fields) bytes += PayloadBytes(field, count);
  if (HasShortText(column.kind) || column.kind >= TypeKind::kRange) return bytes;
  const auto* cells = static_cast<const engine::internal::StringCell*>(column.values.data());
  for (size_t i = 0; i < count; ++i) bytes += column.values.IsNull(i) ? 0 : cells[i].length;
  return bytes;
}

std::string RangeEnd(const ColumnView& column, size_t index, size_t row) {
  const engine::VectorReader ends = column.values.field(index);
  return ends.IsNull(row) ? "UNBOUNDED" : Spell(WriteShortText, column.field->range_element, ends, row);
}

}  // namespace

ColumnView::ColumnView(const Field& field, const engine::VectorReader& reader)
    : field(&field), kind(field.kind), values(field.mode == Mode::kRepeated ? reader.elements() : reader) {
  if (field.mode == Mode::kRepeated) lists = reader;
  for (size_t i = 0; i < field.fields.size(); ++i) fields.emplace_back(field.fields[i], values.field(i));
}

engine::ListEntry ColumnView::Items(size_t row) const {
  if (lists->IsNull(row)) return {0, 0};
  const auto items = lists->Get<engine::ListEntry>(row);
  for (size_t i = 0; values.may_have_nulls() && i < items.length; ++i) {
    if (values.IsNull(items.offset + i)) throw errors::NullArrayElement(*field);
  }
  return items;
}

std::vector<ColumnView> ViewColumns(const engine::Batch& batch, const Schema& schema) {
  std::vector<ColumnView> columns;
  columns.reserve(schema.size());
  for (size_t i = 0; i < schema.size(); ++i) columns.emplace_back(schema[i], batch.reader(i));
  return columns;
}

size_t PayloadBytes(const engine::Batch& batch, const Schema& schema) {
  size_t bytes = 0;
  for (const ColumnView& column : ViewColumns(batch, schema)) bytes += PayloadBytes(column, batch.rows());
  return bytes;
}

std::string FileText(const ColumnView& column, size_t row) {
  if (HasShortText(column.kind)) return Spell(WriteShortText, column.kind, column.values, row);
  if (column.kind == TypeKind::kRange) {
    return '[' + RangeEnd(column, 0, row) + ", " + RangeEnd(column, 1, row) + ')';
  }
  const auto stored = column.values.Get<std::string_view>(row);
  if (column.kind == TypeKind::kBytes) return Base64Encode(stored);
  if (column.kind == TypeKind::kGeography) return geo::ToWkt(geo::FromWkb(stored));
  return std::string(stored);
}

DecimalShape::DecimalShape(const Field& field) {
  const int full_scale = field.kind == TypeKind::kNumeric ? Numeric::kScale : BigNumeric::kScale;
  precision = field.precision.value_or(field.kind == TypeKind::kNumeric ? 38 : 76);
  scale = field.precision ? field.scale.value_or(0) : full_scale;
  dropped_digits = full_scale - scale;
}

std::array<unsigned char, 32> DecimalShape::Unscaled(const BigNumeric& value) const {
  auto bytes = value.bytes;
  if (dropped_digits > 0) bytes = BigNumericFromScaled(Scaled(value) / WidePowerOfTen(dropped_digits))->bytes;
  bytes[0] ^= 0x80;
  return bytes;
}

}  // namespace nq::formats
