#pragma once

#include <vector>
#include "sql/rewrite/liveness.h"
#include "sql/tree/tree.h"

namespace nq::sql {

// One place where a query reads a table. Leaving out the rows that fail a filter does not change its result.
struct Mention {
  struct Filter {
    size_t index = 0;  // of the one column that it reads, among the table's
    tree::ExprPtr condition;
    tree::ColumnId written = -1;  // what the condition calls that column
  };

  const tree::Relation* table = nullptr;
  std::vector<Filter> filters;
};

std::vector<Mention> MentionsIn(const tree::Relation& query, const Liveness& live, const Context& context);
std::vector<Mention> MentionsIn(const tree::Expr& expr, const Liveness& live, const Context& context);

}  // namespace nq::sql
