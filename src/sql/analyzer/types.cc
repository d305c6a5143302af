#include <charconv>

#include "base/text.h"
#include "sql/analyzer/expressions.h"

namespace nq::sql {
namespace {

TypeKind KindOf(const ast::Type& type) {
  const std::string name = AsciiUpper(type.name);
  const std::optional<TypeKind> kind = KindFromName(name);
  // The REST API's other spellings are not SQL's.
  const bool needs_parts = kind >= TypeKind::kRange && type.parts.empty() && type.name != "STRUCT";
  if (!kind || needs_parts || name == "FLOAT")
    throw QueryError("Type not found: " + type.name, type.position);
  return *kind;
}

int64_t Parameter(const ast::Type& type, size_t index) {
  const std::string& digits = type.parameters[index];
  int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    throw QueryError("Invalid type parameter for " + type.name + ": " + digits, type.position);
  }
  return value;
}

void SetDecimalParameters(const ast::Type& type, Field& field) {
  const std::string name(KindName(field.kind));
  if (type.parameters.size() > 2) {
    throw QueryError(name + " type can only have 1 or 2 parameters. Found " +
                         std::to_string(type.parameters.size()) + " parameters",
                     type.position);
  }
  const bool big = field.kind == TypeKind::kBigNumeric;
  const bool has_scale = type.parameters.size() == 2;
  const int64_t max_scale = big ? BigNumeric::kScale : Numeric::kScale;
  const int64_t whole_digits = big ? 38 : 29;
  const int64_t precision = Parameter(type, 0);
  const int64_t scale = has_scale ? Parameter(type, 1) : 0;
  const std::string prefix = "In " + name + (has_scale ? "(P, " + std::to_string(scale) + "), " : "(P), ");
  if (scale > max_scale) {
    throw QueryError("In " + name + "(P, S), S must be between 0 and " + std::to_string(max_scale),
                     type.position);
  }
  if (precision < std::max<int64_t>(1, scale) || precision > scale + whole_digits) {
    throw QueryError(prefix + "P must be between " + std::to_string(std::max<int64_t>(1, scale)) + " and " +
                         std::to_string(scale + whole_digits),
                     type.position);
  }
  field.precision = precision;
  if (has_scale) field.scale = scale;
}

void SetParameters(const ast::Type& type, Field& field) {
  if (type.parameters.empty()) return;
  const std::string name(KindName(field.kind));
  if (field.kind == TypeKind::kNumeric || field.kind == TypeKind::kBigNumeric) {
    SetDecimalParameters(type, field);
    return;
  }
  if (field.kind == TypeKind::kTimestamp) throw Unsupported("A precision of TIMESTAMP", type.position);
  if (field.kind != TypeKind::kString && field.kind != TypeKind::kBytes) {
    throw QueryError(name + " does not support type parameters", type.position);
  }
  if (type.parameters.size() > 1) {
    throw QueryError(name + " type can only have one parameter. Found " +
                         std::to_string(type.parameters.size()) + " parameters",
                     type.position);
  }
  field.max_length = Parameter(type, 0);
  if (field.max_length == 0) throw QueryError(name + " length must be more than 0", type.position);
}

void Annotate(const ast::Type& type, Field& field) {
  if (type.not_null && field.mode == Mode::kNullable) field.mode = Mode::kRequired;
  const ast::Type& element = field.mode == Mode::kRepeated ? type.parts[0] : type;
  SetParameters(element, field);
  field.collation = element.collation.value_or("");
  for (size_t i = 0; i < field.fields.size(); ++i) Annotate(element.parts[i], field.fields[i]);
}

}  // namespace

bool IsCaseInsensitive(std::string_view collation, Position position) {
  if (collation.empty() || collation == "binary") return false;
  if (collation == "und:ci") return true;
  throw QueryError("Collation '" + std::string(collation) + "' is not supported; use 'und:ci' or ''",
                   position);
}

Type ResolveType(const ast::Type& type) {
  Field scratch{.kind = KindOf(type)};
  SetParameters(type, scratch);
  if (type.collation && scratch.kind != TypeKind::kString) {
    throw QueryError(
        "COLLATE can only be applied to columns or expressions of type STRING, but was used with " +
            std::string(KindName(scratch.kind)),
        type.position);
  }
  if (type.collation && IsCaseInsensitive(*type.collation, type.position))
    return Type::CaseInsensitiveString();
  std::vector<StructField> parts;
  for (const ast::Type& part : type.parts) parts.push_back({part.field_name, ResolveType(part)});
  switch (scratch.kind) {
    case TypeKind::kStruct:
      return Type::Struct(std::move(parts));
    case TypeKind::kArray:
      if (parts[0].type.is(TypeKind::kArray))
        throw QueryError("Arrays of arrays are not supported", type.position);
      return Type::Array(parts[0].type);
    case TypeKind::kRange: {
      const TypeKind kind = parts[0].type.kind();
      if (kind != TypeKind::kDate && kind != TypeKind::kDatetime && kind != TypeKind::kTimestamp) {
        throw QueryError("Unsupported type: RANGE<" + parts[0].type.ToString() + "> is not supported",
                         type.position);
      }
      return Type::Range(kind);
    }
    default:
      return scratch.kind;
  }
}

Field ResolveField(std::string name, const ast::Type& type) {
  Field field = Field::Of(std::move(name), ResolveType(type));
  Annotate(type, field);
  return field;
}

}  // namespace nq::sql
