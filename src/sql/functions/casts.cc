#include <fmt/format.h>

#include <cmath>
#include <map>

#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"
#include "sql/functions/zone_argument.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

using Text = std::string_view;

struct CastKernel {
  Kernel kernel;
  bool takes_zone;
};

// By the serialised types. A cast that has no entry is the engine's own.
std::map<std::pair<std::string, std::string>, CastKernel>& Casts() {
  static std::map<std::pair<std::string, std::string>, CastKernel> casts;
  return casts;
}

void AddCast(const Type& from, const Type& to, KernelBody body, bool takes_zone = false) {
  std::vector<std::optional<Type>> parameters = {from};
  if (takes_zone) parameters.emplace_back(kString);
  const std::string name = fmt::format("{}_to_{}", KindName(from.kind()), KindName(to.kind()));
  Casts().emplace(std::pair(from.Serialize(), to.Serialize()),
                  CastKernel{Kernel(name, std::move(parameters), to, std::move(body)), takes_zone});
}

// FromText has the words for text that does not parse.
template <typename T>
std::optional<T> Parsed(std::optional<T> value, Fail fail, TypeKind kind, Text text) {
  if (!value && !fail.safe()) FromText(kind, text);
  return value;
}

template <typename T, typename Write>
void AddTextCasts(TypeKind kind, std::optional<T> (*parse)(Text), Write write) {
  AddCast(kString, kind,
          EachRow([=](Fail fail, Text text) { return Parsed(parse(text), fail, kind, text); }));
  if constexpr (!std::is_null_pointer_v<Write>) {
    AddCast(kind, kString, EachRow([=](T value) {
              thread_local char buffer[kMaxScalarText];
              return Text(buffer, write(value, buffer));
            }));
  }
}

void DeclareTextCasts() {
  AddTextCasts(kInt64, ParseInt64, nullptr);
  AddTextCasts(kFloat64, ParseFloat64, WriteFloat64AsCast);
  AddTextCasts(kNumeric, +[](Text text) { return ParseNumeric(text); }, WriteNumeric);
  AddTextCasts(kBigNumeric, +[](Text text) { return ParseBigNumeric(text); }, WriteBigNumeric);
  AddTextCasts(kDate, ParseDate, WriteDate);
  AddTextCasts(kTime, ParseTime, WriteTime);
  AddTextCasts(kDatetime, ParseDatetime,
               [](int64_t micros, char* out) { return WriteDatetime(micros, ' ', out); });
  AddTextCasts(kInterval, ParseInterval, WriteInterval);
  AddTextCasts(
      kBool,
      +[](Text text) {
        const bool value = EqualsIgnoreCase(text, "true");
        return value || EqualsIgnoreCase(text, "false") ? std::optional(value) : std::nullopt;
      },
      nullptr);
  AddCast(kString, kTimestamp, EachRow([](Fail fail, Text text, Text zone) {
            return Parsed(ParseTimestamp(text, ZoneNamed(zone)), fail, kTimestamp, text);
          }),
          true);
  AddCast(kTimestamp, kString,
          EachRow([](int64_t micros, Text zone) { return Spell(WriteTimestamp, micros, ZoneNamed(zone)); }),
          true);
  AddCast(kString, kBytes, EachRow([](Text text) { return text; }));
  AddCast(kBytes, kString, EachRow([](Fail fail, Text bytes) -> std::optional<Text> {
            if (!IsValidUtf8(bytes)) return fail("Invalid cast of bytes to UTF8 string");
            return bytes;
          }));
}

void DeclareRangeCasts(const Type& range) {
  const auto add = [](const Type& from, const Type& to,
                      Value (*convert)(const Value&, const Type&, const TimeZone&)) {
    AddCast(
        from, to,
        [=](Rows& run) {
          for (; run.row < run.rows; ++run.row) {
            const Value value = run.arguments[0].GetValue(run.row, from);
            run.result.SetValue(run.row,
                                value.is_null()
                                    ? Value::Null(to)
                                    : convert(value, to, ZoneNamed(run.arguments[1].Get<Text>(run.row))));
          }
        },
        true);
  };
  add(kString, range, [](const Value& text, const Type& to, const TimeZone& zone) {
    return FromText(to, text.string(), zone);
  });
  add(range, kString, [](const Value& value, const Type& /*to*/, const TimeZone& zone) {
    return Value::String(ToText(value, zone));
  });
}

template <typename From, typename To>
void AddNarrowing(TypeKind from, TypeKind to, std::optional<To> (*convert)(From), const char* name) {
  AddCast(from, to, EachRow([=](Fail fail, From value) -> std::optional<To> {
            if (const std::optional<To> result = convert(value)) return result;
            if constexpr (std::is_same_v<From, double>) {
              if (!std::isfinite(value)) {
                return fail("Illegal conversion of non-finite floating point number to {}: {}",
                            to == kInt64 ? "an integer" : name, Show(value));
              }
            }
            return fail("{} out of range: {}", name, Show(value));
          }));
}

std::optional<int64_t> RoundToInt64(double value) {
  if (!(value >= -0x1p63 && value < 0x1p63)) return std::nullopt;
  return std::llround(value);
}

