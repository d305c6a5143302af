#include "warehouse/access/row_filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "warehouse/access/roles.h"

namespace nq::warehouse {

std::string RowFilter(const Caller& caller, const Table& table) {
  if (table.row_policies.empty()) return "";
  std::vector<std::string> filters;
  for (const auto& [id, policy] : table.row_policies) {
    if (std::ranges::none_of(policy.grantees,
                             [&](const std::string& grantee) { return Covers(grantee, caller); }))
      continue;
    if (EqualsIgnoreCase(TrimSpace(policy.filter), "TRUE")) return "";
    filters.push_back("(" + policy.filter + "\n)");  // it may end in a comment
  }
  return filters.empty() ? "FALSE" : Join(filters, " OR ");
}

void RequireFullAccess(const Caller& caller, const Table& table) {
  if (RowFilter(caller, table).empty()) return;
  throw Error(
      Reason::kAccessDenied,
      fmt::format(
          "Access Denied: Table {}: User does not have full access to the table's rows. This operation "
          "needs a row access policy whose filter is TRUE.",
          table.name.ToString()));
}

}  // namespace nq::warehouse
