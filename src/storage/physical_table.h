#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "base/shared_state.h"
#include "engine/database.h"
#include "types/schema.h"

namespace nq::storage {

// A table of the engine's, with columns c0, c1, ... in the schema's order. It is dropped some time after
// the last reference goes, so whoever holds one can go on reading it.
class PhysicalTable {
 public:
  struct Reaper;
  PhysicalTable(int64_t id, std::shared_ptr<Reaper> reaper) : id_(id), reaper_(std::move(reaper)) {}
  ~PhysicalTable();
  PhysicalTable(const PhysicalTable&) = delete;
  PhysicalTable& operator=(const PhysicalTable&) = delete;

  int64_t id() const { return id_; }
  std::string name() const { return "t" + std::to_string(id_); }
  std::string sql() const { return "d." + name(); }

  // What has been measured of its rows, such as their statistics.
  SharedState& caches() const { return caches_; }

  // The open transaction that has removed rows. Guarded by the table's lock.
  std::weak_ptr<const int64_t>& claim() const { return claim_; }

 private:
  mutable std::weak_ptr<const int64_t> claim_;
  int64_t id_;
  std::shared_ptr<Reaper> reaper_;
  mutable SharedState caches_;
};

// False only if the engine's SQL surely names none.
inline bool MayReadPhysicalTable(const std::string& sql) { return sql.find("d.t") != std::string::npos; }

// Makes the physical tables of one database, and drops those that nobody holds. Thread-safe.
class PhysicalTables {
 public:
  using ById = std::map<int64_t, std::shared_ptr<const PhysicalTable>>;

  explicit PhysicalTables(engine::Database& database);
  ~PhysicalTables() { StopDropping(); }
  PhysicalTables(const PhysicalTables&) = delete;
  PhysicalTables& operator=(const PhysicalTables&) = delete;

  // Those that the database holds as it opens. Any that the caller lets go of is dropped.
  ById Adopt(engine::Connection& connection);
  std::shared_ptr<const PhysicalTable> Create(engine::Connection& connection, const Schema& schema,
                                              bool with_ingestion_time);
  // Tables that are released after this stay until the next start.
  void StopDropping();

 private:
  const std::shared_ptr<PhysicalTable::Reaper> reaper_;
  std::atomic<int64_t> last_id_ = 0;
};

}  // namespace nq::storage
