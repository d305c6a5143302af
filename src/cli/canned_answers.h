#pragma once

#include <memory>
#include <string>

namespace nq::warehouse {
class AnswerSource;
}

namespace nq::cli {

// The file of --ai-answers. Throws Invalid, naming the file and the line.
std::shared_ptr<const warehouse::AnswerSource> ReadCannedAnswers(const std::string& path);

}  // namespace nq::cli
