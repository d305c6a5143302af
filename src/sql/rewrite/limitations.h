#pragma once

#include "sql/tree/analyzed.h"
#include "sql/tree/tree.h"

// What BigQuery can type but refuses to run. Each throws QueryError.
namespace nq::sql {

// Subqueries over tables in a join's condition, and those that BigQuery cannot turn into joins.
void CheckSubqueries(const Query& analyzed);

// For a condition or a value of a WHEN clause of MERGE.
void CheckMergeClause(const tree::Expr& expr);

// One that is not incremental may hold nearly any query.
void CheckMaterializable(const Query& analyzed, bool is_incremental);

}  // namespace nq::sql
