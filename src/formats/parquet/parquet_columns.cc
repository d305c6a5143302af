#include "formats/parquet/parquet_columns.h"

#include <arrow/buffer.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/limits.h"
#include "base/text.h"
#include "formats/arrow/from_arrow.h"
#include "formats/bytes/text_stream.h"
#include "formats/cells/typed_values.h"

namespace nq::formats {
namespace {

using engine::Batch;
using engine::VectorWriter;
using Decode = FlatColumns::Decode;

[[noreturn]] void RefuseRowCount() { throw parquet::ParquetException("A row group lacks some of its rows"); }

// Reads `rows` rows, at most a page at a time. Calls prepare(values) with those of a stretch that are not
// NULL, and then put(value, row) for each. Strings point into the page, which the next stretch overwrites.
template <typename Physical, typename Prepare, typename Put>
void EachValue(parquet::ColumnReader& column, size_t rows, VectorWriter& out, const Prepare& prepare,
               const Put& put) {
  auto& reader = static_cast<parquet::TypedColumnReader<Physical>&>(column);
  std::array<int16_t, Batch::kCapacity> levels;
  std::array<typename Physical::c_type, Batch::kCapacity> values;
  for (size_t row = 0; row < rows;) {
    int64_t present = 0;
    const int64_t count =
        reader.ReadBatch(static_cast<int64_t>(rows - row), levels.data(), nullptr, values.data(), &present);
    if (count == 0) RefuseRowCount();
    prepare(std::span(values.data(), present));
    if (present == count) {
      for (int64_t i = 0; i < count; ++i) put(values[i], row++);
      continue;
    }
    for (int64_t i = 0, next = 0; i < count; ++i, ++row) {
      if (levels[i] == 0) {
        out.SetNull(row);
      } else {
        if (next == present) RefuseRowCount();
        put(values[next++], row);
      }
    }
  }
}

// Calls put(value, vector, row).
template <typename Physical, typename Put>
Decode Scalars(Put put) {
  return [put](parquet::ColumnReader& reader, size_t rows, Batch& batch, size_t column) {
    VectorWriter out = batch.writer(column);
    EachValue<Physical>(
        reader, rows, out, [](auto /*values*/) {}, [&](auto value, size_t row) { put(value, out, row); });
    return size_t{0};
  };
}

std::string_view View(parquet::ByteArray bytes) {
  return {reinterpret_cast<const char*>(bytes.ptr), bytes.len};
}

// Moves the strings into memory that the batch keeps, and returns all their text.
std::string_view Gather(std::span<parquet::ByteArray> strings, Batch& batch) {
  int64_t bytes = 0;
  for (const parquet::ByteArray& string : strings) bytes += string.len;
  PARQUET_ASSIGN_OR_THROW(const std::shared_ptr<arrow::Buffer> buffer,
                          arrow::AllocateBuffer(bytes, ReadingPool()));
  batch.Keep(buffer);
  uint8_t* next = buffer->mutable_data();
  for (parquet::ByteArray& string : strings) {
    std::copy_n(std::exchange(string.ptr, next), string.len, next);
    next += string.len;
  }
  return {buffer->data_as<char>(), static_cast<size_t>(bytes)};
}

bool StartsMidCharacter(parquet::ByteArray string) { return string.len > 0 && (*string.ptr & 0xC0) == 0x80; }

Decode Strings(const ValueConverter& converter) {
  return [converter](parquet::ColumnReader& reader, size_t rows, Batch& batch, size_t column) {
    VectorWriter out = batch.writer(column);
    size_t bytes = 0;
    bool unchanged = false;
    EachValue<parquet::ByteArrayType>(
        reader, rows, out,
        [&](std::span<parquet::ByteArray> strings) {
          const std::string_view text = Gather(strings, batch);
          bytes += text.size();
          unchanged = converter.keeps_bytes() && IsValidUtf8(text) &&
                      std::ranges::none_of(strings, StartsMidCharacter);
        },
        [&](parquet::ByteArray string, size_t row) {
          if (unchanged) return out.SetBorrowed(row, View(string));
          converter.PutBytes(View(string), out, row);
        });
    return bytes;
  };
}

template <typename Physical>
Decode Integers(const ValueConverter& converter, bool decimal) {
  if (decimal) {
    return Scalars<Physical>([converter](int64_t digits, VectorWriter& out, size_t row) {
      converter.PutDecimal(digits, out, row);
    });
  }
  return Scalars<Physical>(
      [converter](int64_t value, VectorWriter& out, size_t row) { converter.PutInt(value, out, row); });
}

// Whether Arrow would hand on the column's values as the file has them.
bool IsPlain(const parquet::ColumnDescriptor& column, const arrow::Field& field) {
  using enum arrow::Type::type;
  constexpr std::array kTypes = {BOOL,   INT32,  INT64,  FLOAT,  DOUBLE,    STRING,
                                 BINARY, DATE32, TIME32, TIME64, TIMESTAMP, DECIMAL128};
  return column.physical_type() != parquet::Type::INT96 && std::ranges::count(kTypes, field.type()->id()) > 0;
}

Decode DecodeOf(const parquet::ColumnDescriptor& column, const arrow::Field& source, const Field& field) {
  const ValueConverter converter(FileTypeOf(source), field, field.name);
  const bool decimal = source.type()->id() == arrow::Type::DECIMAL128;
  const auto put_double = [](double value, VectorWriter& out, size_t row) { out.Set(row, value); };
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN:
      return Scalars<parquet::BooleanType>(
          [](bool value, VectorWriter& out, size_t row) { out.Set(row, value); });
    case parquet::Type::INT32:
      return Integers<parquet::Int32Type>(converter, decimal);
    case parquet::Type::INT64:
      return Integers<parquet::Int64Type>(converter, decimal);
    case parquet::Type::FLOAT:
      return Scalars<parquet::FloatType>(put_double);
    case parquet::Type::DOUBLE:
      return Scalars<parquet::DoubleType>(put_double);
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return Scalars<parquet::FLBAType>([converter, length = static_cast<uint32_t>(column.type_length())](
                                            parquet::FixedLenByteArray bytes, VectorWriter& out, size_t row) {
        converter.PutBytes(View({length, bytes.ptr}), out, row);
      });
    default:
      return Strings(converter);
  }
}

// A row group, and how far it has been decoded.
struct Progress {
  size_t operator()(std::vector<Batch>& batches) {
    if (left <= 0) {
      if (std::ranges::any_of(readers, [](const auto& reader) { return reader && reader->HasNext(); }))
        RefuseRowCount();
      return 0;
    }
    const auto rows = static_cast<size_t>(std::min(left, fitting));
    Batch& batch = batches.emplace_back(*types);
    size_t string_bytes = 0;
    for (size_t column = 0; column < readers.size(); ++column) {
      if (readers[column]) {
        string_bytes += decodes[column](*readers[column], rows, batch, column);
      } else {
        VectorWriter out = batch.writer(column);
        for (size_t row = 0; row < rows; ++row) out.SetNull(row);
      }
    }
    batch.set_rows(rows);
    left -= static_cast<int64_t>(rows);
    fitting = static_cast<int64_t>(std::min(rows * limits::kMiB / (string_bytes + 1) + 1, Batch::kCapacity));
    return string_bytes + Batch::kCapacity * types->size() * sizeof(int64_t);
  }

