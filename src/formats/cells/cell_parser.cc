#include "formats/cells/cell_parser.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "formats/bytes/text_stream.h"
#include "geo/shape.h"
#include "types/json_text.h"
#include "types/text_form.h"

namespace nq::formats {
namespace {

template <typename T>
bool Store(const std::optional<T>& value, engine::VectorWriter& out, size_t row) {
  if (value) out.Set(row, *value);
  return value.has_value();
}

// For the readers of types/ and geo/ that throw.
template <typename Read>
auto Attempt(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(), [text](std::string_view word) {
    return word.size() == text.size() && EqualsIgnoreCase(word, text);
  });
}

// A column with a scale of its own rounds; a plain one refuses.
ExtraDigits ExtraDigitsFor(const Field& field) {
  return field.precision || !field.rounding_mode.empty() ? ExtraDigits::kRound : ExtraDigits::kRefuse;
}

bool TooLong(const Field& field, std::string_view value) {
  if (!field.max_length) return false;
  const size_t length = field.kind == TypeKind::kString ? Utf8Length(value) : value.size();
  return static_cast<int64_t>(length) > *field.max_length;
}

bool TooLarge(const Field& field, Numeric value) {
  if (!field.precision) return false;
  const int scale = field.scale.value_or(0);
  const Int128 bound =
      PowerOfTen(*field.precision - scale + Numeric::kScale) - PowerOfTen(Numeric::kScale - scale) / 2;
  return value.scaled >= bound || value.scaled <= -bound;
}

std::optional<int64_t> EpochSeconds(std::string_view text) {
  const std::optional<Numeric> seconds = ParseNumeric(text);
  if (!seconds) return std::nullopt;
  const Int128 micros = (seconds->scaled + (seconds->scaled < 0 ? -500 : 500)) / 1000;
  if (micros != static_cast<int64_t>(micros) || !IsValidTimestamp(static_cast<int64_t>(micros)))
    return std::nullopt;
  return static_cast<int64_t>(micros);
}

// Rewrites "2024/01/02 03:04" as "2024-01-02 03:04:00".
std::string CanonicalTimestamp(std::string_view text) {
  std::string canonical(text);
  const size_t date_end = std::min(canonical.find_first_of(" T"), canonical.size());
  std::replace(canonical.begin(), canonical.begin() + static_cast<ptrdiff_t>(date_end), '/', '-');
  const size_t colon = canonical.find(':');
  if (colon != std::string::npos) {
    const size_t after_minutes =
        std::min(canonical.find_first_not_of("0123456789", colon + 1), canonical.size());
    if (canonical[after_minutes] != ':' && canonical[after_minutes] != '.')
      canonical.insert(after_minutes, ":00");
  }
  return canonical;
}

std::string_view FormatOption(TypeKind kind) {
  switch (kind) {
    case TypeKind::kDate:
      return "dateFormat";
    case TypeKind::kTime:
      return "timeFormat";
    case TypeKind::kDatetime:
      return "datetimeFormat";
    case TypeKind::kTimestamp:
      return "timestampFormat";
    default:
      return {};
  }
}

}  // namespace

CellParser::CellParser(TimeSpelling times, TextDialect dialect)
    : times_(std::move(times)), dialect_(dialect) {
  for (const TypeKind kind : {TypeKind::kDate, TypeKind::kTime, TypeKind::kDatetime, TypeKind::kTimestamp}) {
    if (FormatOf(kind).empty()) continue;
    try {
      formats_.try_emplace(kind, FormatOf(kind), kind, sql::TimeFormatModel::Use::kRead);
    } catch (const Error& error) {
      throw Invalid(fmt::format("Invalid {} '{}': {}", FormatOption(kind), FormatOf(kind), error.message));
    }
  }
}

std::optional<bool> CellParser::Bool(std::string_view text) {
  if (text == "true") return true;
  if (text == "false") return false;
  text = absl::StripAsciiWhitespace(text);
  if (IsAnyOf(text, {"true", "t", "yes", "y", "1"})) return true;
  if (IsAnyOf(text, {"false", "f", "no", "n", "0"})) return false;
  return std::nullopt;
}

