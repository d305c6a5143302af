#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/batch.h"
#include "types/text_form.h"

// What the encoders share.
namespace nq::formats {

// A column of a batch with everything looked up that a loop over its rows needs.
struct ColumnView {
  ColumnView(const Field& field, const engine::VectorReader& reader);

  // The items of a repeated field, as positions in `values`; none if it is NULL. Throws if an item is NULL.
  engine::ListEntry Items(size_t row) const;

  const Field* field;
  TypeKind kind;
  std::optional<engine::VectorReader> lists;  // of a repeated field
  engine::VectorReader values;
  std::vector<ColumnView> fields;  // of a STRUCT
  std::string label;               // for an encoder's own use
};

// Valid while both arguments live.
std::vector<ColumnView> ViewColumns(const engine::Batch& batch, const Schema& schema);

// About how much memory the batch's values take.
size_t PayloadBytes(const engine::Batch& batch, const Schema& schema);

// Whether WriteShortText spells the kind.
constexpr bool HasShortText(TypeKind kind) {
  return kind <= TypeKind::kInterval && kind != TypeKind::kString && kind != TypeKind::kBytes;
}

// Writes a value that is not NULL as CSV files spell it, in at most kMaxScalarText bytes. Returns the end.
[[gnu::always_inline]] inline char* WriteShortText(TypeKind kind, const engine::VectorReader& values,
                                                   size_t row, char* out) {
  switch (kind) {
    case TypeKind::kInt64:
      return WriteInt64(values.Get<int64_t>(row), out);
    case TypeKind::kFloat64:
      return WriteFloat64(values.Get<double>(row), out);
    case TypeKind::kNumeric:
      return WriteNumeric(values.Get<Numeric>(row), out);
    case TypeKind::kBigNumeric:
      return WriteBigNumeric(values.Get<BigNumeric>(row), out);
    case TypeKind::kBool: {
      const bool value = values.Get<bool>(row);
      std::memcpy(out, value ? "true" : "false", 5);
      return out + (value ? 4 : 5);
    }
    case TypeKind::kDate:
      return WriteDate(values.Get<int32_t>(row), out);
    case TypeKind::kTime:
      return WriteTime(values.Get<int64_t>(row), out);
    case TypeKind::kDatetime:
      return WriteDatetime(values.Get<int64_t>(row), ' ', out);
    case TypeKind::kTimestamp:
      return WriteTimestampUtc(values.Get<int64_t>(row), out);
    default:
      return WriteInterval(values.Get<Interval>(row), out);
  }
}

// The text of any value that is not NULL or a STRUCT, as CSV files spell it.
std::string FileText(const ColumnView& column, size_t row);

// The digits that a NUMERIC or BIGNUMERIC field has in Avro and Parquet.
struct DecimalShape {
  explicit DecimalShape(const Field& field);
  // The value as an integer of this scale. A BIGNUMERIC comes as 32 bytes of big-endian two's complement.
  Int128 Unscaled(Numeric value) const { return dropped_digits == 0 ? value.scaled : Rescaled(value); }
  std::array<unsigned char, 32> Unscaled(const BigNumeric& value) const;

  int precision;
  int scale;
  int dropped_digits;  // how many fewer digits follow the point than in the unparameterised type

 private:
  Int128 Rescaled(Numeric value) const { return value.scaled / PowerOfTen(dropped_digits); }
};

}  // namespace nq::formats
