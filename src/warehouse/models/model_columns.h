#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "learning/features.h"
#include "sql/analyzer/models.h"
#include "types/type.h"

namespace nq::warehouse {

// The columns that a model was trained on.
struct ModelColumns {
  std::optional<sql::ModelTransform> transform;
  std::vector<StructField> inputs;    // those of the training query that the features are, or are made from
  std::vector<StructField> features;  // after the transform
  std::optional<StructField> label;
  bool splits_timestamps = false;  // into their parts, each of which is a category
};

Json ToJson(const ModelColumns& columns);
ModelColumns ModelColumnsFrom(const Json& json);

// Columns as learning/ takes them, with a STRUCT spread into its fields.
struct ExpandedFeatures {
  // The columns have passed CheckFeatures, and are the first features of a ModelPlan.
  ExpandedFeatures(const std::vector<StructField>& columns, bool splits_timestamps);

  // The column is the plan's feature of that index.
  void AddLabel(const StructField& label, size_t index, bool is_class);

  std::vector<learning::Feature> features;
  std::vector<std::string> sql;
};

// Throws for a column of a type that cannot be a feature.
void CheckFeatures(const std::vector<StructField>& columns);
// These two are for a column that is no STRUCT. The second gives GoogleSQL of the type that its role has.
std::optional<learning::FeatureRole> RoleOf(const Type& type);
std::string ConvertedSql(const std::string& sql, const Type& type);
// The type of the column that has the role.
Type TypeFor(learning::FeatureRole role);

}  // namespace nq::warehouse
