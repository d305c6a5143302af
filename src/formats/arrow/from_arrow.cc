#include "formats/arrow/from_arrow.h"

#include <arrow/array.h>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/float16.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "formats/bytes/text_stream.h"
#include "formats/cells/typed_values.h"

namespace nq::formats {
namespace {

using engine::VectorWriter;

// Rows [from, from + count) of an array go to rows [to, to + count) of a vector.
struct Span {
  int64_t from;
  size_t count;
  size_t to;
};
using Copy = std::function<void(const arrow::Array&, Span, VectorWriter&)>;

int64_t TicksPerSecond(arrow::TimeUnit::type unit) { return static_cast<int64_t>(PowerOfTen(3 * unit)); }

bool IsList(const arrow::DataType& type) {
  return type.id() == arrow::Type::LIST || type.id() == arrow::Type::MAP;
}
bool IsRecord(const arrow::DataType& type) {
  return type.id() == arrow::Type::STRUCT || arrow::is_union(type.id());
}

std::vector<std::string> MemberNames(const arrow::FieldVector& members, bool is_union) {
  std::vector<std::string> names;
  for (const auto& member : members)
    names.push_back(is_union ? fmt::format("field_{}", names.size()) : member->name());
  return names;
}

Field FieldFromArrow(const arrow::Field& source, const ReadOptions& options, bool is_element, int depth);

void DescribeList(const arrow::Field& source, const ReadOptions& options, bool is_element, int depth,
                  Field& field) {
  const bool orc = options.format == SourceFormat::kOrc;
  if (orc && is_element)
    throw Invalid(fmt::format("Nested lists are not supported. Field: {}", Excerpt(source.name())));
  const bool is_map = source.type()->id() == arrow::Type::MAP;
  const arrow::Field& item = *source.type()->field(0);
  // Arrow gives a repeated Parquet field that has no LIST around it an item of its own name.
  const bool bare = !is_map && item.name() == source.name() && !item.nullable();
  if (!is_element && (orc || bare || (is_map ? options.map_as_array : options.list_inference))) {
    field = FieldFromArrow(item, options, true, depth + 1);
    field.mode = Mode::kRepeated;
    return;
  }
  Field entry = FieldFromArrow(item, options, false, depth + 1);
  field.kind = TypeKind::kStruct;
  field.fields = {{.name = is_map ? "key_value" : "list",
                   .kind = TypeKind::kStruct,
                   .mode = Mode::kRepeated,
                   .fields = is_map ? entry.fields : Schema{entry}}};
}

Field FieldFromArrow(const arrow::Field& source, const ReadOptions& options, bool is_element, int depth) {
  if (depth > 2 * limits::kRecordDepth) throw Invalid("The file's schema is nested too deeply.");
  const arrow::DataType& type = *source.type();
  Field field;
  field.mode = source.nullable() || options.format == SourceFormat::kOrc ? Mode::kNullable : Mode::kRequired;
  if (IsList(type)) {
    DescribeList(source, options, is_element, depth, field);
  } else if (IsRecord(type)) {
    field.kind = TypeKind::kStruct;
    const std::vector<std::string> names = MemberNames(type.fields(), arrow::is_union(type.id()));
    for (size_t i = 0; i < names.size(); ++i) {
      field.fields.push_back(FieldFromArrow(*type.fields()[i], options, false, depth + 1));
      field.fields.back().name = names[i];
    }
  } else {
    field.kind = ColumnKind(FileTypeOf(source), options);
  }
  field.name = source.name();
  return field;
}

// Calls put(index in the array, row in the vector) for each value that is not NULL.
template <typename Put>
void EachValue(const arrow::Array& array, Span span, VectorWriter& out, const Put& put) {
  const uint8_t* validity = array.null_bitmap_data();
  const int64_t offset = array.offset();
  for (size_t i = 0; i < span.count; ++i) {
    const int64_t index = span.from + static_cast<int64_t>(i);
    if (validity == nullptr || arrow::bit_util::GetBit(validity, offset + index)) {
      put(index, span.to + i);
    } else {
      out.SetNull(span.to + i);
    }
  }
}

// Calls put(value, vector, row).
template <typename T, typename Put>
Copy CopyFixed(Put put) {
  return [put](const arrow::Array& array, Span span, VectorWriter& out) {
    const T* values = array.data()->GetValues<T>(1);
    EachValue(array, span, out, [&](int64_t index, size_t row) { put(values[index], out, row); });
  };
}

template <typename T>
Copy CopyInts(const ValueConverter& converter) {
  return CopyFixed<T>([converter](T value, VectorWriter& out, size_t row) {
    if (!std::in_range<int64_t>(value)) converter.Refuse(std::to_string(value));
    converter.PutInt(static_cast<int64_t>(value), out, row);
  });
}

// Whether each string of the span is valid UTF-8: all of them together are, and none starts mid-character.
bool AllUtf8(const arrow::BinaryArray& strings, Span span) {
  const int32_t* offsets = strings.raw_value_offsets() + span.from;
  const int32_t end = offsets[span.count];
  const char* bytes = reinterpret_cast<const char*>(strings.raw_data());
  return IsValidUtf8({bytes + offsets[0], bytes + end}) &&
         std::none_of(offsets, offsets + span.count,
                      [&](int32_t at) { return at < end && (bytes[at] & 0xC0) == 0x80; });
}

Copy CopyStrings(const ValueConverter& converter) {
  return [converter](const arrow::Array& array, Span span, VectorWriter& out) {
    const auto& strings = static_cast<const arrow::BinaryArray&>(array);
    if (converter.keeps_bytes() && AllUtf8(strings, span)) {
      EachValue(array, span, out,
                [&](int64_t index, size_t row) { out.SetBorrowed(row, strings.GetView(index)); });
    } else {
      EachValue(array, span, out,
                [&](int64_t index, size_t row) { converter.PutBytes(strings.GetView(index), out, row); });
    }
  };
}

Copy CopyFixedBytes(const ValueConverter& converter, bool reversed) {
  return [converter, reversed](const arrow::Array& array, Span span, VectorWriter& out) {
    EachValue(array, span, out, [&](int64_t index, size_t row) {
      std::string bytes(static_cast<const arrow::FixedSizeBinaryArray&>(array).GetView(index));
      if (reversed) std::reverse(bytes.begin(), bytes.end());
      converter.PutBytes(bytes, out, row);
    });
  };
}

Copy CopyScalars(const arrow::Field& source, const Field& field, const std::string& path) {
  const ValueConverter converter(FileTypeOf(source), field, path);
  const auto put_double = [](double value, VectorWriter& out, size_t row) { out.Set(row, value); };
  switch (source.type()->id()) {
    case arrow::Type::BOOL:
      return [](const arrow::Array& array, Span span, VectorWriter& out) {
        const auto& values = static_cast<const arrow::BooleanArray&>(array);
        EachValue(array, span, out, [&](int64_t index, size_t row) { out.Set(row, values.Value(index)); });
      };
    case arrow::Type::INT8:
      return CopyInts<int8_t>(converter);
    case arrow::Type::UINT8:
      return CopyInts<uint8_t>(converter);
    case arrow::Type::INT16:
      return CopyInts<int16_t>(converter);
    case arrow::Type::UINT16:
      return CopyInts<uint16_t>(converter);
    case arrow::Type::INT32:
    case arrow::Type::DATE32:
    case arrow::Type::TIME32:
      return CopyInts<int32_t>(converter);
    case arrow::Type::UINT32:
      return CopyInts<uint32_t>(converter);
    case arrow::Type::INT64:
    case arrow::Type::TIME64:
    case arrow::Type::TIMESTAMP:
      return CopyInts<int64_t>(converter);
    case arrow::Type::UINT64:
      return CopyInts<uint64_t>(converter);
    case arrow::Type::HALF_FLOAT:
      return CopyFixed<uint16_t>([](uint16_t bits, VectorWriter& out, size_t row) {
        out.Set(row, arrow::util::Float16::FromBits(bits).ToDouble());
      });
    case arrow::Type::FLOAT:
      return CopyFixed<float>(put_double);
    case arrow::Type::DOUBLE:
      return CopyFixed<double>(put_double);
    case arrow::Type::DECIMAL128:
      return CopyFixed<Int128>([converter](Int128 digits, VectorWriter& out, size_t row) {
        converter.PutDecimal(digits, out, row);
      });
    case arrow::Type::INTERVAL_MONTH_DAY_NANO:
      return CopyFixed<arrow::MonthDayNanoIntervalType::MonthDayNanos>(
          [converter](auto parts, VectorWriter& out, size_t row) {
            const auto value = Interval::Make(parts.months, parts.days, parts.nanoseconds / 1000);
            if (!value) converter.Refuse(fmt::format("{} months and {} days", parts.months, parts.days));
            out.Set(row, *value);
          });
    case arrow::Type::DECIMAL256:
    case arrow::Type::FIXED_SIZE_BINARY:
      return CopyFixedBytes(converter, source.type()->id() == arrow::Type::DECIMAL256);
    default:
      return CopyStrings(converter);
  }
}

void FillAbsent(const Field& field, Span span, VectorWriter& out) {
  for (size_t i = 0; i < span.count; ++i) SetAbsent(field, out, span.to + i);
}

// Calls copy(span) for each run of rows that `present` accepts, and makes the others NULL. What lies under a
// NULL record is undefined, and must not be read.
template <typename Present, typename CopyRun>
void EachRun(Span span, VectorWriter& out, const Present& present, const CopyRun& copy) {
  for (size_t start = 0, end = 0; start < span.count; start = ++end) {
    while (end < span.count && present(span.from + static_cast<int64_t>(end))) ++end;
    if (end > start) copy(Span{span.from + static_cast<int64_t>(start), end - start, span.to + start});
    if (end < span.count) out.SetNull(span.to + end);
  }
}

// Puts each value into a record of one field. With `nullable`, a NULL value makes the record NULL.
Copy InRecord(Copy copy, bool nullable) {
  return [copy = std::move(copy), nullable](const arrow::Array& array, Span span, VectorWriter& out) {
    EachRun(
        span, out, [&](int64_t index) { return !nullable || array.IsValid(index); },
        [&](Span run) {
          VectorWriter member = out.field(0);
          copy(array, run, member);
        });
  };
}

Copy CopyLists(Copy copy_items, std::string path, bool items_may_be_null) {
  return [copy_items = std::move(copy_items), path = std::move(path), items_may_be_null](
             const arrow::Array& array, Span span, VectorWriter& out) {
    const auto& lists = static_cast<const arrow::ListArray&>(array);
    const int32_t* offsets = lists.raw_value_offsets() + span.from;
    const size_t first = out.AppendList(span.to, offsets[1] - offsets[0]);
    for (size_t i = 1; i < span.count; ++i) out.AppendList(span.to + i, offsets[i + 1] - offsets[i]);
    const Span items{offsets[0], static_cast<size_t>(offsets[span.count] - offsets[0]), first};
    if (items.count == 0) return;
    if (!items_may_be_null &&
        lists.values()->Slice(items.from, static_cast<int64_t>(items.count))->null_count() > 0) {
      throw NullElement(path);
    }
    VectorWriter elements = out.elements();
    copy_items(*lists.values(), items, elements);
  };
}

class Planner {
 public:
  explicit Planner(const ReadOptions& options) : options_(options) {}

