#include "warehouse/ai/call_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "types/text_form.h"
#include "warehouse/options/lenient_json.h"

namespace nq::warehouse {

std::optional<Value> CallSettings::Take(std::string_view name) {
  const auto found = std::ranges::find(unread_, name, &std::pair<std::string, Value>::first);
  if (found == unread_.end()) return std::nullopt;
  Value value = std::move(found->second);
  unread_.erase(found);
  return value;
}

std::optional<Value> CallSettings::Take(std::string_view name, const Type& type) {
  std::optional<Value> value = Take(name);
  if (!value || value->type().Equivalent(type)) return value;
  if (type.is(TypeKind::kFloat64) && value->type().is_number()) return FromText(type, ToText(*value));
  if (type.is(TypeKind::kArray) && value->type().is(TypeKind::kArray) && value->items().empty()) return value;
  throw Invalid(
      fmt::format("{} must be of type {}, not {}", name, type.ToString(), value->type().ToString()));
}

std::optional<std::string> CallSettings::Text(std::string_view name) {
  const std::optional<Value> value = Take(name, TypeKind::kString);
  return value ? std::optional(value->string()) : std::nullopt;
}

std::optional<bool> CallSettings::Flag(std::string_view name) {
  const std::optional<Value> value = Take(name, TypeKind::kBool);
  return value ? std::optional(value->boolean()) : std::nullopt;
}

std::optional<int64_t> CallSettings::Count(std::string_view name, int64_t most) {
  const std::optional<Value> value = Take(name, TypeKind::kInt64);
  if (!value) return std::nullopt;
  if (value->int64() < 1 || value->int64() > most)
    throw Invalid(fmt::format("{} must be from 1 to {}", name, most));
  return value->int64();
}

std::optional<double> CallSettings::Number(std::string_view name, double most) {
  const std::optional<Value> value = Take(name, TypeKind::kFloat64);
  if (!value) return std::nullopt;
  if (value->float64() >= 0 && value->float64() <= most) return value->float64();
  throw Invalid(fmt::format("{} must be from 0 to {}", name, most));
}

std::optional<std::string> CallSettings::Choice(std::string_view name,
                                                std::initializer_list<std::string_view> choices) {
  const std::optional<std::string> text = Text(name);
  if (!text) return std::nullopt;
  if (std::ranges::count(choices, AsciiUpper(*text)) != 0) return AsciiUpper(*text);
  throw Invalid(fmt::format("{} must be one of {}, not {}", name,
                            fmt::join(choices.begin(), choices.end(), ", "), *text));
}

Json CallSettings::ModelParameters() {
  const std::optional<Value> value = Take("model_params");
  if (!value) return nullptr;
  if (!value->type().is(TypeKind::kJson) && !value->type().is(TypeKind::kString))
    throw Invalid("model_params must be a JSON object");
  Json parameters;
  try {
    parameters = ParseLenientObject(value->string());
  } catch (const Error& error) {
    throw Invalid("model_params must be a JSON object: " + error.message);
  }
  if (parameters.contains("contents"))
    throw Invalid("model_params cannot have contents, which the prompt gives");
  return parameters;
}

void CallSettings::SkipRequestType() { Choice("request_type", {"DEDICATED", "SHARED", "UNSPECIFIED"}); }

void CallSettings::SkipTaskType() {
  Choice("task_type", {"RETRIEVAL_QUERY", "RETRIEVAL_DOCUMENT", "SEMANTIC_SIMILARITY", "CLASSIFICATION",
                       "CLUSTERING", "QUESTION_ANSWERING", "FACT_VERIFICATION", "CODE_RETRIEVAL_QUERY"});
}

void CallSettings::Finish() const {
  if (!unread_.empty()) throw Invalid("Found unsupported setting field " + unread_[0].first);
}

}  // namespace nq::warehouse
