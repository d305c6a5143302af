#include "formats/datastore/datastore_entity.h"

#include <absl/crc/crc32c.h>
#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>

#include <bit>
#include <cstring>

#include "base/error.h"
#include "base/limits.h"
#include "formats/bytes/text_stream.h"
#include "types/civil.h"

namespace nq::formats {
namespace {

using Wire = google::protobuf::UnknownField;
using Message = google::protobuf::UnknownFieldSet;

constexpr size_t kLogBlockBytes = size_t{32} * 1024;
constexpr size_t kLogHeaderBytes = 7;
enum LogRecordType : char { kPadding, kWhole, kFirst, kMiddle, kLast };

constexpr size_t kStringBytes = size_t{64} * 1024;
enum Meaning { kTimestampMeaning = 7, kBlob = 14, kByteString = 16, kEmbeddedEntity = 19, kEmptyList = 24 };

Error Corrupt() { return Invalid("The Datastore backup is truncated or corrupt."); }

uint32_t MaskedChecksum(std::string_view bytes) {
  return std::rotr(static_cast<uint32_t>(absl::ComputeCrc32c(bytes)), 15) + 0xA282EAD8;
}

std::unique_ptr<Message> Parse(std::string_view bytes) {
  auto message = std::make_unique<Message>();
  if (!message->ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) throw Corrupt();
  return message;
}

std::vector<const Wire*> All(const Message& message, int number, Wire::Type type) {
  std::vector<const Wire*> found;
  for (int i = 0; i < message.field_count(); ++i) {
    if (message.field(i).number() == number && message.field(i).type() == type)
      found.push_back(&message.field(i));
  }
  return found;
}

const Wire* Find(const Message& message, int number, Wire::Type type) {
  const std::vector<const Wire*> found = All(message, number, type);
  return found.empty() ? nullptr : found.back();
}

std::string_view Text(const Message& message, int number) {
  const Wire* field = Find(message, number, Wire::TYPE_LENGTH_DELIMITED);
  return field != nullptr ? field->length_delimited() : std::string_view();
}

int64_t Number(const Message& message, int number) {
  const Wire* field = Find(message, number, Wire::TYPE_VARINT);
  return field != nullptr ? static_cast<int64_t>(field->varint()) : 0;
}

double Double(const Message& message, int number) {
  const Wire* field = Find(message, number, Wire::TYPE_FIXED64);
  return field != nullptr ? std::bit_cast<double>(field->fixed64()) : 0;
}

Property StringProperty(std::string name, std::string_view text) {
  size_t length = std::min(text.size(), kStringBytes);
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  return {std::move(name), false, "string", Value::String(RepairUtf8(text.substr(0, length)))};
}

// A path element has the kind, the id and the name in three fields from `kind_number` on.
Property KeyOf(const Message& reference, const std::vector<const Wire*>& elements, int kind_number) {
  std::string path;
  Property kind = StringProperty("kind", "");
  Property name{"name", false, "string", Value::Null(TypeKind::kString)};
  Property id{"id", false, "integer", Value::Null(TypeKind::kInt64)};
  for (const Wire* wire : elements) {
    const Message& element = wire->group();
    const std::string_view text = Text(element, kind_number + 2);
    const int64_t number = Number(element, kind_number + 1);
    kind = StringProperty("kind", Text(element, kind_number));
    name.scalar = text.empty() ? Value::Null(TypeKind::kString) : Value::String(RepairUtf8(text));
    id.scalar = text.empty() ? Value::Int64(number) : Value::Null(TypeKind::kInt64);
    path += fmt::format("{}\"{}\", {}", path.empty() ? "" : ", ", kind.scalar.string(),
                        text.empty() ? std::to_string(number) : fmt::format("\"{}\"", text));
  }
  return {
      .type = "key",
      .members = {StringProperty("namespace", Text(reference, 20)),
                  StringProperty("app", Text(reference, 13)), StringProperty("path", path), kind, name, id}};
}

std::vector<Property> EntityOf(std::string_view bytes, int depth);

Property ValueOf(const Message& value, int64_t meaning, int depth) {
  if (Find(value, 1, Wire::TYPE_VARINT) != nullptr) {
    const int64_t number = Number(value, 1);
    if (meaning != kTimestampMeaning) return {.type = "integer", .scalar = Value::Int64(number)};
    if (!IsValidTimestamp(number)) throw Corrupt();
    return {.type = "date_time", .scalar = Value(TypeKind::kTimestamp, number)};
  }
  if (Find(value, 2, Wire::TYPE_VARINT) != nullptr)
    return {.type = "boolean", .scalar = Value::Bool(Number(value, 2) != 0)};
  if (Find(value, 3, Wire::TYPE_LENGTH_DELIMITED) != nullptr) {
    const std::string_view bytes = Text(value, 3);
    if (meaning == kEmbeddedEntity) return {.type = "entity", .members = EntityOf(bytes, depth + 1)};
    if (meaning != kBlob && meaning != kByteString) return StringProperty("", bytes);
    return {.type = "blob", .scalar = Value(TypeKind::kBytes, std::string(bytes.substr(0, kStringBytes)))};
  }
  if (Find(value, 4, Wire::TYPE_FIXED64) != nullptr)
    return {.type = "float", .scalar = Value::Float64(Double(value, 4))};
  if (const Wire* point = Find(value, 5, Wire::TYPE_GROUP)) {
    return {.type = "geo_point",
            .members = {{"lat", false, "float", Value::Float64(Double(point->group(), 6))},
                        {"long", false, "float", Value::Float64(Double(point->group(), 7))}}};
  }
  if (const Wire* user = Find(value, 8, Wire::TYPE_GROUP)) {
    return {.type = "user",
            .members = {StringProperty("email", Text(user->group(), 9)),
                        StringProperty("userid", Text(user->group(), 19))}};
  }
  if (const Wire* key = Find(value, 12, Wire::TYPE_GROUP))
    return KeyOf(key->group(), All(key->group(), 14, Wire::TYPE_GROUP), 15);
  return {};
}

std::vector<Property> EntityOf(std::string_view bytes, int depth) {
  if (depth > limits::kRecordDepth) throw Invalid("An entity is nested too deeply.");
  const auto entity = Parse(bytes);
  std::vector<Property> properties;
  // Fields 14 and 15 hold the indexed and the unindexed properties.
  for (int i = 0; i < entity->field_count(); ++i) {
    const Wire& wire = entity->field(i);
    if ((wire.number() != 14 && wire.number() != 15) || wire.type() != Wire::TYPE_LENGTH_DELIMITED) continue;
    const auto message = Parse(wire.length_delimited());
    const int64_t meaning = Number(*message, 1);
    Property& property = properties.emplace_back(ValueOf(*Parse(Text(*message, 5)), meaning, depth));
    property.name = RepairUtf8(Text(*message, 3));
    property.multiple = Number(*message, 4) != 0 || meaning == kEmptyList;
  }
  const auto reference = Parse(Text(*entity, 13));
  const auto path = Parse(Text(*reference, 14));
  if (const std::vector<const Wire*> elements = All(*path, 1, Wire::TYPE_GROUP); !elements.empty()) {
    properties.emplace_back(KeyOf(*reference, elements, 2)).name = "__key__";
  } else if (depth == 0) {
    throw Corrupt();
  }
  return properties;
}

}  // namespace

std::vector<std::string> DatastoreOutputNames(const stores::ObjectReader& metadata) {
  if (metadata.size() > static_cast<int64_t>(limits::kValueBytes)) throw Corrupt();
  const auto message = Parse(metadata.Read(0, metadata.size()));
  const std::vector<const Wire*> kinds = All(*message, 2, Wire::TYPE_LENGTH_DELIMITED);
  if (kinds.empty()) throw Corrupt();
  std::vector<std::string> names;
  for (const Wire* wire : kinds) {
    const auto kind = Parse(wire->length_delimited());
    for (const Wire* file : All(*kind, 2, Wire::TYPE_LENGTH_DELIMITED)) {
      const std::string_view path = file->length_delimited();
      names.push_back(RepairUtf8(path.substr(path.rfind('/') + 1)));
    }
  }
  return names;
}

std::optional<std::string> LogReader::Next() {
  std::optional<std::string> record;
  while (true) {
    if (block_.size() - position_ < kLogHeaderBytes) {
      if (next_block_ >= file_->size()) {
        const bool cut_in_header = block_.size() < kLogBlockBytes && position_ < block_.size();
        if (record || cut_in_header) throw Corrupt();
        return std::nullopt;
      }
      block_ = file_->Read(next_block_, kLogBlockBytes);
      next_block_ += kLogBlockBytes;
      position_ = 0;
      continue;
    }
    uint32_t checksum = 0;
    uint16_t length = 0;
    std::memcpy(&checksum, &block_[position_], sizeof checksum);
    std::memcpy(&length, &block_[position_ + sizeof checksum], sizeof length);
    const std::string_view typed =
        std::string_view(block_).substr(position_ + kLogHeaderBytes - 1, length + 1);
    const char type = typed[0];
    if (type == kPadding && length == 0 && checksum == 0) {
      position_ = block_.size();
      continue;
    }
    const bool continues = type == kMiddle || type == kLast;
    if (typed.size() <= length || MaskedChecksum(typed) != checksum || continues != record.has_value())
      throw Corrupt();
    position_ += kLogHeaderBytes + length;
    if (!record) record.emplace();
    record->append(typed.substr(1));
    if (record->size() > limits::kValueBytes) throw Corrupt();
    if (type == kWhole || type == kLast) return record;
  }
}

std::vector<Property> ParseEntity(std::string_view record) { return EntityOf(record, 0); }

}  // namespace nq::formats