  Copy ForField(const arrow::Field& source, const Field& field, const std::string& path) const {
    if (source.type()->id() == arrow::Type::NA) {
      return [&field](const arrow::Array&, Span span, VectorWriter& out) { FillAbsent(field, span, out); };
    }
    if (field.mode != Mode::kRepeated) return ForValue(source, field, path);
    if (!IsList(*source.type())) throw TypeMismatch(path, source.type()->name(), field);
    return CopyLists(ForValue(*source.type()->field(0), field, path), path, false);
  }

 private:
  Copy ForValue(const arrow::Field& source, const Field& field, const std::string& path) const {
    const arrow::DataType& type = *source.type();
    if (type.id() == arrow::Type::NA) {
      return [](const arrow::Array&, Span span, VectorWriter& out) { FillAbsent({}, span, out); };
    }
    if (IsList(type)) return ForWrappedList(type, field, path);
    if (!IsRecord(type)) return CopyScalars(source, field, path);
    if (field.kind != TypeKind::kStruct) throw TypeMismatch(path, "RECORD", field);
    return ForRecord(type, field, path);
  }

  // A LIST as RECORD<list REPEATED RECORD<element>>, or a MAP as RECORD<key_value REPEATED RECORD<key,
  // value>>.
  Copy ForWrappedList(const arrow::DataType& type, const Field& field, const std::string& path) const {
    if (field.fields.size() != 1 || field.fields[0].mode != Mode::kRepeated)
      throw TypeMismatch(path, "LIST", field);
    const Field& entry = field.fields[0];
    const arrow::Field& item = *type.field(0);
    if (type.id() == arrow::Type::LIST && entry.fields.size() == 1 && EqualsIgnoreCase(entry.name, "list")) {
      return InRecord(CopyLists(InRecord(ForField(item, entry.fields[0], path), false), path, true), true);
    }
    return InRecord(CopyLists(ForValue(item, entry, path), path, false), true);
  }

