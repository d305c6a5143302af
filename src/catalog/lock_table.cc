#include "catalog/lock_table.h"

#include <algorithm>
#include <string>

#include "base/text.h"
#include "catalog/snapshot.h"
#include "model/names.h"

namespace nq::catalog {
namespace {

bool Conflict(const std::vector<Lock>& first, const std::vector<Lock>& second) {
  return std::find_first_of(first.begin(), first.end(), second.begin(), second.end(),
                            [](const Lock& a, const Lock& b) {
                              return a.path.starts_with(b.path) || b.path.starts_with(a.path);
                            }) != first.end();
}

}  // namespace

// In lower case, as a dataset may be case-insensitive.
Lock::Lock(const DatasetName& dataset) : path(AsciiLower(DocumentPrefix(dataset))) {}
Lock::Lock(const TableName& table)
    : path(AsciiLower(DocumentPrefix(table.parent()) + "tables/" + Decorated(table).name.table + "/")) {}

Lock Lock::OnDocument(const std::string& key) {
  Lock lock;
  lock.path = AsciiLower(key) + "/";
  return lock;
}

LockTable::Held::Held(LockTable& table, const std::vector<Lock>& locks, CancelToken& cancel) : table_(table) {
  const CancelToken::Subscription wake(cancel, [&table] {
    const std::lock_guard lock(table.mutex_);
    table.released_.notify_all();
  });
  std::unique_lock lock(table.mutex_);
  claim_ = table.claims_.insert(table.claims_.end(), locks);
  table.released_.wait(lock, [&] {
    return cancel.cancelled() || std::none_of(table.claims_.begin(), claim_,
                                              [&](const auto& earlier) { return Conflict(earlier, locks); });
  });
  lock.unlock();
  if (!cancel.cancelled()) return;
  Release();
  cancel.Check();
}

void LockTable::Held::Release() {
  const std::lock_guard lock(table_.mutex_);
  table_.claims_.erase(claim_);
  table_.released_.notify_all();
}

}  // namespace nq::catalog
