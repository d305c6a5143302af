#pragma once

#include "sql/tree/tree.h"

namespace nq::sql {

// The engine runs a subquery whether or not its branch of IF, CASE or COALESCE is taken. So these repeat each
// branch's test around the operations that may fail in its subqueries, in place. They run on a finished tree.
void GuardBranches(const tree::ExprPtr& root, const Context& context);
void GuardBranches(const tree::RelationPtr& root, const Context& context);

}  // namespace nq::sql
