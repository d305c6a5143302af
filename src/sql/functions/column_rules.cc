#include "sql/functions/column_rules.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/declare.h"
#include "types/text_form.h"
#include "types/wide_int.h"

namespace nq::sql {
namespace {

// Rounds a decimal with `own_scale` digits after the point. Nothing if it then has too many before it.
std::optional<WideInt> Fit(const WideInt& scaled, int own_scale, int64_t precision, int64_t scale,
                           bool half_even) {
  const WideInt unit = WidePowerOfTen(own_scale - static_cast<int>(scale));
  const WideInt units =
      DivideRounding(scaled, unit, half_even ? Rounding::kHalfEven : Rounding::kHalfAwayFromZero);
  if (abs(units) >= WidePowerOfTen(static_cast<int>(precision))) return std::nullopt;
  return units * unit;
}

Error OutOfRange(std::string_view field, std::string_view type, int64_t precision, int64_t scale,
                 const std::string& value) {
  return QueryError(fmt::format(
      "Field {}: {}({}, {}) has precision {} and scale {} but got a value that is not in range: {}", field,
      type, precision, scale, precision, scale, value));
}

Numeric FitNumeric(Numeric value, int64_t precision, int64_t scale, bool half_even, std::string_view field) {
  const auto fitted = Fit(value.scaled, Numeric::kScale, precision, scale, half_even);
  if (!fitted) throw OutOfRange(field, "NUMERIC", precision, scale, Spell(WriteNumeric, value));
  return *NumericFromScaled(*fitted);
}

BigNumeric FitBigNumeric(BigNumeric value, int64_t precision, int64_t scale, bool half_even,
                         std::string_view field) {
  const auto fitted = Fit(Scaled(value), BigNumeric::kScale, precision, scale, half_even);
  if (!fitted) throw OutOfRange(field, "BIGNUMERIC", precision, scale, Spell(WriteBigNumeric, value));
  return *BigNumericFromScaled(*fitted);
}

std::optional<Kernel> fit_numeric;
std::optional<Kernel> fit_big_numeric;

const Family column_rule_family("columns", [] {
  fit_numeric =
      Kernel("fit_numeric", {kNumeric, kInt64, kInt64, kBool, kString}, kNumeric, EachRow(FitNumeric));
  fit_big_numeric = Kernel("fit_bignumeric", {kBigNumeric, kInt64, kInt64, kBool, kString}, kBigNumeric,
                           EachRow(FitBigNumeric));
});

std::string RaiseIf(const std::string& condition, const std::string& message_sql, const Type& type,
                    const std::string& otherwise) {
  return fmt::format("CASE WHEN {} THEN {} ELSE {} END", condition, Raise(message_sql, type), otherwise);
}

std::string Enforce(const Field& field, const std::string& path, const std::string& value);

std::string EnforceStruct(const Field& field, const std::string& path, const std::string& value) {
  const Argument whole{value, field.element_type()};
  std::vector<std::string> parts;
  bool changed = false;
  for (const Field& part : field.fields) {
    const std::string original = FieldOf(whole, parts.size()).sql;
    changed |= parts.emplace_back(Enforce(part, path + "." + part.name, original)) != original;
  }
  return changed ? fmt::format("CASE WHEN {} IS NOT NULL THEN {} END", value, StructSql(parts)) : value;
}

std::string EnforceElement(const Field& field, const std::string& path, const std::string& value) {
  if (field.kind == kStruct) return EnforceStruct(field, path, value);
  if (field.precision) {
    return (field.kind == kNumeric ? *fit_numeric : *fit_big_numeric)(
        {value, std::to_string(*field.precision), std::to_string(field.scale.value_or(0)),
         field.rounding_mode == "ROUND_HALF_EVEN" ? "true" : "false", engine::StringSql(path)});
  }
  if (!field.max_length) return value;
  const std::string length = Apply(field.kind == kString ? "length" : "octet_length", {value});
  const std::string complaint =
      fmt::format("Field {0}: {1}({2}) has maximum length {2} but got a value with length ", path,
                  KindName(field.kind), *field.max_length);
  return RaiseIf(fmt::format("{} > {}", length, *field.max_length),
                 fmt::format("{} || {}", engine::StringSql(complaint), length), field.kind, value);
}

std::string Enforce(const Field& field, const std::string& path, const std::string& value) {
  if (field.mode == Mode::kNullable) return EnforceElement(field, path, value);
  const Type type = field.type();
  if (field.mode == Mode::kRequired) {
    return RaiseIf(value + " IS NULL",
                   engine::StringSql(fmt::format("Required field {} cannot be null", path)), type,
                   EnforceElement(field, path, value));
  }
  const std::string element = FreshVariable();
  const std::string enforced = EnforceElement(field, path, element);
  const std::string items = enforced == element
                                ? value
                                : fmt::format("list_transform({}, lambda {}: {})", value, element, enforced);
  return RaiseIf(fmt::format("list_count({0}) < len({0})", value),
                 engine::StringSql("Array cannot have a null element; error in writing field " + path), type,
                 fmt::format("coalesce({}, []::{})", items, engine::TypeSql(type)));
}

}  // namespace

std::string EnforceColumn(const Field& column, const std::string& value) {
  return Enforce(column, column.name, value);
}

}  // namespace nq::sql
