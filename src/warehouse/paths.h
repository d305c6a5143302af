#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "model/names.h"
#include "sql/analyzer/names.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// Completes the names that a statement writes. Each call throws if a name has too few or too many parts.
struct Paths {
  std::string project() const {
    return default_dataset ? default_dataset->project : operation.context().project;
  }
  bool has_dataset() const { return default_dataset && !default_dataset->dataset.empty(); }

  TableName TableNameOf(const sql::NamePath& path) const;
  TableName PermanentNameOf(const sql::NamePath& path) const;  // passes over temporary tables
  DatasetName DatasetNameOf(const sql::NamePath& path) const;

  const Operation& operation;
  std::optional<DatasetName> default_dataset;  // its dataset is empty if only the project is known
  std::optional<DatasetName> temporary_dataset;
};

Error NotQualified(const std::string& table);

}  // namespace nq::warehouse
