#pragma once

#include <memory>
#include <vector>

#include "sql/analyzer/scope.h"

// The analytic functions of BigQuery ML. Each call is an aggregate that learns statistics from all the rows,
// and a scalar function that applies them. Until it is placed, the aggregate stands among the window calls.
namespace nq::sql {

struct Function;

bool IsFitted(const Function& function);
// `call` has the arguments as they were written.
ExprPtr ResolveFittedCall(const ExprPtr& call, const ast::Window& window, const Scope& scope);

// One row, with the columns of the aggregates.
RelationPtr AggregateAll(RelationPtr input, std::vector<tree::Aggregate> calls);
// ApplyWindows for calls that a user wrote, which may be fitted ones.
RelationPtr ApplyAnalytics(RelationPtr input, std::vector<tree::Aggregate> calls, const Scope& scope);

}  // namespace nq::sql
