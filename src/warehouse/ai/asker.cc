#include "warehouse/ai/asker.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/thread_context.h"
#include "sql/functions/json/decode.h"
#include "types/text_form.h"
#include "warehouse/callouts.h"

namespace nq::warehouse {
namespace {

Value JsonValue(const Json& json) { return FromText(TypeKind::kJson, Dump(json)); }

// Like CONCAT, it is NULL if any part is.
std::optional<std::string> PromptText(const Value& prompt) {
  if (prompt.is_null()) return std::nullopt;
  if (prompt.type().is(TypeKind::kString)) return prompt.string();
  std::string text;
  for (const Value& item : prompt.items()) {
    const std::optional<std::string> part = PromptText(item);
    if (!part) return std::nullopt;
    text += *part;
  }
  return text;
}

// What the types do not check: the choices, and the names of fields.
bool Obeys(const Json& value, const Json& schema) {
  if (schema.contains("enum")) return std::ranges::count(schema["enum"], value) != 0;
  if (value.is_array())
    return std::ranges::all_of(value, [&](const Json& item) { return Obeys(item, schema["items"]); });
  if (!value.is_object()) return true;
  const Json& fields = schema["properties"];
  for (const auto& member : value.items()) {
    if (!fields.contains(member.key()) || !Obeys(member.value(), fields[member.key()])) return false;
  }
  return true;
}

std::optional<Value> ReadAnswer(const std::string& text, const Type& type, const Json& schema) try {
  if (type.is(TypeKind::kString))
    return Obeys(text, schema) ? std::optional(Value::String(text)) : std::nullopt;
  if (type.is(TypeKind::kBool)) return FromText(type, TrimSpace(text));
  const Json json = ParseJson(text);
  const Value value = sql::json::FromJson(json, type);
  return !value.is_null() && Obeys(json, schema) ? std::optional(value) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

Asker::Asker(const Operation& operation, Question question, AnswerForm form)
    : source_(operation.services().settings.answers), question_(std::move(question)), type_(form.type) {
  question_.schema = form.schema;
  question_.fits = [form = std::move(form)](const std::string& text) {
    return ReadAnswer(text, form.type, form.schema).has_value();
  };
}

bool Asker::is_gemini() const {
  return question_.model.empty() || question_.model.find("gemini") != std::string::npos;
}

const AnswerSource& Asker::source() const {
  ThreadContext::CheckCancelled();
  if (source_) return *source_;
  throw QueryError(
      question_.function +
      " has a row to ask a model about, and Nearquery makes up no answer. Give it a file of answers with "
      "--ai-answers, or a server with --ai-endpoint");
}

Json Asker::ResponseOf(const Answer& answer, const Json& usage) const {
  Json response;
  if (is_gemini()) {
    Json& candidate = response["candidates"][0];
    candidate["content"]["parts"][0]["text"] = answer.text;
    candidate["content"]["role"] = "model";
    candidate["finish_reason"] = answer.was_cut_short ? "MAX_TOKENS" : "STOP";
    if (!usage.empty()) response["usage_metadata"] = usage;
  } else if (question_.model.find("claude") != std::string::npos) {
    response["content"][0] = {{"type", "text"}, {"text", answer.text}};
  } else {
    response["choices"][0]["message"] = {{"role", "assistant"}, {"content", answer.text}};
  }
  return response;
}

Asked Asker::Generate(const Value& prompt) const {
  Asked asked{Value::Null(type_)};
  const std::optional<std::string> text = PromptText(prompt);
  if (!text) return asked;
  const Answer answer = source().Generate(question_, *text);
  asked.status = Value::String(answer.status);
  if (asked.failed()) return asked;
  Json usage = Json::object();
  if (answer.prompt_tokens && answer.answer_tokens) {
    usage = {{"prompt_token_count", *answer.prompt_tokens},
             {"candidates_token_count", *answer.answer_tokens},
             {"total_token_count", *answer.prompt_tokens + *answer.answer_tokens}};
  }
  asked.statistics = JsonValue(usage);
  asked.response = JsonValue(ResponseOf(answer, usage));
  if (std::optional<Value> result = ReadAnswer(answer.text, type_, question_.schema)) {
    asked.result = *std::move(result);
  } else {
    asked.status = Value::String(
        fmt::format("The model's answer does not have the form that was asked for: {:.200}", answer.text));
  }
  return asked;
}

Asked Asker::Embed(const Value& content, std::optional<int64_t> dimensions) const {
  const Type type = Type::Array(TypeKind::kFloat64);
  const std::optional<std::string> text = PromptText(content);
  if (!text) return {Value::Null(type)};
  Answer answer = source().Embed(question_, *text);
  answer.embedding.resize(std::min<size_t>(answer.embedding.size(), dimensions.value_or(INT64_MAX)));
  std::vector<Value> elements;
  elements.reserve(answer.embedding.size());
  for (const double element : answer.embedding) elements.push_back(Value::Float64(element));
  Asked asked{.result = {type, std::move(elements)}, .status = Value::String(answer.status)};
  if (asked.failed()) return asked;
  Json statistics = {{"truncated", false}};
  if (answer.prompt_tokens) statistics["token_count"] = *answer.prompt_tokens;
  Json response;
  response["predictions"][0]["embeddings"] = {{"statistics", statistics}, {"values", answer.embedding}};
  asked.statistics = JsonValue(statistics);
  asked.response = JsonValue(response);
  return asked;
}

AskedColumn ResultColumn(std::string name, Type type) {
  return {std::move(name), std::move(type), &Asked::result};
}

AskedColumn StatusColumn(std::string name) { return {std::move(name), TypeKind::kString, &Asked::status}; }

AskedColumn JsonColumn(std::string name, Value Asked::* member) {
  return {std::move(name), TypeKind::kJson, [member](const Asked& asked) {
            return member != nullptr ? asked.*member : Value::Null(TypeKind::kJson);
          }};
}

std::vector<AskedColumn> GeneratedColumns(const Type& result) {
  std::vector<AskedColumn> columns;
  if (!result.is(TypeKind::kStruct)) columns.push_back(ResultColumn("result", result));
  for (size_t i = 0; result.is(TypeKind::kStruct) && i < result.fields().size(); ++i) {
    const auto& [name, type] = result.fields()[i];
    if (EqualsIgnoreCase(name, "status") || EqualsIgnoreCase(name, "full_response"))
      throw Invalid("Invalid output_schema: The function has a field of its own named " + name);
    columns.push_back({name, type, [i](const Asked& asked) {
                         return asked.result.is_null() ? asked.result : asked.result.items()[i];
                       }});
  }
  columns.push_back(JsonColumn("full_response", &Asked::response));
  columns.push_back(StatusColumn("status"));
  return columns;
}

void CheckPromptType(const Type& type) {
  const auto is_text = [](const StructField& part) {
    return (part.type.is(TypeKind::kArray) ? part.type.element() : part.type).is(TypeKind::kString);
  };
  if (type.is(TypeKind::kString) ||
      (type.is(TypeKind::kStruct) && std::ranges::all_of(type.fields(), is_text)))
    return;
  throw Invalid("The input must be a STRING, or a STRUCT of STRINGs and arrays of them, not " +
                type.ToString());
}

sql::Routine AskingRoutine(Operation& operation, std::string name, const Type& prompt,
                           std::vector<AskedColumn> columns, std::function<Asked(const Value&)> ask) {
  CheckPromptType(prompt);
  std::vector<StructField> fields;
  fields.reserve(columns.size());
  for (const AskedColumn& column : columns) fields.push_back({column.name, column.type});
  const Type type = Type::Struct(std::move(fields));
  const auto answer = [type, columns = std::move(columns),
                       ask = std::move(ask)](std::span<const sql::Callout::Arguments> rows) {
    std::vector<Value> results;
    for (const sql::Callout::Arguments& row : rows) {
      const Asked asked = ask(row[0]);
      std::vector<Value> items;
      items.reserve(columns.size());
      for (const AskedColumn& column : columns) items.push_back(column.value(asked));
      results.emplace_back(type, std::move(items));
    }
    return results;
  };
  return RoutineFor(operation, std::move(name), {{prompt}, type, answer});
}

}  // namespace nq::warehouse
