#include "formats/cells/typed_values.h"

#include <fmt/format.h>
#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "base/notices.h"
#include "base/text.h"
#include "formats/bytes/text_stream.h"
#include "formats/cells/type_guess.h"
#include "geo/shape.h"
#include "types/text_form.h"
#include "types/wide_int.h"

namespace nq::formats {
namespace {

using enum TypeKind;

constexpr size_t kDecimalBytes = 64;

bool IsOneOf(TypeKind kind, std::initializer_list<TypeKind> kinds) {
  return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

bool Converts(TypeKind from, TypeKind to) {
  switch (from) {
    case kInt64:
      return Type(to).is_number() || IsOneOf(to, {kDate, kTime, kDatetime, kTimestamp});
    case kNumeric:
      return IsOneOf(to, {kNumeric, kBigNumeric, kString});
    case kDate:
    case kTime:
      return to == from || to == kInt64;
    case kDatetime:
    case kTimestamp:
      return IsOneOf(to, {kDatetime, kTimestamp, kInt64});
    case kString:
    case kJson:
      return !IsOneOf(to, {kInt64, kFloat64, kBool, kStruct});
    case kBytes:
    case kGeography:
      return IsOneOf(to, {kBytes, kString, kJson, kGeography});
    default:
      return to == from;
  }
}

bool StandsFor(TypeKind in_file, TypeKind in_table) {
  return (in_file == kTimestamp && in_table == kDatetime) ||
         (in_file == kNumeric && in_table == kBigNumeric) || (in_file == kBytes && in_table == kGeography) ||
         (in_file == kString && IsOneOf(in_table, {kDatetime, kGeography, kJson, kInterval}));
}

void AdoptTypes(Schema& file, const Schema& table) {
  for (Field& field : file) {
    const std::optional<size_t> position = FindField(table, field.name);
    if (!position) continue;
    if (StandsFor(field.kind, table[*position].kind)) field.kind = table[*position].kind;
    AdoptTypes(field.fields, table[*position].fields);
  }
}

void MapNames(Schema& schema, CharacterMap map) {
  for (Field& field : schema) {
    field.name = MapColumnName(field.name, map);
    MapNames(field.fields, map);
  }
}

void DropUnknown(Schema& columns, const Schema& known) {
  std::erase_if(columns, [&](const Field& column) { return !FindField(known, column.name); });
  for (Field& column : columns) DropUnknown(column.fields, known[*FindField(known, column.name)].fields);
}

}  // namespace

TypeKind ColumnKind(const FileType& type, const ReadOptions& options) {
  if (type.kind != kNumeric) return type.kind;
  const int whole_digits = type.precision - type.scale;
  for (const TypeKind target : options.decimal_targets) {
    if (target == kNumeric && whole_digits <= 29 && type.scale <= Numeric::kScale) return target;
    if (target == kBigNumeric && whole_digits <= 39 && type.scale <= BigNumeric::kScale) return target;
  }
  return options.decimal_targets.back();
}

ValueConverter::ValueConverter(FileType type, const Field& field, std::string path)
    : type_(type),
      field_(field),
      path_(std::move(path)),
      in_micros_(IsOneOf(field.kind, {kTimestamp, kDatetime}) && type.ticks_per_second == kMicrosPerSecond),
      parser_({}, TextDialect::kJson) {
  if (!Converts(type.kind, field.kind)) throw TypeMismatch(path_, KindName(type.kind), field);
  if (type.scale < 0 || type.scale > static_cast<int>(3 * kDecimalBytes)) {
    throw Invalid(
        fmt::format("Field '{}' is a decimal of scale {}, which is out of range.", path_, type.scale));
  }
}

void ValueConverter::Refuse(std::string_view value) const {
  const bool narrow = type_.kind == kNumeric && field_.kind == kNumeric;
  throw Invalid(fmt::format("Invalid {} value for field '{}': {}{}", KindName(field_.kind), path_,
                            Excerpt(value),
                            narrow ? ". To allow a wider type, set decimalTargetTypes." : ""));
}

void ValueConverter::ConvertInt(int64_t value, engine::VectorWriter& out, size_t row) const {
  if (field_.kind == kFloat64) return out.Set(row, static_cast<double>(value));
  if (field_.kind == kNumeric || field_.kind == kBigNumeric) return ConvertDecimal(value, 0, out, row);
  int64_t micros = 0;
  bool fits = field_.kind != kDate;
  if (type_.ticks_per_second > kMicrosPerSecond) {
    micros = FloorDiv(value, type_.ticks_per_second / kMicrosPerSecond);
  } else if (__builtin_mul_overflow(value, kMicrosPerSecond / type_.ticks_per_second, &micros)) {
    fits = false;
  }
  if (!fits || !(field_.kind == kTime ? micros >= 0 && micros < kMicrosPerDay : IsValidTimestamp(micros))) {
    Refuse(std::to_string(value));
  }
  out.Set(row, micros);
}

void ValueConverter::ConvertDecimal(Int128 digits, int scale, engine::VectorWriter& out, size_t row) const {
  Int128 scaled = 0;
  if (field_.kind == kNumeric && scale <= Numeric::kScale &&
      !__builtin_mul_overflow(digits, PowerOfTen(Numeric::kScale - scale), &scaled) &&
      Numeric::InRange(scaled)) {
    return out.Set(row, Numeric{scaled});
  }
  PutDecimalText(fmt::to_string(digits), scale, out, row);
}

void ValueConverter::PutDecimalText(std::string digits, int scale, engine::VectorWriter& out,
                                    size_t row) const {
  const size_t sign = digits.starts_with('-') ? 1 : 0;
  const auto fraction = static_cast<size_t>(scale);
  if (digits.size() - sign <= fraction) digits.insert(sign, fraction + 1 - (digits.size() - sign), '0');
  if (fraction > 0) {
    digits.insert(digits.size() - fraction, ".");
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
  }
  if (!parser_.Parse(field_, digits, out, row)) Refuse(digits);
}

void ValueConverter::PutDecimalBytes(std::string_view bytes, engine::VectorWriter& out, size_t row) const {
  const bool negative = !bytes.empty() && (bytes[0] & 0x80) != 0;
  if (bytes.size() <= sizeof(Int128)) {
    UInt128 bits = negative ? ~UInt128{0} : 0;
    for (; bytes.size() >= sizeof(uint64_t); bytes.remove_prefix(sizeof(uint64_t)))
      bits = bits << 64 | boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(bytes.data()));
    for (const unsigned char byte : bytes) bits = bits << 8 | byte;
    return PutDecimal(static_cast<Int128>(bits), out, row);
  }
  if (bytes.size() > kDecimalBytes) Refuse(fmt::format("a decimal of {} bytes", bytes.size()));
  WideInt digits = negative ? -1 : 0;
  for (const unsigned char byte : bytes) digits = digits * 256 + byte;
  PutDecimalText(digits.str(), type_.scale, out, row);
}

void ValueConverter::PutBytes(std::string_view bytes, engine::VectorWriter& out, size_t row) const {
  if (type_.kind == kNumeric) return PutDecimalBytes(bytes, out, row);
  if (field_.kind == kBytes) return out.Set(row, bytes);
  if (type_.kind == kGeography || (type_.kind == kBytes && field_.kind == kGeography)) {
    try {
      const geo::Shape shape = geo::Normalize(geo::FromWkb(bytes));
      return out.Set(row, field_.kind == kGeography ? geo::ToWkb(shape) : geo::ToWkt(shape));
    } catch (const Error& error) {
      Refuse(error.message);
    }
  }
  if (!IsValidUtf8(bytes) || !parser_.Parse(field_, bytes, out, row)) Refuse(bytes);
}

Schema ColumnsToRead(const ReadOptions& options, const std::function<Schema()>& file_schema) {
  if (!options.schema.empty()) return options.schema;
  Schema columns = file_schema();
  MapNames(columns, options.character_map);
  AdoptTypes(columns, options.destination_schema);
  if (options.ignore_unknown_values && options.keeps_destination_schema)
    DropUnknown(columns, options.destination_schema);
  return columns;
}

std::vector<std::optional<size_t>> MatchFields(const Schema& fields, const std::vector<std::string>& names,
                                               const ReadOptions& options, const std::string& path) {
  std::unordered_map<std::string, size_t> unmatched;
  for (size_t i = 0; i < names.size(); ++i) {
    const bool strict = options.character_map == CharacterMap::kStrict;
    if (!unmatched.emplace(AsciiLower(strict ? names[i] : MapColumnName(names[i], options.character_map)), i)
             .second) {
      throw Invalid(fmt::format("The file has the field '{}' twice.", Excerpt(ChildPath(path, names[i]))));
    }
  }
  std::vector<std::optional<size_t>> positions;
  for (const Field& field : fields) {
    const auto match = unmatched.extract(AsciiLower(field.name));
    if (!match && field.mode == Mode::kRequired) {
      throw Invalid(fmt::format("Missing required field: {}.", ChildPath(path, field.name)));
    }
    positions.push_back(match ? std::optional(match.mapped()) : std::nullopt);
  }
  if (!unmatched.empty() && !options.ignore_unknown_values) {
    Notify(fmt::format("The schema lacks the file's field '{}', which is left out, as in BigQuery.",
                       Excerpt(ChildPath(path, names[unmatched.begin()->second]))));
  }
  return positions;
}

std::string ChildPath(const std::string& parent, const std::string& name) {
  return parent.empty() ? name : parent + "." + name;
}

Error TypeMismatch(const std::string& path, std::string_view in_file, const Field& field) {
  return Invalid(fmt::format("Field '{}' has type {} in the file, which does not match the target type {}.",
                             path, in_file, field.type().ToString()));
}

Error NullElement(const std::string& path) {
  return Invalid(fmt::format("Array cannot have a null element. Field: {}", path));
}

}  // namespace nq::formats