  const std::vector<Type>* types;
  int64_t left;
  int64_t fitting = kSampledRows;
  std::vector<std::shared_ptr<parquet::ColumnReader>> readers;
  std::vector<Decode> decodes;
};

}  // namespace

std::shared_ptr<const FlatColumns> FlatColumns::Plan(const parquet::SchemaDescriptor& schema,
                                                     const arrow::FieldVector& fields, const Schema& columns,
                                                     const ReadOptions& options) {
  std::vector<std::string> names;
  for (const auto& field : fields) {
    if (!IsPlain(*schema.Column(static_cast<int>(names.size())), *field)) return nullptr;
    names.push_back(field->name());
  }
  if (std::ranges::any_of(columns, [](const Field& column) { return column.mode == Mode::kRepeated; }))
    return nullptr;
  const auto positions = MatchFields(columns, names, options, "");
  // With no column to read, nothing would check the number of rows that the file claims.
  if (std::ranges::all_of(positions, std::logical_not())) return nullptr;
  const auto plan = std::make_shared<FlatColumns>();
  for (size_t i = 0; i < columns.size(); ++i) {
    Column& column = plan->columns_.emplace_back();
    if (!positions[i]) continue;
    column.leaf = static_cast<int>(*positions[i]);
    column.decode = DecodeOf(*schema.Column(column.leaf), *fields[column.leaf], columns[i]);
  }
  return plan;
}

GroupDecoder FlatColumns::Open(parquet::RowGroupReader& group, const std::vector<Type>& types) const {
  Progress progress{.types = &types, .left = group.metadata()->num_rows()};
  for (const Column& column : columns_) {
    progress.readers.push_back(column.decode ? group.Column(column.leaf) : nullptr);
    progress.decodes.push_back(column.decode);
  }
  return progress;
}

}  // namespace nq::formats
