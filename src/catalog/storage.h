#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "catalog/commit_mark.h"
#include "catalog/contents.h"
#include "engine/database.h"

namespace nq::catalog {

// By key; nothing for an entry that is removed.
using Changes = std::map<std::string, std::optional<Entry>>;

// The catalog's side of the engine's database: its own table, and the physical tables. Thread-safe.
class Storage {
 public:
  // The folder is empty if nothing is kept.
  Storage(engine::Database& database, const std::string& folder);
  // Physical tables that are released after this are kept.
  ~Storage();

  // Reads the stored entries, and drops the physical tables that none of them names.
  PersistentMap<Entry> Load();
  // The caller holds the locks of the keys until it commits, so a key's rows are stored in order.
  // Returns the serial, for MarkCommitted once the connection has committed.
  int64_t Save(engine::Connection& connection, const Changes& changes);
  void MarkCommitted(int64_t serial) { mark_->Advance(serial); }
  // Deletes the rows of entries that have since been changed or removed.
  static void RemoveSuperseded(engine::Database& database);

  std::shared_ptr<const PhysicalTable> CreatePhysical(engine::Connection& connection, const Schema& schema,
                                                      bool with_ingestion_time);

 private:
  engine::Database& database_;
  std::shared_ptr<PhysicalTable::Reaper> reaper_;
  std::optional<CommitMark> mark_;
  std::atomic<int64_t> last_id_ = 0;
  std::atomic<int64_t> last_serial_ = 0;
};

}  // namespace nq::catalog
