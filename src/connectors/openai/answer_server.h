#pragma once

#include <memory>
#include <string>

namespace nq::warehouse {
class AnswerSource;
}

namespace nq::connectors {

// A server with OpenAI's /chat/completions and /embeddings.
struct AnswerServer {
  std::string url;  // that those paths follow
  std::string key;
  // If empty, the model that the SQL names.
  std::string model;
  std::string embedding_model;
};

std::shared_ptr<const warehouse::AnswerSource> AnswersFrom(AnswerServer server);

}  // namespace nq::connectors
