#include "storage/logical_size.h"

#include <fmt/format.h>

#include <optional>
#include <span>
#include <string_view>

#include "base/json_fields.h"
#include "base/text.h"
#include "engine/sql_text.h"
#include "engine/stored_rows.h"
#include "geo/shape.h"

namespace nq::storage {
namespace {

constexpr std::string_view kKernelName = "nq_logical_bytes";
constexpr int64_t kLengthBytes = 2;  // what a STRING or BYTES costs beside its content

// Zero for a kind whose size varies.
int64_t FixedBytes(TypeKind kind) {
  switch (kind) {
    case TypeKind::kBool:
      return 1;
    case TypeKind::kInt64:
    case TypeKind::kFloat64:
    case TypeKind::kDate:
    case TypeKind::kTime:
    case TypeKind::kDatetime:
    case TypeKind::kTimestamp:
      return 8;
    case TypeKind::kNumeric:
    case TypeKind::kInterval:
    case TypeKind::kRange:
      return 16;
    case TypeKind::kBigNumeric:
      return 32;
    default:
      return 0;
  }
}

// Of a value that the engine holds as a string.
int64_t BytesOfText(std::string_view text, const Type& type) {
  if (type.is(TypeKind::kGeography))
    return 16 + 24 * static_cast<int64_t>(geo::CountVertices(geo::FromWkb(text)));
  return static_cast<int64_t>(text.size()) + (type.is(TypeKind::kJson) ? 0 : kLengthBytes);
}

int64_t BytesOfRows(const engine::VectorReader& vector, const Type& type, size_t begin, size_t end) {
  const int64_t fixed = FixedBytes(type.kind());
  if (fixed > 0 && !vector.may_have_nulls()) return fixed * static_cast<int64_t>(end - begin);
  int64_t bytes = 0;
  if (type.is(TypeKind::kStruct)) {
    for (size_t i = 0; i < type.fields().size(); ++i)
      bytes += BytesOfRows(vector.field(i), type.fields()[i].type, begin, end);
    return bytes;
  }
  for (size_t row = begin; row < end; ++row) {
    if (vector.IsNull(row)) continue;
    if (fixed > 0) {
      bytes += fixed;
    } else if (type.is(TypeKind::kArray)) {
      const auto list = vector.Get<engine::ListEntry>(row);
      bytes += BytesOfRows(vector.elements(), type.element(), list.offset, list.offset + list.length);
    } else {
      bytes += BytesOfText(vector.Get<std::string_view>(row), type);
    }
  }
  return bytes;
}

std::string SumSql(const Type& type, const std::string& column) {
  if (const int64_t fixed = FixedBytes(type.kind())) return fmt::format("count({}) * {}", column, fixed);
  if (type.is(TypeKind::kString))
    return fmt::format("coalesce(sum(strlen({0})), 0)::BIGINT + count({0}) * {1}", column, kLengthBytes);
  return fmt::format("coalesce(sum({}({}, {})), 0)::BIGINT", kKernelName, engine::StringSql(type.Serialize()),
                     column);
}

}  // namespace

int64_t LogicalBytes(const engine::Batch& batch, const Schema& schema) {
  int64_t bytes = 0;
  for (size_t i = 0; i < schema.size(); ++i)
    bytes += BytesOfRows(batch.reader(i), schema[i].type(), 0, batch.rows());
  return bytes;
}

int64_t LogicalBytes(const engine::VectorReader& column, const Type& type, size_t rows) {
  return BytesOfRows(column, type, 0, rows);
}

int64_t LogicalBytes(const Value& value) {
  if (value.is_null()) return 0;
  const Type& type = value.type();
  if (const int64_t fixed = FixedBytes(type.kind())) return fixed;
  if (!type.is(TypeKind::kArray) && !type.is(TypeKind::kStruct)) return BytesOfText(value.string(), type);
  int64_t bytes = 0;
  for (const Value& item : value.items()) bytes += LogicalBytes(item);
  return bytes;
}

std::vector<std::string> ColumnSumsSql(const Schema& schema) {
  std::vector<std::string> sums;
  for (const Field& field : schema) sums.push_back(SumSql(field.type(), engine::ColumnName(sums.size())));
  return sums;
}

engine::ScalarKernel LogicalSizeKernel() {
  return {
      .name = std::string(kKernelName),
      .parameters = {Type(TypeKind::kString), std::nullopt},
      .result = TypeKind::kInt64,
      .run = [](std::span<const engine::VectorReader> arguments, size_t rows, engine::VectorWriter& result) {
        if (rows == 0) return;
        const Type type = Type::Deserialize(arguments[0].Get<std::string_view>(0));
        for (size_t row = 0; row < rows; ++row)
          result.Set(row, BytesOfRows(arguments[1], type, row, row + 1));
      }};
}

}  // namespace nq::storage
