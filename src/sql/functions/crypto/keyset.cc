#include "sql/functions/crypto/keyset.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "platform/chance.h"
#include "sql/functions/json/scan.h"
#include "sql/functions/proto_wire.h"
#include "types/json_text.h"
#include "types/text_form.h"

namespace nq::sql::crypto {
namespace {

using proto::Encode;
using Text = std::string_view;

struct KeyType {
  Text url;
  uint64_t secret_field;
};
// In the order of Cipher.
constexpr KeyType kKeyTypes[] = {{"type.googleapis.com/google.crypto.tink.AesGcmKey", 3},
                                 {"type.googleapis.com/google.crypto.tink.AesSivKey", 2},
                                 {"type.googleapis.com/google.crypto.tink.AesCbcPkcsKey", 2}};

// The names of Tink's enumerations, from 0.
constexpr Text kStatuses[] = {"UNKNOWN_STATUS", "ENABLED", "DISABLED", "DESTROYED"};
constexpr Text kPrefixTypes[] = {"UNKNOWN_PREFIX", "TINK", "LEGACY", "RAW", "CRUNCHY"};
constexpr Text kMaterials[] = {"UNKNOWN_KEYMATERIAL", "SYMMETRIC", "ASYMMETRIC_PRIVATE", "ASYMMETRIC_PUBLIC",
                               "REMOTE"};

Error Malformed() { return QueryError("Invalid keyset: it is not a serialized Tink keyset"); }

std::vector<proto::Field> ReadMessage(Text message) {
  auto fields = proto::Fields(message);
  return fields ? std::move(*fields) : throw Malformed();
}

proto::Field FindField(Text message, uint64_t number) {
  for (const proto::Field& field : ReadMessage(message)) {
    if (field.number == number) return field;
  }
  return {};
}

Text NameOf(std::span<const Text> names, uint64_t number) {
  return names[number < names.size() ? number : 0];
}

Text JsonMember(Text object, Text name) {
  const auto member = json::FindMember(object, name);
  if (!member) throw QueryError(fmt::format("Invalid keyset: its JSON lacks \"{}\"", name));
  return *json::FirstValue(*member);
}

std::string JsonText(Text object, Text name) {
  const Text value = JsonMember(object, name);
  return json::KindOf(value) == json::Kind::kString ? json::Unquote(value) : std::string(value);
}

uint64_t JsonNumber(Text object, Text name, std::span<const Text> names = {}) {
  const std::string text = JsonText(object, name);
  if (const auto found = std::ranges::find(names, text); found != names.end()) return found - names.begin();
  if (const auto number = ParseInt64(text)) return static_cast<uint32_t>(*number);
  throw QueryError(fmt::format("Invalid keyset: \"{}\" cannot be {}", name, text));
}

}  // namespace

std::optional<Cipher> Key::cipher() const {
  const auto* found = std::ranges::find(kKeyTypes, type_url, &KeyType::url);
  return found == std::end(kKeyTypes) ? std::nullopt : std::optional(static_cast<Cipher>(found - kKeyTypes));
}

std::string Key::Secret() const {
  return std::string(FindField(value, kKeyTypes[static_cast<int>(cipher().value())].secret_field).bytes);
}

std::string Key::Prefix() const {
  if (prefix_type == kNoPrefix) return "";
  std::string prefix(1, prefix_type == kTinkPrefix ? '\1' : '\0');
  for (int shift = 24; shift >= 0; shift -= 8) prefix += static_cast<char>(id >> shift);
  return prefix;
}

Keyset Keyset::Parse(Text bytes) {
  Keyset keyset{FindField(bytes, 1).integer};
  for (const auto& [number, size, key] : ReadMessage(bytes)) {
    if (number != 2) continue;
    const Text data = FindField(key, 1).bytes;
    keyset.keys.push_back({std::string(FindField(data, 1).bytes), std::string(FindField(data, 2).bytes),
                           FindField(data, 3).integer, FindField(key, 2).integer, FindField(key, 3).integer,
                           FindField(key, 4).integer});
    if (!IsValidUtf8(keyset.keys.back().type_url)) throw Malformed();
  }
  return keyset;
}

std::string Keyset::Serialize() const {
  std::string out = primary_id == 0 ? "" : Encode(1, primary_id);
  for (const Key& key : keys) {
    const std::string data = Encode(1, key.type_url) + Encode(2, key.value) + Encode(3, key.material);
    out +=
        Encode(2, Encode(1, data) + Encode(2, key.status) + Encode(3, key.id) + Encode(4, key.prefix_type));
  }
  return out;
}

Keyset Keyset::FromJson(Text text) {
  const std::string object = NormalizeJson(text);
  const Text keys = JsonMember(object, "key");
  if (json::KindOf(keys) != json::Kind::kArray) throw Malformed();
  Keyset keyset{JsonNumber(object, "primaryKeyId")};
  for (const auto& [unused, key] : json::Members(keys)) {
    const Text data = JsonMember(key, "keyData");
    const auto value = Base64Decode(JsonText(data, "value"));
    if (!value) throw Malformed();
    keyset.keys.push_back({JsonText(data, "typeUrl"), *value, JsonNumber(data, "keyMaterialType", kMaterials),
                           JsonNumber(key, "status", kStatuses), JsonNumber(key, "keyId"),
                           JsonNumber(key, "outputPrefixType", kPrefixTypes)});
  }
  return keyset;
}

std::string Keyset::ToJson() const {
  std::vector<std::string> items;
  items.reserve(keys.size());
  for (const Key& key : keys) {
    std::string url;
    AppendJsonString(key.type_url, url);
    items.push_back(fmt::format(R"({{"keyData":{{"keyMaterialType":"{}","typeUrl":{},"value":"{}"}},)"
                                R"("keyId":{},"outputPrefixType":"{}","status":"{}"}})",
                                NameOf(kMaterials, key.material), url, Base64Encode(key.value), key.id,
                                NameOf(kPrefixTypes, key.prefix_type), NameOf(kStatuses, key.status)));
  }
  return fmt::format(R"({{"key":[{}],"primaryKeyId":{}}})", Join(items, ","), primary_id);
}

const Key& Keyset::Primary() const {
  const auto found = std::ranges::find(keys, primary_id, &Key::id);
  if (found == keys.end() || found->status != Key::kEnabled)
    throw QueryError("Invalid keyset: it has no enabled primary key");
  return *found;
}

const Key& Keyset::Add(Cipher cipher, Text secret, uint64_t prefix_type) {
  const KeyType& type = kKeyTypes[static_cast<int>(cipher)];
  uint64_t id = 0;
  while (id == 0 || std::ranges::count(keys, id, &Key::id) > 0) id = *ParseInt64("0x" + RandomHex(8));
  return keys.emplace_back(Key{.type_url = std::string(type.url),
                               .value = Encode(type.secret_field, secret),
                               .id = id,
                               .prefix_type = prefix_type});
}

}  // namespace nq::sql::crypto
