#include "model/json_codec.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/json_bag.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "types/schema.h"

namespace nq {

void JsonCodec::Nested(std::string_view key, const std::function<void(JsonCodec&)>& members) {
  Json object;
  JsonCodec inner(reading() ? &ObjectOrEmpty(*in_, key) : nullptr, &object);
  members(inner);
  if (!object.empty()) (*out_)[key] = std::move(object);
}

void JsonCodec::Echoed(JsonBag& bag, std::initializer_list<std::string_view> keys) {
  if (!reading()) return out_->update(bag.json());
  for (const std::string_view key : keys) {
    if (const Json* value = FindMember(*in_, key)) bag = bag.With(std::string(key), *value);
  }
}

bool JsonCodec::IsBlank(const Json& json) {
  return json.is_string() ? json.get_ref<const std::string&>().empty() : json.empty();
}

void JsonCodec::CheckPresent(std::string_view key) const {
  if (FindMember(*in_, key) == nullptr) throw Invalid(fmt::format("Required parameter is missing: {}", key));
}

bool JsonCodec::IsUnspecified(std::string_view key) const {
  return FindString(*in_, key)->ends_with("_UNSPECIFIED");
}

void JsonCodec::ReadMember(const Json& owner, std::string_view key, std::string& value) {
  value = *FindString(owner, key);
}

void JsonCodec::ReadMember(const Json& owner, std::string_view key, int64_t& value) {
  value = *FindInt(owner, key);
}

void JsonCodec::ReadMember(const Json& owner, std::string_view key, int& value) {
  value = static_cast<int>(std::clamp<int64_t>(*FindInt(owner, key), INT32_MIN, INT32_MAX));
}

void JsonCodec::ReadMember(const Json& owner, std::string_view key, bool& value) {
  value = *FindBool(owner, key);
}

void JsonCodec::ReadMember(const Json& owner, std::string_view key, std::vector<std::string>& value) {
  value = StringList(owner, key);
}

void JsonCodec::ReadMember(const Json& owner, std::string_view key, Labels& value) {
  const Json& pairs = RequireObject(owner, key);
  for (const auto& pair : pairs.items()) {
    if (auto text = FindString(pairs, pair.key())) value.emplace_back(pair.key(), *std::move(text));
  }
}

void JsonCodec::ReadMember(const Json& owner, std::string_view key, Schema& value) {
  value = SchemaFromJson(RequireObject(owner, key));
}

void JsonCodec::ReadMember(const Json& owner, std::string_view key, JsonBag& value) {
  value = JsonBag(RequireObject(owner, key));
}

size_t JsonCodec::ReadChoice(const Json& owner, std::string_view key,
                             const std::vector<std::string_view>& names) {
  const std::string given = *FindString(owner, key);
  const auto found = std::ranges::find(names, AsciiUpper(given));
  if (found == names.end())
    throw Invalid(fmt::format("Invalid value for {}: {} is not a valid value", key, given));
  return found - names.begin();
}

const Json& JsonCodec::ObjectAmong(std::string_view key, const Json& item) {
  if (!item.is_object())
    throw Invalid(fmt::format("Invalid value for {}: expected objects, got {}", key, item.type_name()));
  return item;
}

Json JsonCodec::ValueOf(const Labels& value) {
  Json pairs = Json::object();
  for (const auto& [key, text] : value) pairs[key] = text;
  return pairs;
}

}  // namespace nq
