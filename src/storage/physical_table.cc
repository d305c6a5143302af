#include "storage/physical_table.h"

#include <fmt/format.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "engine/database.h"
#include "engine/sql_text.h"
#include "storage/newer_rows.h"
#include "types/schema.h"
#include "types/type.h"

namespace nq::storage {

// Drops released tables on a thread of its own, as the last reference may go anywhere.
struct PhysicalTable::Reaper {
  explicit Reaper(engine::Database& database) : database(database) {}

  void Drop(std::string table) {
    const std::lock_guard lock(mutex);
    if (!thread) return;
    thread->Run([this, table = std::move(table)] {
      if (stopping) return;
      try {
        engine::Connection(database).Execute("DROP TABLE IF EXISTS " + table);
      } catch (const Error& error) {
        log::Warning("Unused rows stay until the next start: " + error.message);
      }
    });
  }

  // What is still to be dropped waits for the next start.
  void Stop() {
    stopping = true;
    const std::lock_guard lock(mutex);
    thread.reset();
  }

  engine::Database& database;
  std::atomic<bool> stopping = false;
  std::mutex mutex;
  std::optional<ThreadPool> thread{1};
};

PhysicalTable::~PhysicalTable() { reaper_->Drop(sql()); }

PhysicalTables::PhysicalTables(engine::Database& database)
    : reaper_(std::make_shared<PhysicalTable::Reaper>(database)) {}

void PhysicalTables::StopDropping() { reaper_->Stop(); }

PhysicalTables::ById PhysicalTables::Adopt(engine::Connection& connection) {
  ById tables;
  for (const auto& row : connection.Fetch("SELECT table_name[2:]::BIGINT FROM duckdb_tables() WHERE "
                                          "database_name = 'd' AND table_name ~ 't[0-9]+'",
                                          {TypeKind::kInt64})) {
    tables[row[0].int64()] = std::make_shared<const PhysicalTable>(row[0].int64(), reaper_);
    AnnounceOldRows(*tables[row[0].int64()]);
  }
  if (!tables.empty()) last_id_ = tables.rbegin()->first;
  return tables;
}

std::shared_ptr<const PhysicalTable> PhysicalTables::Create(engine::Connection& connection,
                                                            const Schema& schema, bool with_ingestion_time) {
  auto physical = std::make_shared<const PhysicalTable>(++last_id_, reaper_);
  std::vector<std::string> columns;
  for (const Field& field : schema)
    columns.push_back(engine::ColumnName(columns.size()) + " " + engine::TypeSql(field.type()));
  if (with_ingestion_time) columns.emplace_back("ingested TIMESTAMP");
  connection.Execute(
      fmt::format("CREATE TABLE {} ({}, born BIGINT, died BIGINT)", physical->sql(), Join(columns, ", ")));
  return physical;
}

}  // namespace nq::storage
