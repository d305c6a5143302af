#include "schedules/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "model/names.h"
#include "schedules/fields.h"
#include "schedules/limits.h"
#include "schedules/name_template.h"

namespace nq::schedules {
namespace {

void CheckChoice(const Definition& definition, std::string_view key,
                 std::initializer_list<std::string_view> choices) {
  const std::string value = definition.Parameter(key);
  if (!value.empty() && std::ranges::count(choices, value) == 0) {
    throw Invalid(fmt::format("Invalid value for {}: {:.100} is not one of {}.", key, value,
                              fmt::join(choices.begin(), choices.end(), ", ")));
  }
}

}  // namespace

void RequireScheduledQuery(const std::string& data_source) {
  // Refuses: other data sources than `scheduled_query`
  if (data_source != kDataSource) throw Unsupported(fmt::format("The data source \"{}\"", data_source));
}

std::string ConfigName::ToString() const {
  return fmt::format("projects/{}/{}transferConfigs/{}", project,
                     location.empty() ? "" : "locations/" + location + "/", id);
}

std::string Definition::Parameter(std::string_view key) const {
  return FindString(params.json(), key).value_or("");
}

std::optional<int64_t> Config::TimeFrom(int64_t from) const {
  return definition.recurrence.FirstFrom(from, definition.timing.start.value_or(origin));
}

std::optional<int64_t> Config::RunFrom(int64_t from) const {
  const Timing& timing = definition.timing;
  if (definition.is_disabled || timing.is_manual) return std::nullopt;
  const auto time = TimeFrom(std::max({from, timing.start.value_or(from), last_run ? *last_run + 1 : from}));
  return time && timing.end && *time >= *timing.end ? std::nullopt : time;
}

void ValidateParameters(const Definition& definition) {
  const Json& params = definition.params.json();
  AllowOnly(params, "params",
            {"query", "destination_table_name_template", "write_disposition", "partitioning_field",
             "partitioning_type", "destination_table_kms_key"});
  for (const auto& member : params.items()) {
    if (!member.value().is_string() && !member.value().is_null())
      throw Invalid(fmt::format("The parameter {} must be a string.", member.key()));
    if (Utf8Length(definition.Parameter(member.key())) >
        (member.key() == "query" ? limits::kQueryCharacters : kTextBytes))
      throw Invalid(fmt::format("The parameter {} is too long.", member.key()));
  }
  if (TrimSpace(definition.Parameter("query")).empty()) throw Invalid("The parameter query is required.");
  CheckChoice(definition, "write_disposition", {"WRITE_APPEND", "WRITE_TRUNCATE", "WRITE_TRUNCATE_DATA"});
  CheckChoice(definition, "partitioning_type", {"HOUR", "DAY", "MONTH", "YEAR"});

  const std::string pattern = definition.Parameter("destination_table_name_template");
  if (pattern.empty()) {
    for (const char* key : {"write_disposition", "partitioning_field", "partitioning_type"}) {
      if (!definition.Parameter(key).empty())
        throw Invalid(fmt::format("The parameter {} needs destination_table_name_template.", key));
    }
    return;
  }
  if (definition.dataset.empty())
    throw Invalid("The parameter destination_table_name_template needs destinationDatasetId.");
  ValidateName(Decorated({"project", definition.dataset, ExpandTableName(pattern, NowMicros())}).name);
}

}  // namespace nq::schedules
