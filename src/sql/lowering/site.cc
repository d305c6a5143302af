#include "sql/lowering/site.h"

#include <fmt/format.h>

#include "base/limits.h"
#include "sql/lowering/lowering.h"

namespace nq::sql::lowering {
namespace {

// The engine notices a cancel only between the passes of its planning, whose memory it does not bound.
// Limit: steps of a query, each about one `SELECT`, with its views and functions written out
constexpr size_t kPlannedSteps = 10'000;
// Limit: columns that all the steps of a query pass on, added up
constexpr size_t kPlannedColumns = 500'000;

// The engine's time to plan doubles with each, and it cannot be interrupted meanwhile.
// Limit: depth of subqueries in expressions, and of calls among SQL functions
constexpr int kDeepestSubquery = 16;

int Deeper(int depth) {
  if (depth < kDeepestSubquery) return depth + 1;
  throw QueryError("The query is too deeply nested: the limit is " + std::to_string(kDeepestSubquery) +
                   " levels of subqueries in expressions and of calls among SQL functions")
      .With(Error::Code::kTooDeep);
}

}  // namespace

Site Site::Subquery(bool keeps_order) const {
  if (in_branch) context().state->Of<BranchPlan>().is_eager = true;
  return {
      .draft = draft, .with = with, .level = Deeper(level), .keeps_order = keeps_order && !draft.shuffles};
}

Site Site::Lambda() const {
  Site inside = *this;
  inside.lambdas = Deeper(lambdas);
  return inside;
}

Site Site::Branch() const {
  Site inside = *this;
  inside.in_branch = true;
  return inside;
}

ColumnId Site::NewColumn() const {
  draft.columns.emplace_back();
  return static_cast<ColumnId>(draft.columns.size() - 1);
}

Error TooComplex(size_t limit, std::string_view of_what) {
  return {Reason::kResourcesExceeded,
          fmt::format(
              "Resources exceeded during query execution: Not enough resources for query planning - too many "
              "subqueries or query is too complex. It has more than {} {}.",
              limit, of_what)};
}

void CheckSqlSize(const std::string& sql) {
  if (sql.size() > limits::kExpandedSqlBytes)
    throw TooComplex(limits::kExpandedSqlBytes, "bytes when it is written out");
}

void CountStep(Draft& draft, size_t columns) {
  if (++draft.steps > kPlannedSteps) throw TooComplex(kPlannedSteps, "steps");
  draft.step_columns += columns;
  if (draft.step_columns > kPlannedColumns) throw TooComplex(kPlannedColumns, "columns in all its steps");
}

}  // namespace nq::sql::lowering
