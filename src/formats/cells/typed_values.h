#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "engine/vector.h"
#include "formats/cells/cell_parser.h"

// What the self-describing formats share: how a file's types and fields become a table's.
namespace nq::formats {

// A scalar type as a file declares it.
struct FileType {
  TypeKind kind;  // kNumeric stands for any decimal, and kGeography for WKB
  int64_t ticks_per_second = kMicrosPerSecond;
  int precision = 0;
  int scale = 0;
};

// The type that a column takes from the file when no schema is given.
TypeKind ColumnKind(const FileType& type, const ReadOptions& options);

// Stores a file's values in a column. Each Put function takes the values of some file types, and throws
// Invalid for a value that the column cannot hold. Thread-safe.
class ValueConverter {
 public:
  // Throws Invalid if no value of the type belongs in such a column. The field must outlive the converter.
  ValueConverter(FileType type, const Field& field, std::string path);

  // For integers, dates and times.
  void PutInt(int64_t value, engine::VectorWriter& out, size_t row) const {
    if (field_.kind == TypeKind::kInt64) {
      out.Set(row, value);
    } else if (field_.kind == TypeKind::kDate && IsValidDate(value)) {
      out.Set(row, static_cast<int32_t>(value));
    } else if (in_micros_ && IsValidTimestamp(value)) {
      out.Set(row, value);
    } else {
      ConvertInt(value, out, row);
    }
  }
  // A decimal's digits.
  void PutDecimal(Int128 digits, engine::VectorWriter& out, size_t row) const {
    if (field_.kind == TypeKind::kNumeric && type_.scale == Numeric::kScale && Numeric::InRange(digits)) {
      out.Set(row, Numeric{digits});
    } else {
      ConvertDecimal(digits, type_.scale, out, row);
    }
  }
  // For strings, bytes, WKB, and decimals in big-endian two's complement.
  void PutBytes(std::string_view bytes, engine::VectorWriter& out, size_t row) const;
  // Whether PutBytes stores valid UTF-8 unchanged.
  bool keeps_bytes() const {
    return type_.kind != TypeKind::kNumeric && type_.kind != TypeKind::kGeography &&
           (field_.kind == TypeKind::kString || field_.kind == TypeKind::kBytes);
  }

  [[noreturn]] void Refuse(std::string_view value) const;

 private:
  void ConvertInt(int64_t value, engine::VectorWriter& out, size_t row) const;
  void ConvertDecimal(Int128 digits, int scale, engine::VectorWriter& out, size_t row) const;
  void PutDecimalBytes(std::string_view bytes, engine::VectorWriter& out, size_t row) const;
  void PutDecimalText(std::string digits, int scale, engine::VectorWriter& out, size_t row) const;

  FileType type_;
  const Field& field_;
  std::string path_;
  bool in_micros_;  // a TIMESTAMP or DATETIME that needs no scaling
  CellParser parser_;
};

// The columns to read: the schema of the options, or else the file's own. Where the destination has a type
// that files cannot declare, such as DATETIME in Parquet, the column takes it.
Schema ColumnsToRead(const ReadOptions& options, const std::function<Schema()>& file_schema);

// For each of `fields`, the position of its name among a file's. Throws Invalid if a REQUIRED one is missing,
// and logs a notice for a name that no field takes.
std::vector<std::optional<size_t>> MatchFields(const Schema& fields, const std::vector<std::string>& names,
                                               const ReadOptions& options, const std::string& path);

// "parent.name", or "name" at the top.
std::string ChildPath(const std::string& parent, const std::string& name);

// NULL, or an empty array for a repeated field.
inline void SetAbsent(const Field& field, engine::VectorWriter& out, size_t row) {
  if (field.mode == Mode::kRepeated) {
    out.AppendList(row, 0);
  } else {
    out.SetNull(row);
  }
}

// The error for a field whose shape or type in the file is not the schema's.
Error TypeMismatch(const std::string& path, std::string_view in_file, const Field& field);
Error NullElement(const std::string& path);

}  // namespace nq::formats