  Copy ForRecord(const arrow::DataType& type, const Field& field, const std::string& path) const {
    const bool is_union = arrow::is_union(type.id());
    const auto positions = MatchFields(field.fields, MemberNames(type.fields(), is_union), options_, path);
    std::vector<Copy> members;
    for (size_t i = 0; i < positions.size(); ++i) {
      const Field& member = field.fields[i];
      if (!positions[i]) {
        members.emplace_back(
            [&member](const arrow::Array&, Span span, VectorWriter& out) { FillAbsent(member, span, out); });
        continue;
      }
      const auto index = static_cast<int>(*positions[i]);
      Copy copy = ForField(*type.field(index), member, ChildPath(path, member.name));
      members.push_back(is_union ? UnionMember(std::move(copy), index)
                                 : StructMember(std::move(copy), index));
    }
    return [members = std::move(members)](const arrow::Array& array, Span span, VectorWriter& out) {
      EachRun(
          span, out, [&](int64_t index) { return array.IsValid(index); },
          [&](Span run) {
            for (size_t i = 0; i < members.size(); ++i) {
              VectorWriter member = out.field(i);
              members[i](array, run, member);
            }
          });
    };
  }

  static Copy StructMember(Copy copy, int index) {
    return [copy = std::move(copy), index](const arrow::Array& array, Span span, VectorWriter& out) {
      copy(*static_cast<const arrow::StructArray&>(array).field(index), span, out);
    };
  }

