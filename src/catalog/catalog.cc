#include "catalog/catalog.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/log.h"
#include "catalog/checkpoints.h"
#include "catalog/contents.h"
#include "catalog/lock_table.h"
#include "catalog/operations.h"
#include "catalog/receipt.h"
#include "catalog/storage.h"
#include "catalog/upkeep.h"
#include "engine/stored_rows.h"

namespace nq::catalog {
namespace {

void Apply(const std::string& key, const std::optional<Entry>& entry, Snapshot::Contents& contents) {
  if (entry) {
    contents.entries.Put(key, *entry);
  } else {
    contents.entries.Erase(key);
  }
}

template <typename Resource>
std::shared_ptr<const Resource> Stamped(Resource resource) {
  resource.modified_ms = std::max(NowMillis(), resource.modified_ms + 1);
  if (resource.created_ms == 0) resource.created_ms = resource.modified_ms;
  return std::make_shared<const Resource>(std::move(resource));
}

// Sessions end with their server. On a full disk their tables wait for a later start.
void DropTemporaryDatasets(Catalog& catalog) try {
  Transaction transaction(catalog, {}, {});
  const Snapshot loaded = catalog.snapshot();
  for (const std::string& project : loaded.ListProjects()) {
    for (const DatasetPtr& dataset : loaded.ListDatasets(project)) {
      if (IsTemporary(dataset->name)) transaction.DropDataset(dataset->name);
    }
  }
  transaction.Commit();
} catch (const Error& error) {
  log::Warning("Temporary tables stay until the next start: " + error.message);
}

}  // namespace

int64_t NextVersion() {
  static std::atomic<int64_t> last = 0;
  int64_t before = last.load();
  int64_t next = 0;
  do {
    next = std::max(NowMicros(), before + 1);
  } while (!last.compare_exchange_weak(before, next));
  return next;
}

struct Catalog::State {
  State(engine::Database& database, const std::string& folder)
      : database(database), durable(!folder.empty()), storage(database, folder) {
    if (durable) checkpoints.emplace(database);
  }

  engine::Database& database;
  const bool durable;
  std::optional<Checkpoints> checkpoints;
  LockTable locks;
  mutable std::mutex mutex;
  std::shared_ptr<const Snapshot::Contents> contents;
  Storage storage;  // destroyed before the contents, so that their tables are kept
  std::optional<Upkeep> upkeep;
};

Catalog::Catalog(engine::Database& database, const std::string& folder)
    : state_(std::make_unique<State>(database, folder)) {
  const bool durable = state_->durable;
  state_->contents = std::make_shared<const Snapshot::Contents>(
      Snapshot::Contents{durable ? state_->storage.Load() : PersistentMap<Entry>(),
                         std::make_shared<ResultTables>(), std::make_shared<History>()});
  if (durable) DropTemporaryDatasets(*this);
  state_->upkeep.emplace(*this, database);
}

Catalog::~Catalog() { state_->upkeep.reset(); }

Snapshot Catalog::snapshot() const {
  const std::lock_guard lock(state_->mutex);
  return Snapshot(state_->contents);
}

TablePtr Catalog::AddResult(const Context& context, std::shared_ptr<const engine::StoredRows> rows) {
  TablePtr table = Stamped(Table{.name = NewResultName(context.project),
                                 .schema = rows->schema(),
                                 .location = context.location.empty() ? "US" : context.location,
                                 .num_rows = rows->rows(),
                                 .result = std::move(rows),
                                 .owner = context.caller.member});
  snapshot().contents().results->Add(table);
  return table;
}

void Catalog::KeepForJob(const TablePtr& result) { snapshot().contents().results->KeepForJob(result); }

struct Transaction::State {
  State(Catalog& owner, const Context& context, const std::vector<Lock>& locks, Staging* staging)
      : catalog(*owner.state_),
        staging(staging),
        context(context),
        held(catalog.locks, locks, *context.cancel),
        contents((staging != nullptr ? staging->snapshot() : owner.snapshot()).contents()) {}

  void Change(const std::string& key, const std::optional<Entry>& entry) {
    Apply(key, entry, contents);
    changes[key] = entry;
  }

  // A table goes on from the one that had its name before this transaction, or that was dropped with it.
  int64_t StartOfHistory(const Table& table) const {
    const auto* present = std::get_if<TablePtr>(before.Find(KeyOf(table.name)));
    const TablePtr earlier =
        present != nullptr && (*present)->physical ? *present : contents.history->Latest(table.name);
    return earlier ? earlier->began : table.since;
  }

  // Keeps for time travel what the changes take from `latest`.
  void Remember(const Snapshot::Contents& latest) const {
    for (const auto& [key, entry] : changes) {
      const Entry* old = latest.entries.Find(key);
      if (const auto* dataset = std::get_if<DatasetPtr>(old); dataset != nullptr && !entry) {
        latest.history->Forget((*dataset)->name);
      }
      const auto* table = std::get_if<TablePtr>(old);
      if (table == nullptr || !(*table)->physical || IsTemporary((*table)->name.parent())) continue;
      if (contents.entries.Find(KeyOf((*table)->name.parent())) == nullptr) continue;
      const Table* after = entry ? std::get<TablePtr>(*entry).get() : nullptr;
      if (after == nullptr || !after->physical || after->since != (*table)->since)
        latest.history->Add(*table, stamp);
    }
  }

