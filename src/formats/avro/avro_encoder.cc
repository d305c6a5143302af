#include "formats/avro/avro_encoder.h"

#include <bit>

#include "base/json_fields.h"
#include "base/text.h"
#include "formats/cells/column_view.h"

namespace nq::formats {
namespace {

// Without logical types, times are written as an INTERVAL always is: as text, marked with the SQL type.
TypeKind EncodedAs(TypeKind kind, AvroTimes times) {
  if (times == AvroTimes::kLogicalTypes) return kind;
  const bool is_text = kind == TypeKind::kDate || kind == TypeKind::kTime ||
                       (kind == TypeKind::kTimestamp && times == AvroTimes::kText);
  return is_text ? TypeKind::kInterval : kind;
}

Json Annotated(std::string_view type, std::string_view key, std::string_view value) {
  Json annotated;
  annotated["type"] = type;
  annotated[key] = value;
  return annotated;
}

Json RecordType(const Schema& fields, const std::string& name, const std::string& space, AvroTimes times);

Json ValueType(const Field& field, const std::string& space, AvroTimes times) {
  switch (EncodedAs(field.kind, times)) {
    case TypeKind::kInt64:
      return "long";
    case TypeKind::kFloat64:
      return "double";
    case TypeKind::kBool:
      return "boolean";
    case TypeKind::kString:
      return "string";
    case TypeKind::kBytes:
      return "bytes";
    case TypeKind::kNumeric:
    case TypeKind::kBigNumeric: {
      const DecimalShape shape(field);
      Json type = Annotated("bytes", "logicalType", "decimal");
      // The widest BIGNUMERIC values have a 77th digit.
      type["precision"] = shape.precision + (field.kind == TypeKind::kBigNumeric && !field.precision ? 1 : 0);
      type["scale"] = shape.scale;
      return type;
    }
    case TypeKind::kDate:
      return Annotated("int", "logicalType", "date");
    case TypeKind::kTime:
      return Annotated("long", "logicalType", "time-micros");
    case TypeKind::kTimestamp:
      return Annotated("long", "logicalType", "timestamp-micros");
    case TypeKind::kStruct:
      return RecordType(field.fields, AsciiUpper(field.name.substr(0, 1)) + field.name.substr(1), space,
                        times);
    default:
      if (field.kind == TypeKind::kDatetime && times == AvroTimes::kLogicalTypes) {
        return Annotated("string", "logicalType", "datetime");
      }
      return Annotated("string", "sqlType", KindName(field.kind));
  }
}

Json RecordType(const Schema& fields, const std::string& name, const std::string& space, AvroTimes times) {
  Json record = Annotated("record", "name", name);
  if (!space.empty()) record["namespace"] = space;
  const std::string inner_space = (space.empty() ? "" : space + '.') + AsciiLower(name);
  Json& members = record["fields"] = Json::array();
  for (const Field& field : fields) {
    Json type = ValueType(field, inner_space, times);
    Json member;
    member["name"] = field.name;
    if (field.mode == Mode::kRepeated) {
      member["type"]["type"] = "array";
      member["type"]["items"] = std::move(type);
    } else if (field.mode == Mode::kNullable) {
      member["type"] = Json::array({"null", std::move(type)});
      member["default"] = nullptr;
    } else {
      member["type"] = std::move(type);
    }
    if (!field.description.empty()) member["doc"] = field.description;
    members.push_back(std::move(member));
  }
  return record;
}

inline void AppendLong(int64_t value, RowBuffer& out) {
  uint64_t zigzag = static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
  char* next = out.Reserve(10);
  for (; zigzag >= 0x80; zigzag >>= 7) *next++ = static_cast<char>(zigzag | 0x80);
  *next++ = static_cast<char>(zigzag);
  out.Advance(next);
}

// Leaves out the leading bytes that only repeat the sign.
template <size_t kSize>
void AppendTwosComplement(const std::array<unsigned char, kSize>& big_endian, RowBuffer& out) {
  const unsigned char sign = big_endian[0] < 0x80 ? 0 : 0xff;
  size_t first = 0;
  while (first + 1 < kSize && big_endian[first] == sign && (big_endian[first + 1] ^ sign) < 0x80) ++first;
  AppendAvroBytes({reinterpret_cast<const char*>(big_endian.data()) + first, kSize - first}, out);
}

std::array<unsigned char, 16> BigEndian(Int128 value) {
  static_assert(std::endian::native == std::endian::little);
  const std::array<uint64_t, 2> halves = {__builtin_bswap64(value >> 64), __builtin_bswap64(value)};
  return std::bit_cast<std::array<unsigned char, 16>>(halves);
}

void AppendRecord(const std::vector<ColumnView>& columns, size_t row, AvroTimes times, RowBuffer& out);

void AppendValue(const ColumnView& column, size_t row, AvroTimes times, RowBuffer& out) {
  const engine::VectorReader& values = column.values;
  switch (EncodedAs(column.kind, times)) {
    case TypeKind::kInt64:
    case TypeKind::kTime:
    case TypeKind::kTimestamp:
      return AppendLong(values.Get<int64_t>(row), out);
    case TypeKind::kDate:
      return AppendLong(values.Get<int32_t>(row), out);
    case TypeKind::kFloat64:
      return out.Append({static_cast<const char*>(values.data()) + row * sizeof(double), sizeof(double)});
    case TypeKind::kBool:
      return out.Append(values.Get<bool>(row) ? '\1' : '\0');
    case TypeKind::kString:
    case TypeKind::kBytes:
    case TypeKind::kJson:
      return AppendAvroBytes(values.Get<std::string_view>(row), out);
    case TypeKind::kNumeric:
      return AppendTwosComplement(BigEndian(DecimalShape(*column.field).Unscaled(values.Get<Numeric>(row))),
                                  out);
    case TypeKind::kBigNumeric:
      return AppendTwosComplement(DecimalShape(*column.field).Unscaled(values.Get<BigNumeric>(row)), out);
    case TypeKind::kDatetime:
      return AppendAvroBytes(Spell(WriteDatetime, values.Get<int64_t>(row), 'T'), out);
    case TypeKind::kStruct:
      return AppendRecord(column.fields, row, times, out);
    default:
      return AppendAvroBytes(FileText(column, row), out);
  }
}

void AppendRecord(const std::vector<ColumnView>& columns, size_t row, AvroTimes times, RowBuffer& out) {
  for (const ColumnView& column : columns) {
    if (column.lists) {
      const engine::ListEntry items = column.Items(row);
      if (items.length > 0) AppendLong(items.length, out);
      for (size_t i = 0; i < items.length; ++i) AppendValue(column, items.offset + i, times, out);
      AppendLong(0, out);
      continue;
    }
    const bool is_null = column.values.IsNull(row);
    if (column.field->mode == Mode::kNullable) AppendLong(is_null ? 0 : 1, out);
    if (!is_null) AppendValue(column, row, times, out);
  }
}

}  // namespace

std::string AvroSchemaText(const Schema& schema, AvroTimes times) {
  return Dump(RecordType(schema, "Root", "", times));
}

void EncodeAvroRows(const engine::Batch& batch, const Schema& schema, AvroTimes times, RowBuffer& out) {
  const std::vector<ColumnView> columns = ViewColumns(batch, schema);
  const size_t rows = batch.rows();
  for (size_t row = 0; row < rows; ++row) {
    AppendRecord(columns, row, times, out);
    out.EndRow();
  }
}

void AppendAvroLong(int64_t value, RowBuffer& out) { AppendLong(value, out); }

void AppendAvroBytes(std::string_view bytes, RowBuffer& out) {
  AppendLong(static_cast<int64_t>(bytes.size()), out);
  out.Append(bytes);
}

}  // namespace nq::formats
