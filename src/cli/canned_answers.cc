#include "cli/canned_answers.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "cli/client/files.h"
#include "cli/seeds/yaml_nodes.h"
#include "types/text_form.h"
#include "warehouse/ai/answer_source.h"

namespace nq::cli {
namespace {

using warehouse::Answer;
using warehouse::Question;

// A file may have Windows's line ends, and YAML ends a block of text with a line end.
std::string PromptKey(std::string prompt) {
  std::erase(prompt, '\r');
  return std::string(TrimSpace(prompt));
}

// JSON is YAML, but for the pair of escapes with which it may write a character such as an emoji.
std::string AsYaml(const std::string& text) {
  if (!Json::accept(text)) return text;
  static const RE2 kPiece(R"(((?:\\u[dD][89a-fA-F]..){2})|(\\.|[^\\]+))");
  std::string plain;
  std::string pair;
  std::string other;
  for (std::string_view rest = text; RE2::Consume(&rest, kPiece, &pair, &other);)
    plain += pair.empty() ? other : ParseJson('"' + pair + '"').get<std::string>();
  return plain;
}

class CannedAnswers final : public warehouse::AnswerSource {
 public:
  explicit CannedAnswers(std::string path) : path_(std::move(path)) {}

  void Add(const YAML::Node& node) {
    std::map<std::string, YAML::Node> members;
    for (const auto& [key, value] : yaml::MembersOf(node)) {
      if (key != "prompt" && key != "matches" && key != "answer" && key != "embedding" && key != "error")
        throw yaml::At(node,
                       fmt::format("The key {} is not prompt, matches, answer, embedding or error", key));
      if (value.IsNull()) throw yaml::At(node, fmt::format("The {} has no value", key));
      members.emplace(key, value);
    }
    if (members.size() != 2 || members.contains("prompt") == members.contains("matches"))
      throw yaml::At(node, "An entry has either prompt or matches, and one of answer, embedding and error");
    const Answer answer = AnswerOf(members);
    if (members.contains("prompt")) {
      exact_[PromptKey(yaml::Text(members["prompt"]))].push_back(answer);
      return;
    }
    auto pattern = std::make_unique<RE2>(std::string(TrimSpace(yaml::Text(members["matches"]))), RE2::Quiet);
    if (!pattern->ok()) throw yaml::At(node, "The regular expression is not valid: " + pattern->error());
    patterns_.emplace_back(std::move(pattern), answer);
  }

  Answer Generate(const Question& question, const std::string& prompt) const override {
    const std::string wanted =
        question.schema.is_null() ? "answer" : "answer of the form " + Dump(question.schema);
    return Find(question, prompt, wanted,
                [&](const Answer& answer) { return answer.embedding.empty() && question.fits(answer.text); });
  }

  Answer Embed(const Question& question, const std::string& content) const override {
    return Find(question, content, "embedding",
                [](const Answer& answer) { return !answer.embedding.empty(); });
  }

 private:
  static Answer AnswerOf(const std::map<std::string, YAML::Node>& members) {
    if (const auto given = members.find("answer"); given != members.end())
      return {.text = given->second.IsScalar() ? yaml::Text(given->second)
                                               : Dump(yaml::Untyped(given->second, 0))};
    if (const auto given = members.find("error"); given != members.end()) {
      if (yaml::Text(given->second).empty()) throw yaml::At(given->second, "The error has no text");
      return {.status = yaml::Text(given->second)};
    }
    Answer answer;
    for (const YAML::Node& item : yaml::Items(members.at("embedding"))) {
      const std::optional<double> number = ParseFloat64(yaml::Text(item));
      if (!number || !std::isfinite(*number))
        throw yaml::At(item, "An embedding has finite numbers, not " + yaml::Text(item));
      answer.embedding.push_back(*number);
    }
    if (answer.embedding.empty()) throw yaml::At(members.at("embedding"), "The embedding has no numbers");
    return answer;
  }

  Answer Find(const Question& question, const std::string& prompt, const std::string& wanted,
              const std::function<bool(const Answer&)>& fits) const {
    const std::string key = PromptKey(prompt);
    if (const auto found = exact_.find(key); found != exact_.end()) {
      for (const Answer& answer : found->second) {
        if (!answer.status.empty() || fits(answer)) return answer;
      }
    }
    for (const auto& [pattern, answer] : patterns_) {
      if (RE2::PartialMatch(key, *pattern) && (!answer.status.empty() || fits(answer))) return answer;
    }
    const bool has_entry = exact_.contains(key) || std::ranges::any_of(patterns_, [&](const auto& entry) {
                             return RE2::PartialMatch(key, *entry.first);
                           });
    throw QueryError(fmt::format("{} finds no {} in {} for the prompt {}{}", question.function, wanted, path_,
                                 Dump(fmt::format("{:.1000}", key)),
                                 has_entry ? ". An entry has that prompt, but another form: write a boolean "
                                             "as true or false, and put a STRING field in quotes"
                                           : ""));
  }

  const std::string path_;
  std::map<std::string, std::vector<Answer>> exact_;
  std::vector<std::pair<std::unique_ptr<RE2>, Answer>> patterns_;
};

}  // namespace

std::shared_ptr<const warehouse::AnswerSource> ReadCannedAnswers(const std::string& path) {
  const std::string text = ReadText(path);
  auto answers = std::make_shared<CannedAnswers>(path);
  try {
    for (const YAML::Node& document : yaml::Documents(AsYaml(text))) {
      for (const YAML::Node& entry : yaml::Items(document)) answers->Add(entry);
    }
  } catch (const Error& error) {
    throw Invalid(fmt::format("{}: {}", path, error.message));
  }
  return answers;
}

}  // namespace nq::cli
