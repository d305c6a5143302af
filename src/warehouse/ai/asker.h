#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sql/analyzer/names.h"
#include "warehouse/ai/answer_source.h"
#include "warehouse/ai/output_schema.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// All that BigQuery may tell of one row's call. A NULL prompt makes no call, and leaves everything NULL.
struct Asked {
  bool failed() const { return !status.is_null() && !status.string().empty(); }

  Value result;
  Value statistics = Value::Null(TypeKind::kJson);
  Value response = Value::Null(TypeKind::kJson);  // as the model's own API would give it
  Value status = Value::Null(TypeKind::kString);
};

// Puts one question to the server's source of answers, about row after row. Thread-safe.
class Asker {
 public:
  // The question's schema and test are made from the form.
  Asker(const Operation& operation, Question question, AnswerForm form = {});

  const Type& type() const { return type_; }
  bool is_gemini() const;

  // These throw if there is no source.
  Asked Generate(const Value& prompt) const;
  // A longer embedding is cut to `dimensions`, as Vertex AI's are.
  Asked Embed(const Value& content, std::optional<int64_t> dimensions) const;

 private:
  const AnswerSource& source() const;
  Json ResponseOf(const Answer& answer, const Json& usage) const;

  std::shared_ptr<const AnswerSource> source_;
  Question question_;
  Type type_;
};

// One column, or field, of what a function gives.
struct AskedColumn {
  std::string name;
  Type type;
  std::function<Value(const Asked&)> value;
};
AskedColumn ResultColumn(std::string name, Type type);
AskedColumn StatusColumn(std::string name);
AskedColumn JsonColumn(std::string name, Value Asked::* member = nullptr);  // always NULL with no member
// The result, or its fields if it is a STRUCT, then full_response and status.
std::vector<AskedColumn> GeneratedColumns(const Type& result);

// A function of one prompt, which gives a STRUCT of the columns. Throws Invalid if the prompt's type is not a
// STRING, or a STRUCT of STRINGs and their arrays.
sql::Routine AskingRoutine(Operation& operation, std::string name, const Type& prompt,
                           std::vector<AskedColumn> columns, std::function<Asked(const Value&)> ask);
void CheckPromptType(const Type& type);

}  // namespace nq::warehouse
