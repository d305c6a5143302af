#pragma once

#include <vector>

#include "sql/analyzer/models.h"
#include "sql/analyzer/scope.h"

namespace nq::sql {

// A model's TRANSFORM clause, analysed over columns that nothing makes yet.
struct ResolvedTransform {
  ResolvedTransform(const ModelTransform& transform, const Scope& scope);

  // Those of `inputs` that the columns are made from.
  std::vector<NamedColumn> InputsOf(const std::vector<NamedColumn>& columns) const;

  std::vector<NamedColumn> inputs;
  std::vector<NamedColumn> outputs;
  std::vector<std::string> texts;  // of the outputs
  Calls fitted;                    // whose columns stand for the statistics
};

}  // namespace nq::sql
