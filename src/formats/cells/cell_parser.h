#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "engine/vector.h"
#include "formats/options/read_options.h"
#include "platform/clock.h"
#include "sql/functions/time/format_model.h"

namespace nq::formats {

// CSV and JSON differ in one point: only in JSON may a TIMESTAMP be a bare date.
enum class TextDialect { kCsv, kJson };

// Reads the text of a value as files and insertAll spell it. Thread-safe.
class CellParser {
 public:
  // What Complaint says when it has nothing to add to the value and its type.
  static constexpr std::string_view kPlainComplaint = "Unable to parse";

  // Throws Invalid for a format that cannot be read.
  CellParser(TimeSpelling times, TextDialect dialect);

  // Sets the row to the value of `text`, which is valid UTF-8, or returns false. The field's mode is not
  // looked at.
  bool Parse(const Field& field, std::string_view text, engine::VectorWriter& out, size_t row) const;
  // Why Parse refused, in BigQuery's words where it has any.
  std::string Complaint(const Field& field, std::string_view text) const;
  // What would make Parse accept the text, as a sentence with a space before it; empty if unknown.
  std::string Advice(const Field& field, std::string_view text) const;

  static std::optional<bool> Bool(std::string_view text);
  static std::optional<int64_t> Int64(std::string_view text);
  // A DATE, TIME, DATETIME or TIMESTAMP. Seconds since the epoch are left to Parse.
  std::optional<int64_t> Civil(TypeKind kind, std::string_view text) const;
  bool has_format(TypeKind kind) const { return formats_.contains(kind); }

 private:
  const std::string& FormatOf(TypeKind kind) const;
  std::optional<int64_t> Timestamp(std::string_view text) const;
  bool ParseCivil(TypeKind kind, std::string_view text, engine::VectorWriter& out, size_t row) const;
  bool ParseRange(TypeKind element, std::string_view text, engine::VectorWriter& out, size_t row) const;

  TimeSpelling times_;
  TextDialect dialect_;
  std::map<TypeKind, sql::TimeFormatModel> formats_;
  int64_t now_ = NowMicros();  // for the parts that a format leaves out
};

// Whether the text is what other tools write for NULL: "NA", "null", "\N".
bool LooksLikeNull(std::string_view text);
// Whether it is a number with a decimal comma, grouped digits, a currency or a percent sign.
bool LooksLikeFormattedNumber(std::string_view text);
// Whether it starts as a date that BigQuery reads only with a format: "31/12/2024", "2 Jan 2024".
bool LooksLikeFormattedDate(std::string_view text);

}  // namespace nq::formats
