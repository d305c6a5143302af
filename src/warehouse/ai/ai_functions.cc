#include "warehouse/ai/ai_functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "sql/functions/json/encode.h"
#include "sql/functions/vectors/metric.h"
#include "warehouse/ai/asker.h"
#include "warehouse/ai/call_settings.h"
#include "warehouse/callouts.h"

namespace nq::warehouse {
namespace {

using Prompts = std::span<const sql::Callout::Arguments>;

// The rows of AI.IF, AI.SCORE or AI.CLASSIFY so far, whose failures have no status to show in.
struct Tally {
  std::atomic<int64_t> asked = 0;
  std::atomic<int64_t> failed = 0;
};

class AiPlanner {
 public:
  AiPlanner(Operation& operation, const sql::AiCall& call)
      : operation_(operation), call_(call), settings_(call.settings) {
    const std::optional<std::string> built_in = settings_.Text("model");
    const std::optional<std::string> endpoint = settings_.Text("endpoint");
    if (built_in && endpoint) throw Invalid("Give either endpoint or model, not both");
    question_ = {.function = call.function,
                 .model = endpoint.value_or(built_in.value_or("")),
                 .parameters = settings_.ModelParameters()};
    settings_.SkipRequestType();
    settings_.SkipTaskType();
    settings_.Choice("optimization_mode", {"MINIMIZE_COST", "MAXIMIZE_QUALITY"});
    for (const Type& input : call.inputs) CheckPromptType(input);
  }

  sql::Routine Plan() {
    const std::string& name = call_.function;
    if (name == "AI.GENERATE_BOOL") return Generate(ScalarForm(TypeKind::kBool));
    if (name == "AI.GENERATE_INT") return Generate(ScalarForm(TypeKind::kInt64));
    if (name == "AI.GENERATE_DOUBLE") return Generate(ScalarForm(TypeKind::kFloat64));
    if (name == "AI.IF")
      return Judge("Say whether the user's statement is true.", ScalarForm(TypeKind::kBool));
    if (name == "AI.SCORE")
      return Judge("Give the score that the user asks for, as a number.", ScalarForm(TypeKind::kFloat64));
    if (name == "AI.CLASSIFY") return Classify();
    if (name == "AI.EMBED") return Embed();
    if (name == "AI.SIMILARITY") return Similarity();
    const std::optional<std::string> schema = settings_.Text("output_schema");
    return Generate(schema ? ParseOutputSchema(*schema) : AnswerForm());
  }

 private:
  sql::Routine Generate(const AnswerForm& form) {
    return AskingRoutine(operation_, call_.function, call_.inputs[0], GeneratedColumns(form.type),
                         std::bind_front(&Asker::Generate, Asker(operation_, question_, form)));
  }

  // With `in_array`, the one answer is the element of an array.
  sql::Routine Judge(const std::string& instruction, const AnswerForm& form, bool in_array = false) {
    question_.instruction = instruction;
    if (const std::optional<Value> examples = settings_.Take("examples"))
      question_.instruction +=
          " These are examples of inputs, each with its answer: " + sql::json::ToJsonText(*examples);
    const Type type = in_array ? Type::Array(form.type) : form.type;
    const auto answer = [asker = Asker(operation_, question_, form), name = call_.function, type, in_array,
                         most = settings_.Number("max_error_ratio", 1).value_or(1),
                         tally = std::make_shared<Tally>()](Prompts rows) {
      std::vector<Value> results;
      std::string failure;
      for (const sql::Callout::Arguments& row : rows) {
        const Asked asked = asker.Generate(row[0]);
        if (!asked.status.is_null()) ++tally->asked;
        if (asked.failed()) {
          ++tally->failed;
          failure = asked.status.string();
        }
        results.push_back(in_array && !asked.result.is_null() ? Value(type, std::vector{asked.result})
                                                              : asked.result);
      }
      const int64_t failed = tally->failed;
      const int64_t all = tally->asked;
      if (!failure.empty() &&
          (failed == all || static_cast<double>(failed) / static_cast<double>(all) > most))
        throw QueryError(fmt::format("{} failed for {} of {} rows: {}", name, failed, all, failure));
      return results;
    };
    return RoutineFor(operation_, call_.function, {call_.inputs, type, answer});
  }

