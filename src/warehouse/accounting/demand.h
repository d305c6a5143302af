#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "model/names.h"
#include "sql/lowering/lowering.h"

namespace nq::warehouse {

// What one query needs of a table, over all the places where it reads it. Columns count as in
// sql::TableSource.
struct Demand {
  bool Needs(size_t column) const;

  // Engine SQL over the columns from `first` to `last`, named by their places as c4, c5, ... It holds for
  // every row that matters to the query, and never fails. Empty if some place has no filter on them.
  std::string FilterOn(size_t first, size_t last, bool only_pruning = false) const;

  std::vector<const sql::TableRead*> mentions;
};

// The refusal of a query that has no such filter on a table that requires one.
Error FilterRequired(const TableName& table, const std::vector<std::string>& columns);

}  // namespace nq::warehouse
