#include "catalog/upkeep.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <utility>

#include "base/limits.h"
#include "base/log.h"
#include "catalog/contents.h"
#include "catalog/partitioning.h"
#include "catalog/rows.h"

namespace nq::catalog {
namespace {

// By id, the number of rows in each physical table that has enough to be worth rewriting.
std::map<int64_t, int64_t> LargePhysicalTables(engine::Connection& connection) {
  std::map<int64_t, int64_t> sizes;
  for (const auto& row : connection.Fetch(
           "SELECT table_name[2:]::BIGINT, estimated_size FROM duckdb_tables() WHERE database_name = 'd' AND "
           "table_name ~ 't[0-9]+' AND estimated_size > " +
               std::to_string(limits::kKeptDeadRows),
           {TypeKind::kInt64, TypeKind::kInt64})) {
    sizes[row[0].int64()] = row[1].int64();
  }
  return sizes;
}

void Tidy(Catalog& catalog, const Context& context, const TablePtr& seen, bool mostly_abandoned) {
  Transaction transaction(catalog, context, {seen->name});
  const Snapshot snapshot = transaction.snapshot();
  const auto* latest = std::get_if<TablePtr>(snapshot.contents().entries.Find(KeyOf(seen->name)));
  if (latest == nullptr || *latest != seen) return;
  if (HasExpired(*seen, NowMillis())) {
    transaction.DropTable(seen->name);
    return transaction.Commit();
  }
  // Its staged rows look abandoned, and a change to the others would abort it.
  if (AnyStagingOpen()) return;
  Table table = *seen;
  if (mostly_abandoned) {
    MoveRows(transaction, table, *seen);
  } else if (RemoveExpiredRows(transaction, table) == 0 && table.physical == seen->physical) {
    return;
  }
  Compact(transaction, table);
  transaction.PutTable(std::move(table));
  transaction.Commit();
}

}  // namespace

Upkeep::Upkeep(Catalog& catalog, engine::Database& database) : catalog_(catalog), database_(database) {
  Sweep();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    const std::stop_callback interrupt(stop, [this] { context_.cancel->Cancel("The server is stopping"); });
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (!never.wait_for(lock, stop, std::chrono::minutes(1), [&stop] { return stop.stop_requested(); }))
      Sweep();
  });
}

void Upkeep::Sweep() try {
  std::vector<TablePtr> tables;
  catalog_.snapshot().contents().entries.ForEach(
      kTableKeys,
      [&](const std::string& /*key*/, const Entry& entry) { tables.push_back(std::get<TablePtr>(entry)); });
  if (tables.empty()) return;
  engine::Connection connection(database_, context_);
  std::map<int64_t, int64_t> stored = LargePhysicalTables(connection);
  for (const TablePtr& table : tables) {
    const int64_t abandoned = table->physical && !Borrows(*table)
                                  ? stored[table->physical->id()] - table->num_rows - table->dead_rows
                                  : 0;
    const bool mostly_abandoned = abandoned > std::max(table->num_rows, limits::kKeptDeadRows);
    const auto partitioning = Partitioning::Of(*table);
    if (mostly_abandoned || HasExpired(*table, NowMillis()) ||
        (partitioning && partitioning->expiration_ms > 0))
      Tidy(catalog_, context_, table, mostly_abandoned);
  }
} catch (...) {
  if (!context_.cancel->cancelled()) log::Warning("Expired data stays for now: " + CurrentError().message);
}

void Clear(Catalog& catalog) {
  Lock everything = Lock::OnDocument("");
  everything.path.clear();
  Transaction transaction(catalog, {}, {everything});
  const Snapshot before = transaction.snapshot();
  before.contents().entries.ForEach("", [&](const std::string& key, const Entry& entry) {
    if (const auto* dataset = std::get_if<DatasetPtr>(&entry)) transaction.DropDataset((*dataset)->name);
    if (std::holds_alternative<Properties>(entry) && !key.starts_with(kObjectNoteKeys))
      transaction.DropDocument(key);
  });
  transaction.Commit();
  before.contents().results->Clear();
}

}  // namespace nq::catalog
