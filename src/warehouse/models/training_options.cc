#include "warehouse/models/training_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "learning/limits.h"

namespace nq::warehouse {

OptionSchema IterationOptions() {
  using enum OptionForm;
  return {{"max_iterations", kCount, "/maxIterations"},
          {"early_stop", kFlag, "/earlyStop"},
          {"min_rel_progress", kNumber, "/minRelativeProgress"},
          {"warm_start", kFlag, "/warmStart"},
          {"num_trials", kRefused},
          {"max_parallel_trials", kRefused},
          {"hparam_tuning_algorithm", kRefused},
          {"hparam_tuning_objectives", kRefused}};
}

std::string_view TrainingOptions::MemberOf(std::string_view name) const {
  return FindOption(schema_, name)->member.substr(1);
}

const Json* TrainingOptions::Find(std::string_view name) const { return FindMember(given_, MemberOf(name)); }

void TrainingOptions::Show(std::string_view name, Json value) { shown_[MemberOf(name)] = std::move(value); }

Error TrainingOptions::Bad(std::string_view name, std::string_view rule) {
  return QueryError(fmt::format("Invalid value for option {}. It must be {}.", AsciiUpper(name), rule));
}

bool TrainingOptions::Flag(std::string_view name, bool otherwise) {
  const bool value = FindBool(given_, MemberOf(name)).value_or(otherwise);
  Show(name, value);
  return value;
}

double TrainingOptions::Number(std::string_view name, double otherwise, double least, double most) {
  const double value = Has(name) ? Find(name)->get<double>() : otherwise;
  if (value < least || value > most)
    throw Bad(name, most == std::numeric_limits<double>::max() ? fmt::format("at least {}", least)
                                                               : fmt::format("from {} to {}", least, most));
  Show(name, value);
  return value;
}

std::optional<int64_t> TrainingOptions::Count(std::string_view name, int64_t least, int64_t most) {
  const std::optional<int64_t> value = FindInt(given_, MemberOf(name));
  if (!value) return value;
  if (*value < least || *value > most)
    throw Bad(name, most == INT64_MAX ? fmt::format("at least {}", least)
                                      : fmt::format("from {} to {}", least, most));
  Show(name, std::to_string(*value));
  return value;
}

std::optional<std::string> TrainingOptions::Text(std::string_view name) {
  std::optional<std::string> value = FindString(given_, MemberOf(name));
  if (value) Show(name, *value);
  return value;
}

std::string TrainingOptions::Choice(std::string_view name, std::initializer_list<std::string_view> choices) {
  std::string value = AsciiUpper(Text(name).value_or(std::string(*choices.begin())));
  if (std::ranges::count(choices, value) == 0)
    throw Bad(name, "one of " + Join({choices.begin(), choices.end()}, ", "));
  Show(name, value);
  return value;
}

learning::Stopping TrainingOptions::Stopping() {
  learning::Stopping stopping;
  RefuseFlag("warm_start");
  stopping.most_iterations =
      Count("max_iterations", 1, learning::limits::kIterations).value_or(stopping.most_iterations);
  Show("max_iterations", std::to_string(stopping.most_iterations));
  stopping.is_early = Flag("early_stop", stopping.is_early);
  stopping.least_progress = Number("min_rel_progress", stopping.least_progress, 0, 1);
  return stopping;
}

void TrainingOptions::AllowOnly(std::string_view name, bool may_be_given, std::string_view condition) const {
  if (!may_be_given && Has(name))
    throw QueryError(fmt::format("Option {} can be set only {}.", AsciiUpper(name), condition));
}

void TrainingOptions::RefuseFlag(std::string_view name) {
  if (Flag(name, false)) {
    // Refuses: `warm_start` and `calculate_p_values`
    throw Unsupported(fmt::format("The option {} = TRUE", name));
  }
}

}  // namespace nq::warehouse
