#include "connectors/openai/answer_server.h"

#include <fmt/format.h>

#include <map>

#include "base/error.h"
#include "base/text.h"
#include "connectors/http/json_post.h"
#include "warehouse/ai/answer_source.h"

namespace nq::connectors {
namespace {

using warehouse::Answer;
using warehouse::Question;

// Gemini takes both topP and top_p.
std::string PlainKey(const std::string& key) {
  std::string plain = AsciiLower(key);
  std::erase(plain, '_');
  return plain;
}

Error UnknownParameter(const std::string& key) {
  // Refuses: with `--ai-endpoint`, tools, grounding and other parameters that only Gemini has
  return Unsupported(fmt::format("With --ai-endpoint, the model's parameter {}", key));
}

void AddGenerationConfig(const Json& config, Json& request) {
  static const std::map<std::string, std::string> kRenamed = {{"temperature", "temperature"},
                                                              {"topp", "top_p"},
                                                              {"topk", "top_k"},
                                                              {"maxoutputtokens", "max_tokens"},
                                                              {"stopsequences", "stop"},
                                                              {"seed", "seed"},
                                                              {"presencepenalty", "presence_penalty"},
                                                              {"frequencypenalty", "frequency_penalty"}};
  for (const auto& setting : config.items()) {
    const std::string key = PlainKey(setting.key());
    if (const auto renamed = kRenamed.find(key); renamed != kRenamed.end()) {
      request[renamed->second] = setting.value();
    } else if (key == "responsemimetype" && setting.value() == "application/json") {
      request["response_format"]["type"] = "json_object";
    } else if (key != "thinkingconfig" && !(key == "responsemimetype" && setting.value() == "text/plain")) {
      throw UnknownParameter(setting.key());
    }
  }
}

// These servers want an object, so any other answer is asked for as the member `result` of one.
bool IsWrapped(const Json& schema) { return !schema.is_null() && schema["type"] != "object"; }

Json ChatRequest(const Question& question, const std::string& prompt) {
  Json request = Json::object();
  std::vector<std::string> instructions;
  for (const auto& parameter : question.parameters.items()) {
    const std::string key = PlainKey(parameter.key());
    if (key == "generationconfig") {
      AddGenerationConfig(parameter.value(), request);
    } else if (key == "systeminstruction") {
      for (const Json& part : ArrayOrEmpty(RequireObject(question.parameters, parameter.key()), "parts"))
        instructions.push_back(RequireString(part, "text"));
    } else if (key != "safetysettings" && key != "labels") {
      throw UnknownParameter(parameter.key());
    }
  }
  if (!question.instruction.empty()) instructions.push_back(question.instruction);
  if (Json schema = question.schema; !schema.is_null()) {
    if (IsWrapped(schema)) {
      schema = {{"type", "object"},
                {"properties", {{"result", schema}}},
                {"required", Json::array({"result"})},
                {"additionalProperties", false}};
    }
    // Some servers hold the model to the schema, but never show it.
    instructions.push_back("Answer in JSON that has this schema: " + Dump(schema));
    request["response_format"] = {
        {"type", "json_schema"}, {"json_schema", {{"name", "answer"}, {"strict", true}, {"schema", schema}}}};
  }
  if (!instructions.empty())
    request["messages"].push_back({{"role", "system"}, {"content", Join(instructions, "\n")}});
  request["messages"].push_back({{"role", "user"}, {"content", prompt}});
  return request;
}

void ReadChoice(const Json& reply, const Question& question, Answer& answer) {
  const Json& choice = reply.at("choices").at(0);
  const Json& content = choice.at("message").at("content");
  answer.was_cut_short = choice.value("finish_reason", Json()) == "length";
  if (content.is_null()) {
    answer.status = "The model gave no answer";
    return;
  }
  answer.text = content.get<std::string>();
  if (!IsWrapped(question.schema)) return;
  try {
    const Json result = ParseJson(answer.text).at("result");
    answer.text = result.is_string() ? result.get<std::string>() : Dump(result);
  } catch (const std::exception&) {
    answer.status =
        fmt::format("The model's answer does not have the form that was asked for: {:.200}", answer.text);
  }
}

class ServedAnswers final : public warehouse::AnswerSource {
 public:
  explicit ServedAnswers(AnswerServer server) : server_(std::move(server)) {}

  Answer Generate(const Question& question, const std::string& prompt) const override {
    return Call("/chat/completions", server_.model, question, ChatRequest(question, prompt),
                [&](const Json& reply, Answer& answer) { ReadChoice(reply, question, answer); });
  }

  Answer Embed(const Question& question, const std::string& content) const override {
    return Call("/embeddings", server_.embedding_model, question, {{"input", content}},
                [](const Json& reply, Answer& answer) {
                  answer.embedding = reply.at("data").at(0).at("embedding").get<std::vector<double>>();
                });
  }

 private:
  Answer Call(const std::string& path, const std::string& model, const Question& question, Json request,
              const std::function<void(const Json&, Answer&)>& read) const {
    const std::string name = model.empty() ? question.model.substr(question.model.rfind('/') + 1) : model;
    if (!name.empty()) request["model"] = name;
    JsonPost post{.url = server_.url + path, .name = "--ai-endpoint at " + server_.url + path, .retries = 5};
    if (!server_.key.empty()) post.headers.push_back("Authorization: Bearer " + server_.key);
    const PostReply reply = Post(post, Dump(request));
    if (!reply.succeeded()) {
      std::string status = fmt::format("Received response code {} from {} with response {}", reply.status,
                                       post.name, reply.Excerpt());
      // A wrong address, key or model is no fault of one row.
      const bool is_of_row = reply.status == 400 || reply.status == 408 || reply.status == 413 ||
                             reply.status == 422 || reply.status == 429 ||
                             (reply.status >= 500 && reply.status != 501);
      if (!is_of_row) throw QueryError(status);
      return {.status = std::move(status)};
    }
    try {
      const Json body = ParseJson(reply.body);
      const Json& usage = ObjectOrEmpty(body, "usage");
      const auto tokens = [&](const char* key) { return FindInt(usage, key); };
      Answer answer{.prompt_tokens = tokens("prompt_tokens"), .answer_tokens = tokens("completion_tokens")};
      read(body, answer);
      return answer;
    } catch (const std::exception&) {
      throw QueryError(fmt::format("The response from {} is not in the form of OpenAI's API: {}", post.name,
                                   reply.Excerpt()));
    }
  }

  const AnswerServer server_;
};

}  // namespace

std::shared_ptr<const warehouse::AnswerSource> AnswersFrom(AnswerServer server) {
  return std::make_shared<ServedAnswers>(std::move(server));
}

}  // namespace nq::connectors
