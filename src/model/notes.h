#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "model/json_codec.h"
#include "types/schema.h"

// What datasets and tables have in common.
namespace nq {

// What users write on a dataset or a table.
struct Notes {
  std::optional<std::string> friendly_name;
  std::optional<std::string> description;
  Labels labels;
};

// What a new column takes from its table, and a new table from its dataset.
struct ColumnDefaults {
  void ApplyTo(Field& field) const;

  std::optional<std::string> collation;
  std::optional<std::string> rounding_mode;
};

void Transcode(JsonCodec& codec, Notes& notes);
void Transcode(JsonCodec& codec, ColumnDefaults& defaults);

// Each throws Invalid for what BigQuery refuses.
void Validate(const Notes& notes);
void Validate(const ColumnDefaults& defaults);
void ValidateLabels(const Labels& labels);
void ValidateRoundingMode(const std::string& mode);

// The member "labels" of a job's configuration, or of any other object.
Labels LabelsOf(const Json& owner);

}  // namespace nq
