#pragma once

#include "sql/tree/tree.h"

namespace nq::sql::tree {

// A hash that is equal wherever SameKey holds. It looks only at the top of the expression, so that asking it
// of every part stays linear.
size_t Fingerprint(const Expr& expr);

}  // namespace nq::sql::tree
