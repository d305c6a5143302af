#include "statements/script/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/job_statistics.h"
#include "types/type.h"
#include "types/value.h"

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

ScriptStatistics PlaceOf(const Stack& stack, ScriptStatistics::Kind kind) {
  ScriptStatistics place{kind};
  for (auto frame = stack.rbegin(); frame != stack.rend(); ++frame)
    place.frames.push_back(
        {frame->position, EndOf(*frame), frame->procedure, std::string(frame->range.In(frame->text))});
  return place;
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