  // Arrow reads an ORC union as a sparse one.
  static Copy UnionMember(Copy copy, int index) {
    return [copy = std::move(copy), index](const arrow::Array& array, Span span, VectorWriter& out) {
      const auto& unions = static_cast<const arrow::SparseUnionArray&>(array);
      EachRun(
          span, out, [&](int64_t row) { return unions.child_id(row) == index; },
          [&](Span run) { copy(*unions.field(index), run, out); });
    };
  }

  const ReadOptions& options_;
};

class ObjectAsArrowFile final : public arrow::io::RandomAccessFile {
 public:
  explicit ObjectAsArrowFile(std::shared_ptr<stores::ObjectReader> file) : file_(std::move(file)) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  arrow::Result<int64_t> GetSize() override { return file_->size(); }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<int64_t> ReadAt(int64_t offset, int64_t length, void* out) override {
    if (offset < 0 || length < 0 || offset > file_->size())
      return arrow::Status::IOError("Read outside the file");
    try {
      return file_->ReadAt(offset, length, static_cast<char*>(out));
    } catch (const std::exception& error) {
      return arrow::Status::IOError(error.what());
    }
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t offset, int64_t length) override {
    length = std::min(length, file_->size());
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(length));
    ARROW_ASSIGN_OR_RAISE(const int64_t count, ReadAt(offset, length, buffer->mutable_data()));
    return arrow::SliceBuffer(buffer, 0, count);
  }

  arrow::Result<int64_t> Read(int64_t length, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const int64_t count, ReadAt(position_, length, out));
    position_ += count;
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t length) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, ReadAt(position_, length));
    position_ += buffer->size();
    return buffer;
  }

 private:
  std::shared_ptr<stores::ObjectReader> file_;
  int64_t position_ = 0;
};

}  // namespace