std::optional<int64_t> CellParser::Int64(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

const std::string& CellParser::FormatOf(TypeKind kind) const {
  if (kind == TypeKind::kDate) return times_.date_format;
  if (kind == TypeKind::kTime) return times_.time_format;
  return kind == TypeKind::kDatetime ? times_.datetime_format : times_.timestamp_format;
}

std::optional<int64_t> CellParser::Timestamp(std::string_view text) const {
  if (dialect_ == TextDialect::kCsv && text.find(':') == std::string_view::npos) return std::nullopt;
  if (const std::optional<int64_t> micros = ParseTimestamp(text, times_.zone)) return micros;
  return ParseTimestamp(CanonicalTimestamp(text), times_.zone);
}

std::optional<int64_t> CellParser::Civil(TypeKind kind, std::string_view text) const {
  text = absl::StripAsciiWhitespace(text);
  if (const auto format = formats_.find(kind); format != formats_.end())
    return format->second.Read(text, times_.zone, now_);
  switch (kind) {
    case TypeKind::kDate:
      return ParseDate(text);
    case TypeKind::kTime:
      return ParseTime(text);
    case TypeKind::kDatetime:
      return ParseDatetime(text);
    default:
      return Timestamp(text);
  }
}

bool CellParser::ParseCivil(TypeKind kind, std::string_view text, engine::VectorWriter& out,
                            size_t row) const {
  std::optional<int64_t> value = Civil(kind, text);
  if (!value && kind == TypeKind::kTimestamp && !has_format(kind)) value = EpochSeconds(TrimSpace(text));
  if (!value || kind != TypeKind::kDate) return Store(value, out, row);
  out.Set(row, static_cast<int32_t>(*value));
  return true;
}

bool CellParser::ParseRange(TypeKind element, std::string_view text, engine::VectorWriter& out,
                            size_t row) const {
  text = TrimSpace(text);
  if (!text.starts_with('[') || !text.ends_with(')')) return false;
  const std::vector<std::string> ends = Split(text.substr(1, text.size() - 2), ',');
  if (ends.size() != 2) return false;
  out.SetNotNull(row);
  for (size_t i = 0; i < ends.size(); ++i) {
    engine::VectorWriter end = out.field(i);
    if (IsAnyOf(TrimSpace(ends[i]), {"UNBOUNDED", "NULL"})) {
      end.SetNull(row);
    } else if (!ParseCivil(element, ends[i], end, row)) {
      return false;
    }
  }
  const std::optional<int64_t> start = Civil(element, ends[0]);
  const std::optional<int64_t> end = Civil(element, ends[1]);
  return !start || !end || *start < *end;
}

bool CellParser::Parse(const Field& field, std::string_view text, engine::VectorWriter& out,
                       size_t row) const {
  switch (field.kind) {
    case TypeKind::kString:
      if (TooLong(field, text)) return false;
      out.Set(row, text);
      return true;
    case TypeKind::kInt64:
      return Store(Int64(text), out, row);
    case TypeKind::kFloat64:
      return Store(ParseFloat64(text), out, row);
    case TypeKind::kNumeric: {
      const auto value = ParseNumeric(absl::StripAsciiWhitespace(text), ExtraDigitsFor(field));
      return Store(value, out, row) && !TooLarge(field, *value);
    }
    case TypeKind::kBigNumeric:
      return Store(ParseBigNumeric(TrimSpace(text), ExtraDigitsFor(field)), out, row);
    case TypeKind::kBool:
      return Store(Bool(text), out, row);
    case TypeKind::kBytes: {
      const std::optional<std::string> bytes = Base64Decode(text);
      return Store(bytes, out, row) && !TooLong(field, *bytes);
    }
    case TypeKind::kDate:
    case TypeKind::kTime:
    case TypeKind::kDatetime:
    case TypeKind::kTimestamp:
      return ParseCivil(field.kind, text, out, row);
    case TypeKind::kInterval:
      return Store(ParseInterval(TrimSpace(text)), out, row);
    case TypeKind::kJson:
      return Store(Attempt([text] { return NormalizeJson(text); }), out, row);
    case TypeKind::kGeography:
      return Store(Attempt([text] { return geo::ToWkb(geo::FromText(text)); }), out, row);
    case TypeKind::kRange:
      return ParseRange(field.range_element, text, out, row);
    case TypeKind::kArray:
    case TypeKind::kStruct:
      break;
  }
  return false;
}

std::string CellParser::Complaint(const Field& field, std::string_view text) const {
  const std::string shown = Excerpt(text);
  const bool bounded =
      field.kind == TypeKind::kString || (field.kind == TypeKind::kBytes && Base64Decode(text));
  if (bounded && field.max_length) {
    return fmt::format("The value is longer than {}({}) allows", KindName(field.kind), *field.max_length);
  }
  if (!FormatOption(field.kind).empty() && has_format(field.kind)) {
    return fmt::format("Could not parse '{}' with the {} '{}'", shown, FormatOption(field.kind),
                       FormatOf(field.kind));
  }
  switch (field.kind) {
    case TypeKind::kNumeric:
    case TypeKind::kBigNumeric:
      return fmt::format("Invalid {} value: {}", KindName(field.kind), shown);
    case TypeKind::kTimestamp:
      return fmt::format(
          "Could not parse '{}' as a timestamp. Required format is YYYY-MM-DD HH:MM[:SS[.SSSSSS]] or "
          "YYYY/MM/DD "
          "HH:MM[:SS[.SSSSSS]]",
          shown);
    default:
      return std::string(kPlainComplaint);
  }
}

std::string CellParser::Advice(const Field& field, std::string_view text) const {
  if (LooksLikeNull(text) || text.empty()) {
    return dialect_ == TextDialect::kCsv
               ? " If this value stands for NULL, list it in the option nullMarkers."
               : "";
  }
  if (Type(field.kind).is_number() && LooksLikeFormattedNumber(text)) {
    return " A number must be plain digits with a decimal point: load the column as STRING and convert it in "
           "SQL.";
  }
  if (const std::string_view option = FormatOption(field.kind); !option.empty() && !has_format(field.kind)) {
    return fmt::format(" For another spelling, set the option {}.", option);
  }
  return "";
}

bool LooksLikeNull(std::string_view text) {
  return IsAnyOf(TrimSpace(text), {"NA", "N/A", "#N/A", "NULL", "None", "nil", "\\N", "-"});
}

bool LooksLikeFormattedNumber(std::string_view text) {
  static const RE2 kNumber(R"([-+\x{2212}(']?\p{Sc}?\pZ?-?\d+([,.'\x{2019}\pZ]\d+)*\pZ?[%\p{Sc}]?[-)]?)");
  return RE2::FullMatch(TrimSpace(text), kNumber) && !ParseFloat64(text);
}

bool LooksLikeFormattedDate(std::string_view text) {
  static const RE2 kDate(
      R"(^(\d{1,4}([-/.]\d{1,2}[-/.]|[- ]\pL{3,9}[- ])\d{1,4}|\pL{3,9} \d{1,2},? \d{4})($|[ T]))");
  return RE2::PartialMatch(TrimSpace(text), kDate);
}

}  // namespace nq::formats