  void Publish() const {
    const std::lock_guard lock(catalog.mutex);
    Remember(*catalog.contents);
    auto latest = std::make_shared<Snapshot::Contents>(*catalog.contents);
    for (const auto& [key, entry] : changes) Apply(key, entry, *latest);
    catalog.contents = std::move(latest);
  }

  void Leave() {
    pass.reset();
    if (catalog.checkpoints) catalog.checkpoints->RunIfDue();
  }

  Catalog::State& catalog;
  Staging* const staging;
  const Context context;
  LockTable::Held held;
  const int64_t stamp = NextVersion();
  Snapshot::Contents contents;
  const PersistentMap<Entry> before = contents.entries;
  Changes changes;
  // Until the engine's transaction ends, no other connection could drop these.
  std::vector<std::shared_ptr<const PhysicalTable>> created;
  Checkpoints::Pass pass;
  std::optional<engine::Connection> connection;  // closing it rolls back
};

Transaction::Transaction(Catalog& catalog, const Context& context, const std::vector<Lock>& locks,
                         Staging* staging)
    : state_(std::make_unique<State>(catalog, context, locks, staging)) {}

Transaction::~Transaction() = default;

const Context& Transaction::context() const { return state_->context; }
Staging* Transaction::staging() const { return state_->staging; }
int64_t Transaction::stamp() const { return state_->stamp; }

Snapshot Transaction::snapshot() const {
  return Snapshot(std::make_shared<const Snapshot::Contents>(state_->contents));
}

engine::Connection& Transaction::engine() {
  if (state_->connection) return *state_->connection;
  if (state_->catalog.checkpoints) state_->pass = state_->catalog.checkpoints->Admit();
  state_->connection.emplace(state_->catalog.database, state_->context).Execute("BEGIN");
  return *state_->connection;
}

DatasetPtr Transaction::PutDataset(Dataset dataset) {
  DatasetPtr stored = Stamped(std::move(dataset));
  state_->Change(KeyOf(stored->name), stored);
  return stored;
}

TablePtr Transaction::PutTable(Table table) {
  if (table.physical) table.began = state_->StartOfHistory(table);
  TablePtr stored = Stamped(std::move(table));
  state_->Change(KeyOf(stored->name), stored);
  return stored;
}

void Transaction::PutDocument(const std::string& key, Properties document) {
  state_->Change(DocumentKey(snapshot(), key), std::move(document));
}

void Transaction::DropDataset(const DatasetName& name) {
  const PersistentMap<Entry> before = state_->contents.entries;
  for (const std::string& prefix : {KeyOf(TableName{name.project, name.dataset, ""}), DocumentPrefix(name)}) {
    before.ForEach(prefix, [this](const std::string& key, const Entry& /*entry*/) {
      state_->Change(key, std::nullopt);
    });
  }
  state_->Change(KeyOf(name), std::nullopt);
}

void Transaction::DropTable(const TableName& name) { state_->Change(KeyOf(name), std::nullopt); }
void Transaction::DropDocument(const std::string& key) {
  state_->Change(DocumentKey(snapshot(), key), std::nullopt);
}

std::shared_ptr<const PhysicalTable> Transaction::CreatePhysical(const Schema& schema,
                                                                 bool with_ingestion_time) {
  if (schema.empty()) return nullptr;
  // A table that no entry comes to name is dropped, so only saving a sync is worth BEGIN and COMMIT.
  std::optional<engine::Connection> own;
  if (!state_->catalog.durable && !state_->connection) own.emplace(state_->catalog.database);
  return state_->created.emplace_back(
      state_->catalog.storage.CreatePhysical(own ? *own : engine(), schema, with_ingestion_time));
}

void Transaction::Commit() {
  if (Staging* staging = state_->staging) {
    if (state_->connection) state_->connection->Commit();
    for (const auto& [key, entry] : state_->changes) {
      const Entry* either = entry ? &*entry : staging->snapshot().contents().entries.Find(key);
      if (const auto* table = std::get_if<TablePtr>(either)) staging->changed_.insert((*table)->name);
    }
    staging->snapshot_ = snapshot();
    return state_->Leave();
  }
  Catalog::State& catalog = state_->catalog;
  std::optional<int64_t> serial;
  if (catalog.durable && !state_->changes.empty()) {
    Changes stored = state_->changes;
    if (auto receipt = Receipt::Due(state_->context)) stored.insert(*std::move(receipt));
    serial = catalog.storage.Save(engine(), stored);
  }
  if (state_->connection) state_->connection->Commit();
  if (serial) catalog.storage.MarkCommitted(*serial);
  state_->Publish();
  state_->Leave();
}

}  // namespace nq::catalog
