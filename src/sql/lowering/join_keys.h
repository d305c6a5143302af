#pragma once

#include <functional>
#include <vector>

#include "sql/lowering/block.h"

// The engine makes a hash join only of certain forms of a condition, and otherwise tries every pair of rows.
namespace nq::sql::lowering {

// Of a condition over the rows of two sides.
struct JoinCondition {
  JoinCondition(const Site& at, const ExprPtr& condition, const std::function<bool(ColumnId)>& is_left);

  std::vector<ExprPtr> keys;        // equalities between the sides that cannot fail
  std::vector<ExprPtr> left_only;   // and cannot fail
  std::vector<ExprPtr> right_only;  // the same
  std::vector<ExprPtr> compared;    // other comparisons between the sides
  std::vector<ExprPtr> rest;
};

// If the test is `a IS NOT DISTINCT FROM b` or `a = b OR a IS NULL AND b IS NULL`, the part of it whose
// arguments are those two.
const Expr* NullSafeEquality(const Expr& test);

// The equalities of the fields of two STRUCTs, or else the one of the values.
std::vector<ExprPtr> FieldEqualities(const Site& at, const ExprPtr& a, const ExprPtr& b);

// AddFilter, for a block that reads no outer query's columns, though the condition may.
void AddCorrelatedFilter(const Site& at, Block& block, const ExprPtr& condition);

}  // namespace nq::sql::lowering
