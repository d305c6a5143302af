#pragma once

#include <unordered_set>
#include <vector>
#include "sql/lowering/block.h"

// The variables of WITH expressions and the arguments of SQL functions.
namespace nq::sql::lowering {

std::string LowerLet(const Site& outside, const Expr& expr);

// The engine runs a subquery once for all rows that give it the same values, and a variable whose scope
// holds a subquery is written as one. So the volatile values of such variables in a step's expressions
// become columns of the block first, for as long as this lives.
class Draws {
 public:
  Draws(const Site& at, Block& block, const Relation& step);
  ~Draws();
  Draws(const Draws&) = delete;
  Draws& operator=(const Draws&) = delete;

 private:
  void Find(const Expr& expr, bool in_branch, std::unordered_set<ColumnId>& variables);

  const Site& at_;
  std::vector<ExprPtr> values_;
};

}  // namespace nq::sql::lowering
