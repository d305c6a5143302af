#pragma once

#include <string>

#include "sql/tree/analyzed.h"

namespace nq::sql {

// What a query's rows come straight from, through nothing but filters and values computed from each row.
struct PlainSource {
  bool is_sort = false;
  std::string table_name;  // of a table source; empty for all else
};
PlainSource PlainSourceOf(const Query& query);

}  // namespace nq::sql
