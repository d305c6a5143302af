#include "statements/script/trace.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json_fields.h"
#include "base/text.h"

namespace nq::statements {
namespace {

Position EndOf(const StackFrame& frame) {
  const std::string_view text = frame.range.In(frame.text);
  const size_t last_break = text.rfind('\n');
  if (last_break == std::string_view::npos) {
    return {frame.position.line, frame.position.column + static_cast<int>(Utf8Length(text))};
  }
  return {frame.position.line + static_cast<int>(std::count(text.begin(), text.end(), '\n')),
          static_cast<int>(Utf8Length(text.substr(last_break)))};
}

Value StackTrace(const Stack& stack) {
  const Type frame_type = Type::Struct({{"line", TypeKind::kInt64},
                                        {"column", TypeKind::kInt64},
                                        {"filename", TypeKind::kString},
                                        {"location", TypeKind::kString}});
  const Value none = Value::Null(TypeKind::kString);
  std::vector<Value> frames;
  for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame) {
    frames.emplace_back(frame_type,
                        std::vector{Value::Int64(frame->position.line), Value::Int64(frame->position.column),
                                    none, frame->procedure.empty() ? none : Value::String(frame->procedure)});
  }
  return {Type::Array(frame_type), std::move(frames)};
}

std::string FormattedStackTrace(const Stack& stack) {
  std::string text;
  for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame) {
    text += fmt::format("At {}[{}:{}]\n", frame->procedure, frame->position.line, frame->position.column);
  }
  return text;
}

}  // namespace

catalog::Properties ScriptStatistics(const Stack& stack, std::string_view evaluation_kind) {
  Json frames = Json::array();
  for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame) {
    const Position end = EndOf(*frame);
    Json entry = {{"startLine", frame->position.line},
                  {"startColumn", frame->position.column},
                  {"endLine", end.line},
                  {"endColumn", end.column},
                  {"text", frame->range.In(frame->text)}};
    if (!frame->procedure.empty()) entry["procedureId"] = frame->procedure;
    frames.push_back(std::move(entry));
  }
  return catalog::Properties({{"evaluationKind", evaluation_kind}, {"stackFrames", std::move(frames)}});
}

ScriptError::ScriptError(const Error& cause, const Stack& stack, bool raised, bool dynamic) : Error(cause) {
  const StackFrame& frame = stack.back();
  const bool is_placed = position && !raised && !dynamic;
  const Position place = is_placed ? *position : frame.position;
  message = fmt::format("{} at [{}{}:{}]", is_placed ? MessageWithoutPosition() : message,
                        frame.procedure.empty() ? "" : frame.procedure + ":", place.line, place.column);
  position = frame.procedure.empty() ? std::optional(place) : std::nullopt;
  if (reason == Reason::kInvalidQuery && !raised) message.insert(0, "Query error: ");
  handler_variables = {
      {"error.message", Value::String(raised ? cause.message : message)},
      {"error.statement_text", Value::String(std::string(frame.range.In(frame.text)))},
      {"error.stack_trace", StackTrace(stack)},
      {"error.formatted_stack_trace", Value::String(FormattedStackTrace(stack))},
  };
}

}  // namespace nq::statements
