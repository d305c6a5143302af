#include <algorithm>

#include "base/limits.h"
#include "catalog/contents.h"

namespace nq::catalog {

void History::Add(TablePtr table, int64_t until) {
  const std::lock_guard lock(mutex_);
  former_.push_back({std::move(table), until});
  int64_t rows = 0;
  size_t kept = 1;
  for (; kept < std::min(former_.size(), limits::kFormerTables); ++kept) {
    const Table& older = *former_[former_.size() - 1 - kept].table;
    rows += older.num_rows + older.dead_rows;
    if (rows > limits::kFormerRows) break;
  }
  former_.erase(former_.begin(), former_.end() - static_cast<ptrdiff_t>(kept));
}

void History::Forget(const DatasetName& dataset) {
  const std::lock_guard lock(mutex_);
  std::erase_if(former_, [&](const Former& former) { return former.table->name.parent() == dataset; });
}

TablePtr History::Find(const TableName& name, int64_t micros) const {
  const std::lock_guard lock(mutex_);
  for (const Former& former : former_) {
    if (former.table->name == name && former.until > micros)
      return former.table->since <= micros ? former.table : nullptr;
  }
  return nullptr;
}

TablePtr History::Latest(const TableName& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(former_.rbegin(), former_.rend(),
                                  [&](const Former& former) { return former.table->name == name; });
  return found == former_.rend() ? nullptr : found->table;
}

}  // namespace nq::catalog
