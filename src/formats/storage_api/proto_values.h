#pragma once

#include <functional>
#include <string>

#include "engine/vector.h"
#include "types/schema.h"

namespace google::protobuf {
class FieldDescriptor;
class Message;
}  // namespace google::protobuf

namespace nq::formats {

// Stores one value of a message's field: its only one or, if it is repeated, the one at `index`. Throws
// Invalid for a value that the column cannot hold.
using PutProtoValue = std::function<void(const google::protobuf::Message& message, int index,
                                         engine::VectorWriter& out, size_t row)>;

// For a column that is no STRUCT or RANGE, and that outlives the result. Throws Invalid if the types do not
// match.
PutProtoValue ProtoScalar(const google::protobuf::FieldDescriptor& field, const Field& column,
                          const std::string& path);

[[noreturn]] void ThrowProtoMismatch(const google::protobuf::FieldDescriptor& field, const Field& column,
                                     const std::string& path);

}  // namespace nq::formats
