#include "statements/logical_size.h"

#include <fmt/format.h>

#include <numeric>

#include "base/text.h"
#include "catalog/partitioning.h"
#include "catalog/rows.h"
#include "engine/sql_text.h"
#include "engine/stored_rows.h"
#include "geo/shape.h"
#include "statements/scope.h"
#include "statements/stored_tables.h"

namespace nq::statements {
namespace {

constexpr std::string_view kKernelName = "nq_logical_bytes";
constexpr int64_t kRowsWorthUpdating = 100'000;
constexpr size_t kEarlierSizes = 64;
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

std::vector<int64_t> MeasureColumns(Scope& scope, const Schema& schema, const std::string& relation) {
  const std::vector<std::string> sums = ColumnSumsSql(schema);
  const auto rows = scope.Fetch(fmt::format("SELECT {} FROM {}", Join(sums, ", "), relation),
                                std::vector<Type>(sums.size(), TypeKind::kInt64));
  std::vector<int64_t> bytes;
  for (const Value& sum : rows.at(0)) bytes.push_back(sum.int64());
  return bytes;
}

std::vector<int64_t> ColumnBytes(Scope& scope, const catalog::Table& table) {
  std::vector<int64_t> bytes(table.schema.size());
  if (table.result) {
    const auto rows = table.result->Read();
    while (const auto batch = rows->Next()) {
      for (size_t i = 0; i < bytes.size(); ++i)
        bytes[i] += BytesOfRows(batch->reader(i), table.schema[i].type(), 0, batch->rows());
    }
  }
  if (!table.physical || table.num_rows == 0) return bytes;
  if (const std::string partition = catalog::Decorated(table.name).partition;
      table.staged != 0 || !partition.empty())
    return MeasureColumns(scope, table.schema,
                          TableVersion{std::make_shared<catalog::Table>(table), partition}.LiveRows());
  catalog::PhysicalTable::Sizes& sizes = table.physical->sizes();
  const std::lock_guard lock(sizes.mutex);
  if (sizes.version == table.version) return sizes.columns;
  if (sizes.version > table.version) {
    if (const auto known = sizes.earlier.find(table.version); known != sizes.earlier.end())
      return known->second;
    if (sizes.earlier.size() == kEarlierSizes) sizes.earlier.erase(sizes.earlier.begin());
    bytes = MeasureColumns(scope, table.schema, catalog::LiveRows(table));
    return sizes.earlier[table.version] = bytes;
  }
  if (sizes.columns.empty() || table.num_rows < kRowsWorthUpdating) {
    bytes = MeasureColumns(scope, table.schema, catalog::LiveRows(table));
  } else {
    // Only the rows that have come and gone since are read.
    const auto changed = [&](std::string_view column) {
      return MeasureColumns(scope, table.schema,
                            fmt::format("{0} WHERE {1} > {2} AND {1} <= {3}", table.physical->sql(), column,
                                        sizes.version, table.version));
    };
    const std::vector<int64_t> born = changed("born");
    const std::vector<int64_t> died = changed("died");
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = sizes.columns[i] + born[i] - died[i];
  }
  sizes.version = table.version;
  return sizes.columns = bytes;
}

int64_t TableBytes(Scope& scope, const catalog::Table& table) {
  const std::vector<int64_t> bytes = ColumnBytes(scope, table);
  return std::reduce(bytes.begin(), bytes.end());
}

void NoteAppend(const catalog::Table& before, const catalog::Table& after, std::vector<int64_t> added) {
  if (after.staged != 0 || after.physical != before.physical || after.dead_rows != before.dead_rows) return;
  catalog::PhysicalTable::Sizes& sizes = after.physical->sizes();
  const std::unique_lock lock(sizes.mutex, std::try_to_lock);
  if (!lock || (before.num_rows > 0 && sizes.version != before.version)) return;
  for (size_t i = 0; before.num_rows > 0 && i < added.size(); ++i) added[i] += sizes.columns[i];
  sizes.version = after.version;
  sizes.columns = std::move(added);
}

int64_t CountPartitions(Scope& scope, const catalog::Table& table) {
  if (table.num_rows == 0) return 0;
  return scope.FetchCount(fmt::format("(SELECT DISTINCT {} FROM {})",
                                      catalog::RequirePartitioning(table).NumberSql(),
                                      catalog::LiveRows(table)));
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

}  // namespace nq::statements
