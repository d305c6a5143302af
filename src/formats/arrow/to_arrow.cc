#include "formats/arrow/to_arrow.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/array/builder_nested.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/builder_time.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/decimal.h>
#include <arrow/util/key_value_metadata.h>

#include "base/text.h"
#include "formats/arrow/arrow_status.h"
#include "formats/cells/column_view.h"

namespace nq::formats {
namespace {

// Parquet's writer turns this extension into its GEOGRAPHY type.
class GeographyType final : public arrow::ExtensionType {
 public:
  GeographyType() : ExtensionType(arrow::large_binary()) {}
  std::string extension_name() const override { return "geoarrow.wkb"; }
  std::string Serialize() const override { return R"({"edges":"spherical"})"; }
  bool ExtensionEquals(const ExtensionType& other) const override {
    return other.extension_name() == extension_name();
  }
  std::shared_ptr<arrow::Array> MakeArray(std::shared_ptr<arrow::ArrayData> data) const override {
    return std::make_shared<arrow::ExtensionArray>(data);
  }
  arrow::Result<std::shared_ptr<DataType>> Deserialize(std::shared_ptr<DataType> /*storage*/,
                                                       const std::string& /*text*/) const override {
    return std::make_shared<GeographyType>();
  }
};

enum class Extensions { kNamed, kAsStored };

arrow::FieldVector ToArrowFields(const Schema& schema, Extensions extensions);

std::shared_ptr<arrow::DataType> ValueType(const Field& field, Extensions extensions) {
  switch (field.kind) {
    case TypeKind::kInt64:
      return arrow::int64();
    case TypeKind::kFloat64:
      return arrow::float64();
    case TypeKind::kNumeric:
      return arrow::decimal128(DecimalShape(field).precision, DecimalShape(field).scale);
    case TypeKind::kBigNumeric:
      return arrow::decimal256(DecimalShape(field).precision, DecimalShape(field).scale);
    case TypeKind::kBool:
      return arrow::boolean();
    case TypeKind::kString:
    case TypeKind::kJson:
      return arrow::large_utf8();
    case TypeKind::kGeography:
      if (extensions == Extensions::kNamed) return std::make_shared<GeographyType>();
      [[fallthrough]];
    case TypeKind::kBytes:
      return arrow::large_binary();
    case TypeKind::kDate:
      return arrow::date32();
    case TypeKind::kTime:
      return arrow::time64(arrow::TimeUnit::MICRO);
    case TypeKind::kDatetime:
    case TypeKind::kTimestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case TypeKind::kStruct:
      return arrow::struct_(ToArrowFields(field.fields, extensions));
    default:
      throw Internal("no Arrow type for " + field.type().ToString());
  }
}

arrow::FieldVector ToArrowFields(const Schema& schema, Extensions extensions) {
  arrow::FieldVector fields;
  for (const Field& field : schema) {
    auto type = ValueType(field, extensions);
    if (field.mode == Mode::kRepeated) type = arrow::list(arrow::field("element", type, /*nullable=*/false));
    fields.push_back(arrow::field(field.name, type, field.mode == Mode::kNullable));
  }
  return fields;
}

Field RangeAsStruct(Field range) {
  range.kind = TypeKind::kStruct;
  range.fields = {{.name = "start", .kind = range.range_element},
                  {.name = "end", .kind = range.range_element}};
  return range;
}

arrow::FieldVector StorageFields(const Schema& schema);

std::shared_ptr<arrow::DataType> StorageType(const Field& field) {
  switch (field.kind) {
    case TypeKind::kString:
    case TypeKind::kJson:
    case TypeKind::kGeography:
      return arrow::utf8();
    case TypeKind::kBytes:
      return arrow::binary();
    case TypeKind::kTimestamp:
      return arrow::timestamp(arrow::TimeUnit::MICRO, "UTC");
    case TypeKind::kInterval:
      return arrow::month_day_nano_interval();
    case TypeKind::kRange:
      return StorageType(RangeAsStruct(field));
    case TypeKind::kStruct:
      return arrow::struct_(StorageFields(field.fields));
    default:
      return ValueType(field, Extensions::kAsStored);
  }
}

// Names the types that Arrow's own do not tell apart.
std::shared_ptr<const arrow::KeyValueMetadata> StorageMetadata(TypeKind kind) {
  using enum TypeKind;
  if (kind != kDatetime && kind != kGeography && kind != kJson && kind != kInterval && kind != kRange)
    return nullptr;
  auto metadata =
      arrow::key_value_metadata({"ARROW:extension:name"}, {"google:sqlType:" + AsciiLower(KindName(kind))});
  if (kind == kGeography) metadata->Append("ARROW:extension:metadata", R"({"encoding": "WKT"})");
  return metadata;
}

arrow::FieldVector StorageFields(const Schema& schema) {
  arrow::FieldVector fields;
  for (const Field& field : schema) {
    const auto type = field.mode == Mode::kRepeated ? arrow::list(StorageType(field)) : StorageType(field);
    fields.push_back(
        arrow::field(field.name, type, field.mode == Mode::kNullable, StorageMetadata(field.kind)));
  }
  return fields;
}

// Rows [offset, offset + length) of a vector.
using Range = engine::ListEntry;

// Appends `get(row)` for each row that is not NULL.
template <typename Builder, typename Get>
void AppendEach(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder, Get get) {
  auto& typed = static_cast<Builder&>(builder);
  CheckArrow(typed.Reserve(rows.length));
  for (size_t row = rows.offset; row < rows.offset + rows.length; ++row) {
    if (column.values.IsNull(row)) {
      typed.UnsafeAppendNull();
    } else {
      typed.UnsafeAppend(get(row));
    }
  }
}

// For values that the engine and Arrow lay out alike.
template <typename Builder>
void AppendCopy(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder) {
  const auto* values = static_cast<const typename Builder::value_type*>(column.values.data());
  CheckArrow(static_cast<Builder&>(builder).AppendValues(
      values + rows.offset, rows.length, reinterpret_cast<const uint8_t*>(column.values.validity()),
      rows.offset));
}

template <typename Builder>
void AppendStrings(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder) {
  const auto get = [&](size_t row) { return column.values.Get<std::string_view>(row); };
  size_t bytes = 0;
  for (size_t row = rows.offset; row < rows.offset + rows.length; ++row) {
    if (!column.values.IsNull(row)) bytes += get(row).size();
  }
  CheckArrow(static_cast<Builder&>(builder).ReserveData(bytes));
  AppendEach<Builder>(column, rows, builder, get);
}

void AppendWkt(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder) {
  auto& strings = static_cast<arrow::StringBuilder&>(builder);
  for (size_t row = rows.offset; row < rows.offset + rows.length; ++row)
    CheckArrow(column.values.IsNull(row) ? strings.AppendNull() : strings.Append(FileText(column, row)));
}

void AppendIntervals(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder) {
  AppendEach<arrow::MonthDayNanoIntervalBuilder>(column, rows, builder, [&](size_t row) {
    const auto value = column.values.Get<Interval>(row);
    arrow::MonthDayNanoIntervalType::MonthDayNanos parts{value.months, value.days, 0};
    if (__builtin_mul_overflow(value.micros, 1000, &parts.nanoseconds))
      throw Invalid("Arrow cannot hold the hours of the INTERVAL " + FileText(column, row));
    return parts;
  });
}

void AppendDecimals(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder) {
  const DecimalShape shape(*column.field);
  if (column.kind == TypeKind::kBigNumeric) {
    AppendEach<arrow::Decimal256Builder>(column, rows, builder, [&](size_t row) {
      const auto bytes = shape.Unscaled(column.values.Get<BigNumeric>(row));
      return CheckArrow(arrow::Decimal256::FromBigEndian(bytes.data(), bytes.size()));
    });
  } else if (shape.dropped_digits == 0) {
    CheckArrow(static_cast<arrow::FixedSizeBinaryBuilder&>(builder).AppendValues(
        static_cast<const uint8_t*>(column.values.data()) + rows.offset * sizeof(Numeric), rows.length,
        reinterpret_cast<const uint8_t*>(column.values.validity()), rows.offset));
  } else {
    AppendEach<arrow::Decimal128Builder>(column, rows, builder, [&](size_t row) {
      const Int128 value = shape.Unscaled(column.values.Get<Numeric>(row));
      return arrow::Decimal128(static_cast<int64_t>(value >> 64), static_cast<uint64_t>(value));
    });
  }
}

void AppendColumn(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder);

void AppendStructs(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder) {
  auto& structs = static_cast<arrow::StructBuilder&>(builder);
  const size_t end = rows.offset + rows.length;
  // The fields of a NULL struct get empty values, as a REQUIRED field may not be NULL even there.
  for (size_t row = rows.offset; row < end;) {
    if (column.values.IsNull(row)) {
      CheckArrow(structs.AppendNull());
      ++row;
      continue;
    }
    Range present{row, 0};
    for (; row < end && !column.values.IsNull(row); ++row) ++present.length;
    CheckArrow(structs.AppendValues(present.length, nullptr));
    for (size_t i = 0; i < column.fields.size(); ++i) {
      AppendColumn(column.fields[i], present, *structs.field_builder(static_cast<int>(i)));
    }
  }
}

void AppendValues(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder) {
  switch (column.kind) {
    case TypeKind::kInt64:
      return AppendCopy<arrow::Int64Builder>(column, rows, builder);
    case TypeKind::kFloat64:
      return AppendCopy<arrow::DoubleBuilder>(column, rows, builder);
    case TypeKind::kDate:
      return AppendCopy<arrow::Date32Builder>(column, rows, builder);
    case TypeKind::kTime:
      return AppendCopy<arrow::Time64Builder>(column, rows, builder);
    case TypeKind::kDatetime:
    case TypeKind::kTimestamp:
      return AppendCopy<arrow::TimestampBuilder>(column, rows, builder);
    case TypeKind::kBool:
      return AppendEach<arrow::BooleanBuilder>(column, rows, builder,
                                               [&](size_t row) { return column.values.Get<bool>(row); });
    case TypeKind::kNumeric:
    case TypeKind::kBigNumeric:
      return AppendDecimals(column, rows, builder);
    case TypeKind::kStruct:
      return AppendStructs(column, rows, builder);
    case TypeKind::kInterval:
      return AppendIntervals(column, rows, builder);
    default:
      if (arrow::is_large_binary_like(builder.type()->id()))
        return AppendStrings<arrow::LargeBinaryBuilder>(column, rows, builder);
      if (column.kind == TypeKind::kGeography) return AppendWkt(column, rows, builder);
      return AppendStrings<arrow::BinaryBuilder>(column, rows, builder);
  }
}

void AppendColumn(const ColumnView& column, Range rows, arrow::ArrayBuilder& builder) {
  if (!column.lists) return AppendValues(column, rows, builder);
  auto& lists = static_cast<arrow::ListBuilder&>(builder);
  for (size_t row = rows.offset; row < rows.offset + rows.length; ++row) {
    CheckArrow(lists.Append());
    if (const Range items = column.Items(row); items.length > 0) {
      AppendValues(column, items, *lists.value_builder());
    }
  }
}

int64_t CountRows(std::span<const engine::Batch> batches) {
  int64_t rows = 0;
  for (const engine::Batch& batch : batches) rows += static_cast<int64_t>(batch.rows());
  return rows;
}

arrow::ArrayVector ToArrays(std::span<const engine::Batch> batches, const Schema& schema,
                            const arrow::FieldVector& fields) {
  arrow::ArrayVector arrays;
  for (size_t i = 0; i < schema.size(); ++i) {
    const auto builder = CheckArrow(arrow::MakeBuilder(fields[i]->type()));
    CheckArrow(builder->Reserve(CountRows(batches)));
    for (const engine::Batch& batch : batches) {
      AppendColumn(ColumnView(schema[i], batch.reader(i)), {0, batch.rows()}, *builder);
    }
    arrays.push_back(CheckArrow(builder->Finish()));
  }
  return arrays;
}

}  // namespace

std::shared_ptr<arrow::Schema> ToArrowSchema(const Schema& schema) {
  return arrow::schema(ToArrowFields(schema, Extensions::kNamed));
}

std::shared_ptr<arrow::Table> ToArrowTable(std::span<const engine::Batch> batches, const Schema& schema,
                                           const std::shared_ptr<arrow::Schema>& arrow_schema) {
  arrow::ArrayVector columns = ToArrays(batches, schema, ToArrowFields(schema, Extensions::kAsStored));
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto& type = arrow_schema->field(static_cast<int>(i))->type();
    if (!columns[i]->type()->Equals(type)) columns[i] = CheckArrow(columns[i]->View(type));
  }
  return arrow::Table::Make(arrow_schema, columns, CountRows(batches));
}

std::shared_ptr<arrow::Schema> ToStorageSchema(const Schema& schema) {
  return arrow::schema(StorageFields(schema));
}

std::shared_ptr<arrow::RecordBatch> ToStorageBatch(std::span<const engine::Batch> batches,
                                                   const Schema& schema,
                                                   const std::shared_ptr<arrow::Schema>& arrow_schema) {
  return arrow::RecordBatch::Make(arrow_schema, CountRows(batches),
                                  ToArrays(batches, WithRangesAsStructs(schema), arrow_schema->fields()));
}

Schema WithRangesAsStructs(Schema schema) {
  for (Field& field : schema) {
    field.fields = WithRangesAsStructs(std::move(field.fields));
    if (field.kind == TypeKind::kRange) field = RangeAsStruct(field);
  }
  return schema;
}

}  // namespace nq::formats
