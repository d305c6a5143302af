#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json_fields.h"
#include "learning/fit.h"
#include "warehouse/options/option_schema.h"

namespace nq::warehouse {

// The options of a training that goes step by step, and those of hyperparameter tuning, which are refused.
OptionSchema IterationOptions();

// Reads the options of CREATE MODEL by their names in SQL, and checks their values. Their members are those
// of the API's TrainingOptions.
class TrainingOptions {
 public:
  TrainingOptions(OptionSchema schema, const Json& given) : schema_(std::move(schema)), given_(given) {}

  // Null if the option is not given.
  const Json* Find(std::string_view name) const;
  bool Has(std::string_view name) const { return Find(name) != nullptr; }

  // Each of these notes in shown() the value that it returns.
  bool Flag(std::string_view name, bool otherwise);
  double Number(std::string_view name, double otherwise, double least,
                double most = std::numeric_limits<double>::max());
  std::optional<int64_t> Count(std::string_view name, int64_t least, int64_t most = INT64_MAX);
  std::optional<std::string> Text(std::string_view name);
  // In capitals. The first is the default.
  std::string Choice(std::string_view name, std::initializer_list<std::string_view> choices);
  learning::Stopping Stopping();
  void Show(std::string_view name, Json value);

  // Throws if the option is given and may not be. `condition` completes "can be set only ...".
  void AllowOnly(std::string_view name, bool may_be_given, std::string_view condition) const;
  // Throws if the flag is TRUE.
  void RefuseFlag(std::string_view name);
  // `rule` completes "It must be ...".
  static Error Bad(std::string_view name, std::string_view rule);

  const Json& shown() const { return shown_; }

 private:
  std::string_view MemberOf(std::string_view name) const;

  OptionSchema schema_;
  const Json& given_;
  Json shown_ = Json::object();
};

}  // namespace nq::warehouse
