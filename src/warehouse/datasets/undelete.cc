#include "warehouse/datasets/undelete.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "base/error.h"
#include "base/json_bag.h"
#include "platform/clock.h"
#include "storage/rows.h"
#include "types/civil.h"

namespace nq::warehouse {
namespace {

struct Deleted {
  DatasetPtr dataset;
  std::vector<TablePtr> tables;
  std::vector<std::pair<std::string, JsonBag>> documents;
  int64_t until_micros = 0;
};

struct DeletedDatasets {
  std::mutex mutex;
  std::deque<Deleted> latest_first;
};

}  // namespace

void KeepForUndelete(Operation& operation, const catalog::Snapshot& snapshot, const DatasetPtr& dataset) {
  // Kept: deleted datasets, for `datasets.undelete`
  constexpr size_t kMostDatasets = 5;
  // Kept: tables in such a dataset
  constexpr size_t kMostTables = 100;
  // Kept: rows in such a dataset
  constexpr int64_t kMostRows = 100'000;
  Deleted deleted{dataset, snapshot.ListTables(dataset->name),
                  snapshot.ListDocuments(catalog::DocumentPrefix(dataset->name)),
                  NowMicros() + dataset->options.time_travel_hours() * kMicrosPerHour};
  int64_t rows = 0;
  for (const TablePtr& table : deleted.tables) rows += table->num_rows + table->dead_rows;
  const bool fits = rows <= kMostRows && deleted.tables.size() <= kMostTables;
  operation.AfterCommit(
      [&kept = operation.services().state.Of<DeletedDatasets>(), deleted = std::move(deleted), fits] {
        const std::lock_guard lock(kept.mutex);
        std::erase_if(kept.latest_first,
                      [&](const Deleted& older) { return older.dataset->name == deleted.dataset->name; });
        if (fits) kept.latest_first.push_front(deleted);
        if (kept.latest_first.size() > kMostDatasets) kept.latest_first.pop_back();
      });
}

DatasetPtr UndeleteDataset(Operation& operation, const DatasetName& name) {
  catalog::Transaction& transaction = operation.Lock({name});
  if (transaction.snapshot().FindDataset(name)) throw DatasetExists(name);
  auto& kept = operation.services().state.Of<DeletedDatasets>();
  const std::lock_guard lock(kept.mutex);
  const auto found = std::ranges::find(kept.latest_first, name,
                                       [](const Deleted& deleted) { return deleted.dataset->name; });
  if (found == kept.latest_first.end() || found->until_micros < NowMicros())
    throw Error(Reason::kNotFound,
                DatasetNotFound(name).message + ": it was not deleted, or Nearquery no longer keeps it.");
  DatasetPtr dataset = transaction.PutDataset(*found->dataset);
  for (const TablePtr& before : found->tables) {
    Table table{static_cast<const TableMetadata&>(*before)};
    if (before->physical && !storage::BorrowRows(transaction, table, *before))
      storage::RewriteRows(transaction, table, *before);
    transaction.PutTable(std::move(table));
  }
  for (const auto& [key, document] : found->documents) transaction.PutDocument(key, document);
  return dataset;
}

void ForgetDeletedDatasets(Services& services) {
  auto& kept = services.state.Of<DeletedDatasets>();
  const std::lock_guard lock(kept.mutex);
  kept.latest_first.clear();
}

}  // namespace nq::warehouse
