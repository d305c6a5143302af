#pragma once

#include <optional>
#include <string>

#include "types/value.h"

// A kernel has one result type, so the result of a user's function leaves its kernel as BYTES: a scalar as
// its text, and an ARRAY or STRUCT as its items, each after its size. Nothing stands for NULL.
namespace nq::sql {

void PackItem(const std::optional<std::string>& item, std::string& out);
std::optional<std::string> PackValue(const Value& value);

// The engine's SQL for the value, from that of the BYTES, which is evaluated once.
std::string UnpackSql(const std::string& packed, const Type& type);

}  // namespace nq::sql
