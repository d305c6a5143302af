#include "sql/functions/json/decode.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "types/text_form.h"

namespace nq::sql::json {
namespace {

// Past this, a FLOAT64 no longer tells one integer from the next.
constexpr double kExactIntegers = 0x1p53;

Value ItemsFromJson(const Json& json, const Type& type) {
  std::vector<Value> items;
  if (type.is(TypeKind::kArray)) {
    for (const Json& item : json) items.push_back(FromJson(item, type.element()));
  } else {
    for (const StructField& field : type.fields())
      items.push_back(FromJson(json.value(field.name, Json()), field.type));
  }
  return {type, std::move(items)};
}

}  // namespace

Value FromJson(const Json& json, const Type& type) {
  using enum TypeKind;
  if (json.is_null()) return Value::Null(type);
  if (type.is(kJson)) return FromText(type, Dump(json));
  if (type.is(kArray) || type.is(kStruct)) {
    if (type.is(kArray) ? json.is_array() : json.is_object()) return ItemsFromJson(json, type);
  } else if (type.is(kBool)) {
    if (json.is_boolean()) return Value::Bool(json.get<bool>());
  } else if (json.is_string()) {
    const auto& text = json.get_ref<const std::string&>();
    if (!type.is(kBytes)) return FromText(type, text);
    if (std::optional<std::string> bytes = Base64Decode(text)) return {type, *std::move(bytes)};
  } else if (json.is_number() && type.is_number()) {
    const auto number = json.get<double>();
    if (type.is(kFloat64)) return Value::Float64(number);
    if (type.is(kInt64) && std::trunc(number) == number && std::abs(number) < kExactIntegers)
      return Value::Int64(static_cast<int64_t>(number));
    return FromText(type, Dump(json));
  }
  throw QueryError(fmt::format("{:.100} is not a value of type {}", Dump(json), type.ToString()));
}

}  // namespace nq::sql::json
