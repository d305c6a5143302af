#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

// Reads JSON as Google's APIs do: null is absent, and numbers and booleans may come as strings.
// A member of the wrong kind throws Invalid, naming it.
namespace nq {

// Throws Invalid on bad syntax, or nesting past limits::kJsonDepth.
Json ParseJson(std::string_view text);
// Never throws: bytes that are not UTF-8 become U+FFFD.
std::string Dump(const Json& json);

const Json* FindMember(const Json& object, std::string_view key);
std::optional<std::string> FindString(const Json& object, std::string_view key);
std::optional<int64_t> FindInt(const Json& object, std::string_view key);
std::optional<bool> FindBool(const Json& object, std::string_view key);
const Json* FindObject(const Json& object, std::string_view key);
const Json& ObjectOrEmpty(const Json& object, std::string_view key);
const Json& ArrayOrEmpty(const Json& object, std::string_view key);
std::vector<std::string> StringList(const Json& object, std::string_view key);

std::string RequireString(const Json& object, std::string_view key);
const Json& RequireObject(const Json& object, std::string_view key);

// Throws Unsupported, as "<owner> with <key>", if one of these members is set to more than false or nothing.
void RefuseMembers(const Json& object, std::string_view owner, std::initializer_list<std::string_view> keys);

}  // namespace nq
