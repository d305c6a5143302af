#include "formats/storage_api/proto_values.h"

#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "formats/cells/typed_values.h"
#include "types/text_form.h"

namespace nq::formats {
namespace {

using engine::VectorWriter;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using enum TypeKind;

// Reflection has a getter for each type, and another for repeated fields.
#define NQ_GET(Type)                                                                        \
  (field.is_repeated() ? message.GetReflection()->GetRepeated##Type(message, &field, index) \
                       : message.GetReflection()->Get##Type(message, &field))

Int128 GetInteger(const Message& message, const FieldDescriptor& field, int index = 0) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL:
      return NQ_GET(Bool) ? 1 : 0;
    case FieldDescriptor::CPPTYPE_INT32:
      return NQ_GET(Int32);
    case FieldDescriptor::CPPTYPE_UINT32:
      return NQ_GET(UInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return NQ_GET(UInt64);
    case FieldDescriptor::CPPTYPE_ENUM:
      return NQ_GET(EnumValue);
    default:
      return NQ_GET(Int64);
  }
}

double GetDouble(const Message& message, const FieldDescriptor& field, int index) {
  return field.cpp_type() == FieldDescriptor::CPPTYPE_FLOAT ? NQ_GET(Float) : NQ_GET(Double);
}

std::string GetText(const Message& message, const FieldDescriptor& field, int index) {
  return field.enum_type() != nullptr ? std::string(NQ_GET(Enum)->name()) : NQ_GET(String);
}

const Message& GetMessage(const Message& message, const FieldDescriptor& field, int index) {
  return NQ_GET(Message);
}

#undef NQ_GET

// The bit fields of CivilTimeEncoder: from the top, year, month, day, hour, minute, second and microsecond.
std::optional<int64_t> UnpackCivil(int64_t packed, TypeKind kind) {
  const auto take = [&packed](int bits) { return std::exchange(packed, packed >> bits) & ((1 << bits) - 1); };
  const int64_t micros = take(20);
  const int64_t second = take(6);
  const int64_t minute = take(6);
  const int64_t hour = take(5);
  if (micros >= kMicrosPerSecond || second > 59 || minute > 59 || hour > 23) return std::nullopt;
  const int64_t time = hour * kMicrosPerHour + minute * kMicrosPerMinute + second * kMicrosPerSecond + micros;
  if (kind == kTime) return packed == 0 ? std::optional(time) : std::nullopt;
  const int64_t day = take(5);
  const int64_t month = take(4);
  const std::optional<int32_t> date = DateFromCivil(packed, month, day);
  return date ? std::optional(*date * kMicrosPerDay + time) : std::nullopt;
}

bool IsDecimal(TypeKind kind) { return kind == kNumeric || kind == kBigNumeric; }

// Each of the From functions gives nothing if BigQuery takes no such field for the column.
PutProtoValue FromInteger(const FieldDescriptor& field, const Field& column, const std::string& path) {
  const TypeKind kind = column.kind;
  const bool is_int64 = field.cpp_type() == FieldDescriptor::CPPTYPE_INT64;
  if (kind == kBool) {
    return [&field](const Message& message, int index, VectorWriter& out, size_t row) {
      out.Set(row, GetInteger(message, field, index) != 0);
    };
  }
  if (IsDecimal(kind)) {
    return [&field, converter = ValueConverter({kNumeric}, column, path)](const Message& message, int index,
                                                                          VectorWriter& out, size_t row) {
      converter.PutDecimal(GetInteger(message, field, index), out, row);
    };
  }
  if ((kind == kTime || kind == kDatetime) && is_int64) {
    return [&field, kind, converter = ValueConverter({kInt64}, column, path)](
               const Message& message, int index, VectorWriter& out, size_t row) {
      const auto packed = static_cast<int64_t>(GetInteger(message, field, index));
      const std::optional<int64_t> micros = UnpackCivil(packed, kind);
      if (!micros) converter.Refuse(std::to_string(packed));
      out.Set(row, *micros);
    };
  }
  if ((kind != kInt64 && kind != kDate && kind != kTimestamp) ||
      field.cpp_type() == FieldDescriptor::CPPTYPE_UINT64)
    return {};
  return [&field, converter = ValueConverter({kInt64}, column, path)](const Message& message, int index,
                                                                      VectorWriter& out, size_t row) {
    converter.PutInt(static_cast<int64_t>(GetInteger(message, field, index)), out, row);
  };
}

PutProtoValue FromDouble(const FieldDescriptor& field, const Field& column, const std::string& path) {
  if (column.kind == kFloat64) {
    return [&field](const Message& message, int index, VectorWriter& out, size_t row) {
      out.Set(row, GetDouble(message, field, index));
    };
  }
  if (!IsDecimal(column.kind)) return {};
  return [&field, kind = column.kind, converter = ValueConverter({kString}, column, path)](
             const Message& message, int index, VectorWriter& out, size_t row) {
    const double value = GetDouble(message, field, index);
    const std::string text = field.cpp_type() == FieldDescriptor::CPPTYPE_FLOAT
                                 ? fmt::to_string(static_cast<float>(value))
                                 : fmt::to_string(value);
    const auto store = [&](const auto& rounded) {
      if (!rounded) converter.Refuse(text);
      out.Set(row, *rounded);
    };
    kind == kNumeric ? store(ParseNumeric(text)) : store(ParseBigNumeric(text));
  };
}

PutProtoValue FromText(const FieldDescriptor& field, const Field& column, const std::string& path) {
  const TypeKind kind = column.kind;
  const bool is_bytes = field.type() == FieldDescriptor::TYPE_BYTES;
  if (is_bytes && IsDecimal(kind)) {
    const FileType scaled{.kind = kNumeric, .scale = kind == kNumeric ? Numeric::kScale : BigNumeric::kScale};
    return [&field, converter = ValueConverter(scaled, column, path)](const Message& message, int index,
                                                                      VectorWriter& out, size_t row) {
      std::string digits = GetText(message, field, index);  // little-endian
      std::ranges::reverse(digits);
      converter.PutBytes(digits, out, row);
    };
  }
  if (is_bytes ? kind != kBytes : kind == kInt64 || kind == kFloat64 || kind == kBool) return {};
  return [&field, converter = ValueConverter({kString}, column, path)](const Message& message, int index,
                                                                       VectorWriter& out, size_t row) {
    converter.PutBytes(GetText(message, field, index), out, row);
  };
}

// Clients copy Google's well-known types into their own descriptor, as google_protobuf_Timestamp.
PutProtoValue FromWellKnown(const FieldDescriptor& field, const Field& column, const std::string& path) {
  static const RE2 kWellKnown(R"((?:.*\.)?google[._]protobuf[._](\w+))");
  const google::protobuf::Descriptor& type = *field.message_type();
  const FieldDescriptor* first = type.FindFieldByNumber(1);
  const FieldDescriptor* nanos = type.FindFieldByNumber(2);
  std::string name;
  if (!RE2::FullMatch(type.full_name(), kWellKnown, &name) || first == nullptr || first->is_repeated() ||
      first->message_type() != nullptr)
    return {};
  if (name.ends_with("Value")) {
    return [&field, put = ProtoScalar(*first, column, path)](const Message& message, int index,
                                                             VectorWriter& out, size_t row) {
      put(GetMessage(message, field, index), 0, out, row);
    };
  }
  const bool is_interval = name == "Duration" && column.kind == kInterval;
  if (!(is_interval || (name == "Timestamp" && column.kind == kTimestamp)) || nanos == nullptr ||
      nanos->is_repeated() || first->cpp_type() != FieldDescriptor::CPPTYPE_INT64 ||
      nanos->cpp_type() != FieldDescriptor::CPPTYPE_INT32) {
    return {};
  }
  return [&field, first, nanos, is_interval, converter = ValueConverter({kString}, column, path)](
             const Message& message, int index, VectorWriter& out, size_t row) {
    const Message& time = GetMessage(message, field, index);
    const Int128 micros = GetInteger(time, *first) * kMicrosPerSecond + GetInteger(time, *nanos) / 1000;
    const std::optional<Interval> interval = Interval::Make(0, 0, micros);
    if (!interval || !(is_interval || IsValidTimestamp(interval->micros)))
      converter.Refuse(fmt::to_string(micros));
    is_interval ? out.Set(row, *interval) : out.Set(row, interval->micros);
  };
}

PutProtoValue FromAny(const FieldDescriptor& field, const Field& column, const std::string& path) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return FromWellKnown(field, column, path);
    case FieldDescriptor::CPPTYPE_STRING:
      return FromText(field, column, path);
    case FieldDescriptor::CPPTYPE_DOUBLE:
    case FieldDescriptor::CPPTYPE_FLOAT:
      return FromDouble(field, column, path);
    case FieldDescriptor::CPPTYPE_ENUM:
      if (column.kind == kString) return FromText(field, column, path);
      return column.kind == kInt64 ? FromInteger(field, column, path) : nullptr;
    case FieldDescriptor::CPPTYPE_BOOL:
      return column.kind == kBool ? FromInteger(field, column, path) : nullptr;
    default:
      return FromInteger(field, column, path);
  }
}

}  // namespace

PutProtoValue ProtoScalar(const FieldDescriptor& field, const Field& column, const std::string& path) {
  PutProtoValue put = FromAny(field, column, path);
  if (!put) ThrowProtoMismatch(field, column, path);
  return put;
}

void ThrowProtoMismatch(const FieldDescriptor& field, const Field& column, const std::string& path) {
  throw Invalid(
      fmt::format("The proto field mismatched with BigQuery field at {}, the proto field type {}{}, BigQuery "
                  "field type {}{}",
                  path, field.is_repeated() ? "repeated " : "", std::string_view(field.type_name()),
                  column.mode == Mode::kRepeated ? "REPEATED " : "", RestTypeName(column.kind)));
}

}  // namespace nq::formats
