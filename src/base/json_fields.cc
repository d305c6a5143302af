#include "base/json_fields.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace nq {
namespace {

Error WrongKind(std::string_view key, std::string_view wanted, const Json& value) {
  const std::string shown = value.is_structured() ? value.type_name() : Dump(value);
  return Invalid(fmt::format("Invalid value for {}: expected {}, got {:.200}", key, wanted, shown));
}

Error Missing(std::string_view key) { return Invalid(fmt::format("Required parameter is missing: {}", key)); }

// Checked ahead of parsing, as copying and printing a document recurse.
void CheckDepth(std::string_view text) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      while (++i < text.size() && text[i] != '"') i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == ']' || text[i] == '}') {
      --depth;
    } else if ((text[i] == '[' || text[i] == '{') && ++depth > limits::kJsonDepth) {
      throw Invalid(fmt::format("Invalid JSON: nested deeper than {} levels.", limits::kJsonDepth));
    }
  }
}

}  // namespace

Json ParseJson(std::string_view text) {
  CheckDepth(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    // The library's message quotes the input, which may hold a password.
    throw Invalid(fmt::format("Invalid JSON payload received. Syntax error at byte {}.", error.byte));
  } catch (const Json::out_of_range&) {
    throw Invalid("Invalid JSON payload received. A number is out of range.");
  }
}

std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

const Json* FindMember(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

std::optional<std::string> FindString(const Json& object, std::string_view key) {
  const Json* value = FindMember(object, key);
  if (value == nullptr) return std::nullopt;
  if (value->is_structured()) throw WrongKind(key, "a string", *value);
  return value->is_string() ? value->get<std::string>() : Dump(*value);
}

std::optional<int64_t> FindInt(const Json& object, std::string_view key) {
  const Json* value = FindMember(object, key);
  if (value == nullptr) return std::nullopt;
  if (value->is_number_float()) {
    const auto number = value->get<double>();
    if (number == std::trunc(number) && std::abs(number) < 0x1p63) return static_cast<int64_t>(number);
  }
  int64_t number = 0;
  if (!value->is_structured() && absl::SimpleAtoi(*FindString(object, key), &number)) return number;
  throw WrongKind(key, "an integer", *value);
}

std::optional<bool> FindBool(const Json& object, std::string_view key) {
  const Json* value = FindMember(object, key);
  if (value == nullptr) return std::nullopt;
  if (value->is_boolean()) return value->get<bool>();
  const std::string text = value->is_string() ? AsciiLower(value->get<std::string>()) : "";
  if (text != "true" && text != "false") throw WrongKind(key, "true or false", *value);
  return text == "true";
}

const Json* FindObject(const Json& object, std::string_view key) {
  const Json* value = FindMember(object, key);
  if (value != nullptr && !value->is_object()) throw WrongKind(key, "an object", *value);
  return value;
}

const Json& ObjectOrEmpty(const Json& object, std::string_view key) {
  static const Json kEmpty = Json::object();
  const Json* value = FindObject(object, key);
  return value != nullptr ? *value : kEmpty;
}

const Json& ArrayOrEmpty(const Json& object, std::string_view key) {
  static const Json kEmpty = Json::array();
  const Json* value = FindMember(object, key);
  if (value != nullptr && !value->is_array()) throw WrongKind(key, "an array", *value);
  return value != nullptr ? *value : kEmpty;
}

std::vector<std::string> StringList(const Json& object, std::string_view key) {
  // Google's APIs take a lone value for a list of one, and R sends it so.
  const Json* value = FindMember(object, key);
  if (value != nullptr && value->is_string()) return {value->get<std::string>()};
  std::vector<std::string> list;
  for (const Json& item : ArrayOrEmpty(object, key)) {
    if (!item.is_string()) throw WrongKind(key, "strings", item);
    list.push_back(item.get<std::string>());
  }
  return list;
}

std::string RequireString(const Json& object, std::string_view key) {
  std::string text = FindString(object, key).value_or("");
  if (text.empty()) throw Missing(key);
  return text;
}

const Json& RequireObject(const Json& object, std::string_view key) {
  const Json* value = FindObject(object, key);
  if (value == nullptr) throw Missing(key);
  return *value;
}

void RefuseMembers(const Json& object, std::string_view owner, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const Json* value = FindMember(object, key);
    if (value == nullptr || value->empty() || *value == false) continue;
    if (!value->is_string() || !value->get_ref<const std::string&>().empty())
      throw Unsupported(fmt::format("{} with {}", owner, key));
  }
}

}  // namespace nq
