#include "warehouse/accounting/demand.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "model/names.h"
#include "sql/lowering/lowering.h"

namespace nq::warehouse {

bool Demand::Needs(size_t column) const {
  return std::ranges::any_of(mentions, [column](const sql::TableRead* read) {
    return column < read->columns.size() && read->columns[column];
  });
}

std::string Demand::FilterOn(size_t first, size_t last, bool only_pruning) const {
  std::vector<std::string> alternatives;
  for (const sql::TableRead* read : mentions) {
    std::vector<std::string> conditions;
    for (const sql::TableRead::Filter& filter : read->filters) {
      // The query may never give the filter a value on which it fails, so such a value only counts as read.
      if (filter.column >= first && filter.column <= last && (filter.prunes_partitions || !only_pruning))
        conditions.push_back("coalesce(TRY((" + filter.sql + ") IS TRUE), true)");
    }
    if (conditions.empty()) return "";
    alternatives.push_back("(" + Join(conditions, " AND ") + ")");
  }
  return Join(alternatives, " OR ");
}

Error FilterRequired(const TableName& table, const std::vector<std::string>& columns) {
  return QueryError(
      fmt::format("Cannot query over table '{}.{}.{}' without a filter over column(s) '{}' that can be used "
                  "for partition elimination",
                  table.project, table.dataset, table.table, Join(columns, "', '")));
}

}  // namespace nq::warehouse
