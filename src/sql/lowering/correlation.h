#pragma once

#include <unordered_map>
#include <vector>
#include "sql/lowering/block.h"

namespace nq::sql::lowering {

bool IsOuter(const Site& at, ColumnId column);
bool IsCorrelated(const Site& at, const Relation& relation);
bool NeedsImports(const Site& at, const Expr& expr);

// The expressions that the relation itself evaluates.
std::vector<ExprPtr> LiveExprs(const Site& at, const Relation& relation);
// Adds an expression to the select list of a block that is open.
void Compute(const Site& at, Block& block, ColumnId column, const ExprPtr& expr);

// Makes the outer queries' columns that `exprs` read columns of the block, for as long as it lives. The
// engine cannot bind a lambda that has to do with one, nor the condition of an outer join.
class Imports {
 public:
  Imports(const Site& at, Block& block, const std::vector<ExprPtr>& exprs, bool always = false);
  ~Imports();
  Imports(const Imports&) = delete;
  Imports& operator=(const Imports&) = delete;

 private:
  const Site& at_;
  Block& block_;
  std::unordered_map<ColumnId, Binding> outside_;
};

}  // namespace nq::sql::lowering