void DeclareNumberCasts() {
  AddNarrowing(kFloat64, kInt64, RoundToInt64, "int64");
  AddNarrowing(kFloat64, kNumeric, FromDouble<Numeric>, kNameOf<Numeric>);
  AddNarrowing(kFloat64, kBigNumeric, FromDouble<BigNumeric>, kNameOf<BigNumeric>);
  AddNarrowing<Numeric, int64_t>(kNumeric, kInt64, ToInt64, "int64");
  AddNarrowing<const BigNumeric&, int64_t>(kBigNumeric, kInt64, ToInt64, "int64");
  AddNarrowing(kBigNumeric, kNumeric, ToNumeric, kNameOf<Numeric>);
  AddCast(kInt64, kNumeric, EachRow([](int64_t value) { return Numeric{value * Numeric::kOne}; }));
  AddCast(kInt64, kBigNumeric, EachRow([](int64_t value) { return ToBigNumeric({value * Numeric::kOne}); }));
  AddCast(kNumeric, kBigNumeric, EachRow(ToBigNumeric));
  AddCast(kNumeric, kFloat64, EachRow([](Numeric value) { return ToDouble(value); }));
  AddCast(kBigNumeric, kFloat64, EachRow([](const BigNumeric& value) { return ToDouble(value); }));
}

std::optional<int64_t> InYears(Fail fail, int64_t micros, TypeKind kind) {
  if (!IsValidTimestamp(micros))
    return fail("{} is out of range after a change of time zone", KindName(kind));
  return micros;
}

void DeclareZoneCasts() {
  AddCast(kDatetime, kTimestamp, EachRow([](Fail fail, int64_t micros, Text zone) {
            return InYears(fail, ZoneNamed(zone).ToTimestamp(micros), kTimestamp);
          }),
          true);
  AddCast(kTimestamp, kDatetime, EachRow([](Fail fail, int64_t micros, Text zone) {
            return InYears(fail, ZoneNamed(zone).ToDatetime(micros), kDatetime);
          }),
          true);
}

void DeclareCasts() {
  DeclareTextCasts();
  DeclareNumberCasts();
  DeclareZoneCasts();
  for (const TypeKind element : {kDate, kDatetime, kTimestamp}) DeclareRangeCasts(Type::Range(element));
}

const Family cast_family("conversion", DeclareCasts);

std::string CastWithFormat(const Argument& value, const Type& to, const Context& context,
                           const CastOptions& options, const Argument& zone) {
  for (const Signature& signature : FindFunction(op::kCastFormat)->signatures) {
    if (signature.parameters[0].type == value.type && signature.result.type == to) {
      return LowerCall(signature, {context, {value, *options.format, zone}, to, options.safe});
    }
  }
  throw QueryError(
      fmt::format("FORMAT is not allowed for cast from {} to {}", value.type.ToString(), to.ToString()));
}

// Under SAFE_CAST one part that fails makes the whole NULL.
std::string CastParts(const Argument& value, const Type& to, const Context& context, bool safe) {
  return Let({value}, [&](const std::vector<Argument>& bound) {
    std::string sql;
    if (to.is(kArray)) {
      sql = Transform(bound[0],
                      [&](const Argument& element) { return LowerCast(element, to.element(), context); });
    } else {
      std::vector<std::string> fields;
      for (const StructField& field : to.fields()) {
        fields.push_back(LowerCast(FieldOf(bound[0], fields.size()), field.type, context));
      }
      sql = fmt::format("(CASE WHEN {} IS NOT NULL THEN {} END)", bound[0].sql, StructSql(fields));
    }
    return safe ? "TRY(" + sql + ')' : sql;
  });
}

}  // namespace

std::string LowerCast(const Argument& value, const Type& to, const Context& context,
                      const CastOptions& options) {
  const Type& from = value.type;
  const Argument zone = options.time_zone.value_or(Argument::Constant(Value::String(context.time_zone)));
  if (options.format) return CastWithFormat(value, to, context, options, zone);
  if (from.Equivalent(to)) return value.sql;
  if (value.value && value.value->is_null()) return NullSql(to);
  if (from.kind() == to.kind() && !to.is(kRange)) return CastParts(value, to, context, options.safe);

  const bool zoned = !from.is(kString) && !to.is(kString) && (from.is(kTimestamp) || to.is(kTimestamp));
  const bool in_utc = !options.time_zone && context.time_zone == "UTC";
  if (zoned && !in_utc && !from.is(kDatetime) && !to.is(kDatetime)) {
    return LowerCast({LowerCast(value, kDatetime, context, options), kDatetime}, to, context, options);
  }
  const auto cast = Casts().find({from.is(kString) ? Type(kString).Serialize() : from.Serialize(),
                                  to.is(kString) ? Type(kString).Serialize() : to.Serialize()});
  if (cast == Casts().end() || (zoned && in_utc)) {
    return fmt::format("CAST({} AS {})", value.sql, engine::TypeSql(to));
  }
  std::vector<std::string> arguments = {value.sql};
  if (cast->second.takes_zone) arguments.push_back(zone.sql);
  return cast->second.kernel(arguments, options.safe);
}

}  // namespace nq::sql