  static std::string CategoryName(const Value& category) {
    const bool is_described =
        !category.is_null() && category.type().is(TypeKind::kStruct) && category.items().size() == 2;
    const Value& name = is_described ? category.items()[0] : category;
    if (name.is_null() || !name.type().is(TypeKind::kString))
      throw Invalid("A category must be a STRING, or a STRUCT of a name and a description");
    return name.string();
  }

  sql::Routine Classify() {
    // They are unknown while a routine that passes them on is only checked.
    const std::optional<Value> categories = settings_.Take("categories");
    if (categories && (categories->is_null() || categories->items().empty()))
      throw Invalid("There must be a category");
    AnswerForm form = ScalarForm(TypeKind::kString);
    for (size_t i = 0; categories && i < categories->items().size(); ++i)
      form.schema["enum"].push_back(CategoryName(categories->items()[i]));
    const std::optional<std::string> mode = settings_.Choice("output_mode", {"SINGLE", "MULTI"});
    if (mode == "MULTI") form = {Type::Array(form.type), {{"type", "array"}, {"items", form.schema}}};
    return Judge(fmt::format("Name {} of these categories that the user's text belongs to: {}.",
                             mode == "MULTI" ? "each" : "the one",
                             categories ? sql::json::ToJsonText(*categories) : ""),
                 form, mode == "SINGLE");
  }

  std::function<Asked(const Value&)> Embedder() const {
    const Json& given = question_.parameters;
    std::optional<int64_t> dimensions;
    for (const char* key : {"outputDimensionality", "output_dimensionality", "dimension"}) {
      if (given.contains(key)) dimensions = FindInt(given, key);
    }
    if (dimensions.value_or(1) < 1) throw Invalid("outputDimensionality must be positive");
    return [asker = Asker(operation_, question_), dimensions](const Value& content) {
      return asker.Embed(content, dimensions);
    };
  }

  sql::Routine Embed() {
    if (question_.model.empty()) throw Invalid("The argument endpoint or model is required");
    return AskingRoutine(operation_, call_.function, call_.inputs[0],
                         {ResultColumn("result", Type::Array(TypeKind::kFloat64)), StatusColumn("status")},
                         Embedder());
  }

  static Value CosineSimilarity(const Asked& a, const Asked& b) {
    if (a.result.is_null() || b.result.is_null() || a.failed() || b.failed())
      return Value::Null(TypeKind::kFloat64);
    const auto numbers = [](const Asked& asked) {
      std::vector<double> elements;
      std::ranges::transform(asked.result.items(), std::back_inserter(elements), &Value::float64);
      return elements;
    };
    return Value::Float64(1 - Distance(sql::vectors::Metric::kCosine, numbers(a), numbers(b)));
  }

  sql::Routine Similarity() {
    const auto answer = [embed = Embedder()](Prompts rows) {
      std::vector<Value> results;
      std::array<Asked, 2> sides;
      for (size_t row = 0; row < rows.size(); ++row) {
        // One side is often the same in every row.
        for (size_t side = 0; side < sides.size(); ++side) {
          if (row == 0 || rows[row][side] != rows[row - 1][side]) sides[side] = embed(rows[row][side]);
        }
        results.push_back(CosineSimilarity(sides[0], sides[1]));
      }
      return results;
    };
    return RoutineFor(operation_, call_.function, {call_.inputs, TypeKind::kFloat64, answer});
  }

  Operation& operation_;
  const sql::AiCall& call_;
  CallSettings settings_;
  Question question_;
};

}  // namespace

sql::Routine PlanAiFunction(Operation& operation, const sql::AiCall& call) try {
  return AiPlanner(operation, call).Plan();
} catch (const Error& error) {
  throw QueryError(fmt::format("Invalid call of {}: {}", call.function, error.message), call.position);
}

}  // namespace nq::warehouse