FileType FileTypeOf(const arrow::Field& field) {
  const arrow::DataType& type = *field.type();
  if (field.metadata() != nullptr && field.metadata()->Contains(kKindMetadata)) {
    return {*KindFromName(*field.metadata()->Get(kKindMetadata))};
  }
  if (arrow::is_integer(type.id()) || type.id() == arrow::Type::NA) return {TypeKind::kInt64};
  if (arrow::is_floating(type.id())) return {TypeKind::kFloat64};
  switch (type.id()) {
    case arrow::Type::BOOL:
      return {TypeKind::kBool};
    case arrow::Type::STRING:
      return {TypeKind::kString};
    case arrow::Type::BINARY:
    case arrow::Type::FIXED_SIZE_BINARY:
      return {TypeKind::kBytes};
    case arrow::Type::DATE32:
      return {TypeKind::kDate};
    case arrow::Type::INTERVAL_MONTH_DAY_NANO:
      return {TypeKind::kInterval};
    case arrow::Type::TIME32:
    case arrow::Type::TIME64:
      return {TypeKind::kTime, TicksPerSecond(static_cast<const arrow::TimeType&>(type).unit())};
    case arrow::Type::TIMESTAMP:
      return {TypeKind::kTimestamp, TicksPerSecond(static_cast<const arrow::TimestampType&>(type).unit())};
    case arrow::Type::DECIMAL128:
    case arrow::Type::DECIMAL256: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      return {.kind = TypeKind::kNumeric, .precision = decimal.precision(), .scale = decimal.scale()};
    }
    default:
      throw Invalid(fmt::format("Field '{}' has the type {}, which BigQuery does not read.",
                                Excerpt(field.name()), type.name()));
  }
}

Schema SchemaFromArrow(const arrow::FieldVector& fields, const ReadOptions& options) {
  Schema schema;
  for (const auto& field : fields) schema.push_back(FieldFromArrow(*field, options, false, 0));
  return schema;
}

ArrowConverter::ArrowConverter(const arrow::FieldVector& fields, const Schema& columns,
                               const ReadOptions& options) {
  const auto positions = MatchFields(columns, MemberNames(fields, false), options, "");
  for (size_t i = 0; i < columns.size(); ++i) {
    const Field& column = columns[i];
    const Copy copy =
        positions[i] ? Planner(options).ForField(*fields[*positions[i]], column, column.name) : Copy();
    columns_.emplace_back([&column, copy, position = positions[i]](const arrow::ArrayVector& arrays,
                                                                   int64_t from, size_t count,
                                                                   VectorWriter& out) {
      if (!position) return FillAbsent(column, {from, count, 0}, out);
      copy(*arrays[*position], {from, count, 0}, out);
    });
  }
}

void ArrowConverter::Convert(const std::shared_ptr<arrow::RecordBatch>& rows, const std::vector<Type>& types,
                             std::vector<engine::Batch>& batches) const {
  CheckRead("input", rows->Validate());
  const arrow::ArrayVector& arrays = rows->columns();
  for (int64_t from = 0; from < rows->num_rows(); from += engine::Batch::kCapacity) {
    const size_t count = std::min<size_t>(rows->num_rows() - from, engine::Batch::kCapacity);
    engine::Batch& batch = batches.emplace_back(types);
    batch.Keep(rows);
    for (size_t i = 0; i < columns_.size(); ++i) {
      VectorWriter writer = batch.writer(i);
      columns_[i](arrays, from, count, writer);
    }
    batch.set_rows(count);
  }
}

int64_t RowsToRead(const arrow::RecordBatch& sample) {
  constexpr int64_t kRecordBatchBytes = limits::kMiB;
  constexpr auto kBatchRows = static_cast<int64_t>(engine::Batch::kCapacity);
  const int64_t fitting = sample.num_rows() * kRecordBatchBytes / (arrow::util::TotalBufferSize(sample) + 1);
  return fitting < kBatchRows ? fitting + 1 : std::min<int64_t>(fitting / kBatchRows, 4) * kBatchRows;
}

arrow::MemoryPool* ReadingPool() {
  constexpr int64_t kDecodingBytes = 2048 * limits::kMiB;
  static arrow::ProxyMemoryPool counted(arrow::system_memory_pool());
  static arrow::CappedMemoryPool capped(&counted, kDecodingBytes);
  return &capped;
}

std::shared_ptr<arrow::io::RandomAccessFile> ArrowFile(std::shared_ptr<stores::ObjectReader> file) {
  return std::make_shared<ObjectAsArrowFile>(std::move(file));
}

void CheckRead(std::string_view format, const arrow::Status& status) {
  if (!status.ok())
    throw Invalid(fmt::format("Failed to read the {} file: {}", format, Excerpt(status.message())));
}

}  // namespace nq::formats
