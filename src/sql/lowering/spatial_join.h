#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sql/lowering/block.h"

// A join on a geography predicate is one on ranges of S2 cells, which the engine does by sorting.
namespace nq::sql::lowering {

// A test that two geographies, one of each side, are no more than some distance apart.
struct Nearness {
  struct Side {
    ExprPtr geography;
    ExprPtr distance;           // null for none
    std::vector<ExprPtr> keys;  // its halves of the equalities
  };
  Side left;
  Side right;
  std::vector<ExprPtr> equalities;  // between the sides, which the pairs must pass too
};

// From the first of the conditions that implies one. Nothing if they also have an equality that only a hash
// join can use.
std::optional<Nearness> FindNearness(const Site& at, const std::vector<ExprPtr>& conditions,
                                     const std::function<bool(ColumnId)>& is_left,
                                     const std::function<bool(ColumnId)>& is_right);

// Repeats each side's rows for the cells that they cover, and returns the condition of an inner join that
// gives once each pair that shares some. It leaves the blocks as nothing but a FROM.
std::string PairByCells(const Site& at, const Nearness& nearness, Block& left, Block& right);

}  // namespace nq::sql::lowering
