#include "catalog/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "catalog/contents.h"
#include "catalog/persistent_map.h"
#include "model/names.h"
#include "storage/table.h"

namespace nq::catalog {

std::string FormerPrefix(const TableName& name) {
  return fmt::format("{}{}/{}/{}{}", kFormerKeys, name.project, name.dataset, name.table,
                     name.table.empty() ? "" : "/");
}

std::string FormerKey(const Table& former) {
  return fmt::format("{}{:019}", FormerPrefix(former.name), former.until);
}

TablePtr FormerTableAt(const PersistentMap<Entry>& entries, const TableName& name, int64_t micros) {
  TablePtr found;
  entries.ForEach(FormerPrefix(name), [&](const std::string& /*key*/, const Entry& entry) {
    const auto& table = std::get<TablePtr>(entry);
    if (!found && table->until > micros) found = table;
  });
  return found && found->readable_since() <= micros ? found : nullptr;
}

TablePtr LatestFormerTable(const PersistentMap<Entry>& entries, const TableName& name) {
  TablePtr latest;
  entries.ForEach(FormerPrefix(name), [&](const std::string& /*key*/, const Entry& entry) {
    latest = std::get<TablePtr>(entry);
  });
  return latest;
}

void KeepFormerTable(const PersistentMap<Entry>& entries, const TablePtr& former, Changes& changes) {
  changes[FormerKey(*former)] = former;
  std::vector<std::pair<const Table*, const std::string*>> older;
  entries.ForEach(kFormerKeys, [&](const std::string& key, const Entry& entry) {
    const Table& table = *std::get<TablePtr>(entry);
    if (table.was_rewritten == former->was_rewritten) older.emplace_back(&table, &key);
  });
  std::ranges::sort(older, std::greater(), [](const auto& kept) { return kept.first->until; });
  int64_t rows = 0;
  for (size_t tables = 1; const auto& [table, key] : older) {
    rows += table->num_rows + table->dead_rows;
    if (++tables > limits::kFormerTables || rows > limits::kFormerRows) changes[*key] = std::nullopt;
  }
}

}  // namespace nq::catalog
