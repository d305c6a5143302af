#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/json_bag.h"
#include "base/json_fields.h"
#include "types/schema.h"

namespace nq {

// Text by key, in the order in which it was given.
using Labels = std::vector<std::pair<std::string, std::string>>;

// Reads a JSON object into a struct, or writes one from it, as Google's APIs spell them. A struct lists its
// members once for both directions, in a function `void Transcode(JsonCodec&, T&)`. An enum lists its names,
// in order, in `std::vector<std::string_view> NamesOf(T)`. Reading throws Invalid, and names the member.
class JsonCodec {
 public:
  template <typename T>
  static T Read(const Json& object, T value = {}) {
    JsonCodec codec(&object, nullptr);
    Transcode(codec, value);
    return value;
  }

  template <typename T>
  static Json Write(const T& value) {
    Json object = Json::object();
    JsonCodec codec(nullptr, &object);
    Transcode(codec, const_cast<T&>(value));  // which only reading changes
    return object;
  }

  bool reading() const { return in_ != nullptr; }
  // For what the calls below cannot say. Each is valid in its own direction only.
  const Json& in() const { return *in_; }
  Json& out() const { return *out_; }

  // A member that may be absent. Empty text, lists and objects are not written, unless they are in an
  // optional.
  template <typename T>
  void Member(std::string_view key, T& value) {
    if (reading()) {
      if (FindMember(*in_, key) != nullptr) ReadMember(*in_, key, value);
    } else if (Json json = ValueOf(value); !IsBlank(json)) {
      (*out_)[key] = std::move(json);
    }
  }

  template <typename T>
  void Member(std::string_view key, std::optional<T>& value) {
    const bool is_there = reading()
                              ? FindMember(*in_, key) != nullptr && !(std::is_enum_v<T> && IsUnspecified(key))
                              : value.has_value();
    if (is_there) Required(key, reading() ? value.emplace() : *value);
  }

  template <typename T>
  void Required(std::string_view key, T& value) {
    if (reading()) {
      CheckPresent(key);
      ReadMember(*in_, key, value);
    } else {
      (*out_)[key] = ValueOf(value);
    }
  }

  // An object whose members are those of the same struct.
  void Nested(std::string_view key, const std::function<void(JsonCodec&)>& members);
  // Members that mean nothing here. They are kept as they came, and written back.
  void Echoed(JsonBag& bag, std::initializer_list<std::string_view> keys);

 private:
  JsonCodec(const Json* in, Json* out) : in_(in), out_(out) {}

  static bool IsBlank(const Json& json);
  void CheckPresent(std::string_view key) const;
  bool IsUnspecified(std::string_view key) const;

  static void ReadMember(const Json& owner, std::string_view key, std::string& value);
  static void ReadMember(const Json& owner, std::string_view key, int64_t& value);
  static void ReadMember(const Json& owner, std::string_view key, int& value);
  static void ReadMember(const Json& owner, std::string_view key, bool& value);
  static void ReadMember(const Json& owner, std::string_view key, std::vector<std::string>& value);
  static void ReadMember(const Json& owner, std::string_view key, Labels& value);
  static void ReadMember(const Json& owner, std::string_view key, Schema& value);
  static void ReadMember(const Json& owner, std::string_view key, JsonBag& value);
  static size_t ReadChoice(const Json& owner, std::string_view key,
                           const std::vector<std::string_view>& names);
  static const Json& ObjectAmong(std::string_view key, const Json& item);

  template <typename T>
  static void ReadMember(const Json& owner, std::string_view key, std::vector<T>& items) {
    for (const Json& item : ArrayOrEmpty(owner, key)) items.push_back(Read<T>(ObjectAmong(key, item)));
  }

  template <typename T>
  static void ReadMember(const Json& owner, std::string_view key, T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(ReadChoice(owner, key, NamesOf(value)));
    } else {
      value = Read<T>(RequireObject(owner, key));
    }
  }

  static Json ValueOf(const std::string& value) { return value; }
  static Json ValueOf(int64_t value) { return std::to_string(value); }
  static Json ValueOf(int value) { return value; }
  static Json ValueOf(bool value) { return value; }
  static Json ValueOf(const Labels& value);
  static Json ValueOf(const Schema& value) { return SchemaToJson(value); }
  static Json ValueOf(const JsonBag& value) { return value.json(); }

  template <typename T>
  static Json ValueOf(const std::vector<T>& items) {
    Json list = Json::array();
    for (const T& item : items) list.push_back(ValueOf(item));
    return list;
  }

  template <typename T>
  static Json ValueOf(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      return NamesOf(value).at(static_cast<size_t>(value));
    } else {
      return Write(value);
    }
  }

  const Json* in_;
  Json* out_;
};

// Earlier versions stored some members unchecked. One that cannot be read is only echoed, so that its
// resource still opens. `required` has the members without which none can be read.
template <typename T>
T ReadStored(const Json& object, const Json& required = Json::object()) try {
  return JsonCodec::Read<T>(object);
} catch (const Error&) {
  Json readable = Json::object();
  Json unreadable = Json::object();
  for (const auto& member : object.items()) {
    try {
      JsonCodec::Read<T>(JsonBag(required).With(member.key(), member.value()).json());
      readable[member.key()] = member.value();
    } catch (const Error&) {
      unreadable[member.key()] = member.value();
    }
  }
  T value = JsonCodec::Read<T>(readable);
  unreadable.update(value.echo.json());
  value.echo = JsonBag(std::move(unreadable));
  return value;
}

// Reads what `before` wrote and a user has then changed. What it only echoed, and is unchanged, is not read.
template <typename T>
T ReadRevised(const T& before, Json changed) {
  Json echoed = Json::object();
  for (const auto& member : before.echo.json().items()) {
    if (changed.value(member.key(), Json()) != member.value()) continue;
    echoed[member.key()] = member.value();
    changed.erase(member.key());
  }
  T value = JsonCodec::Read<T>(changed);
  echoed.update(value.echo.json());
  value.echo = JsonBag(std::move(echoed));
  return value;
}

}  // namespace nq
