#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json.h"
#include "types/value.h"

namespace nq::warehouse {

// The constant arguments of an AI function, by their names in lower case. Each call throws Invalid for a
// value that BigQuery refuses, and gives nothing for a setting that is left out.
class CallSettings {
 public:
  explicit CallSettings(std::vector<std::pair<std::string, Value>> settings) : unread_(std::move(settings)) {}

  std::optional<Value> Take(std::string_view name);
  std::optional<Value> Take(std::string_view name, const Type& type);
  std::optional<std::string> Text(std::string_view name);
  std::optional<bool> Flag(std::string_view name);
  std::optional<int64_t> Count(std::string_view name, int64_t most);
  std::optional<double> Number(std::string_view name, double most);
  // In capitals.
  std::optional<std::string> Choice(std::string_view name, std::initializer_list<std::string_view> choices);
  // model_params, which is JSON or its text, or else null.
  Json ModelParameters();

  // These only check settings that have no local meaning.
  void SkipRequestType();
  void SkipTaskType();
  // Throws if a setting has not been asked for.
  void Finish() const;

 private:
  std::vector<std::pair<std::string, Value>> unread_;
};

}  // namespace nq::warehouse
