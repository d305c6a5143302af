#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fields.h"

namespace nq::warehouse {

// What one call of an AI function asks of each row's prompt.
struct Question {
  std::string function;     // for messages
  std::string model;        // as the SQL names it; may be empty
  std::string instruction;  // that the function adds, such as the categories to choose from
  Json schema;              // a JSON Schema for the answer, or null for free text
  Json parameters;          // a request to Gemini without its contents, or null
  // Whether the text is an answer of the kind that is wanted.
  std::function<bool(const std::string& text)> fits;
};

struct Answer {
  std::string text;  // a string as it is, and any other value as JSON
  std::vector<double> embedding;
  std::string status;  // why this row failed; empty if it did not
  std::optional<int64_t> prompt_tokens;
  std::optional<int64_t> answer_tokens;
  bool was_cut_short = false;
};

// What stands in for Vertex AI. Thread-safe. Both calls run under the query's ThreadContext, and throw
// QueryError for a fault in how the source is set up.
class AnswerSource {
 public:
  virtual ~AnswerSource() = default;
  virtual Answer Generate(const Question& question, const std::string& prompt) const = 0;
  virtual Answer Embed(const Question& question, const std::string& content) const = 0;
};

}  // namespace nq::warehouse
