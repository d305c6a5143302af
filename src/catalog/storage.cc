#include "catalog/storage.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/json_fields.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "engine/sql_text.h"

namespace nq::catalog {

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

namespace {

using Physicals = std::map<int64_t, std::shared_ptr<const PhysicalTable>>;

constexpr std::string_view kCurrentEntries =
    "d.entries QUALIFY serial = max(serial) OVER (PARTITION BY key) AND body IS NOT NULL";

template <typename Resource>
Json CommonJson(const Resource& resource) {
  Json json;
  json["name"] = ToJson(resource.name);
  json["location"] = resource.location;
  json["created"] = resource.created_ms;
  json["modified"] = resource.modified_ms;
  json["properties"] = resource.properties.json();
  return json;
}

template <typename Resource>
void ReadCommon(const Json& json, Resource& resource) {
  resource.location = json.at("location");
  resource.created_ms = json.at("created");
  resource.modified_ms = json.at("modified");
  resource.properties = Properties(json.at("properties"));
}

Json EntryToJson(const Entry& entry) {
  Json json;
  if (const auto* dataset = std::get_if<DatasetPtr>(&entry)) {
    json["dataset"] = CommonJson(**dataset);
  } else if (const auto* found = std::get_if<TablePtr>(&entry)) {
    const Table& table = **found;
    Json& stored = json["table"] = CommonJson(table);
    stored["kind"] = TableKindName(table.kind);
    stored["schema"] = SchemaToJson(table.schema);
    stored["rows"] = table.num_rows;
    stored["since"] = table.since;
    stored["began"] = table.began;
    stored["version"] = table.version;
    stored["dead"] = table.dead_rows;
    stored["internal"] = table.internal.json();
    if (table.physical) stored["physical"] = table.physical->id();
  } else {
    json["document"] = std::get<Properties>(entry).json();
  }
  return json;
}

TableKind KindFrom(const std::string& name) {
  auto kind = TableKind::kTable;
  while (TableKindName(kind) != name) kind = static_cast<TableKind>(static_cast<int>(kind) + 1);
  return kind;
}

Entry EntryFromJson(const Json& json, const Physicals& physicals) {
  if (const Json* stored = FindObject(json, "dataset")) {
    Dataset dataset{.name = DatasetNameFrom(stored->at("name"), "")};
    ReadCommon(*stored, dataset);
    return std::make_shared<const Dataset>(std::move(dataset));
  }
  if (const Json* stored = FindObject(json, "table")) {
    Table table{.name = TableNameFrom(stored->at("name"), ""),
                .kind = KindFrom(stored->at("kind")),
                .schema = SchemaFromJson(stored->at("schema")),
                .num_rows = stored->at("rows"),
                .since = stored->at("since"),
                .version = stored->at("version"),
                .dead_rows = stored->at("dead"),
                .internal = Properties(stored->at("internal"))};
    ReadCommon(*stored, table);
    // Where this was not recorded, rows that are younger than their table have replaced others.
    table.began =
        stored->value("began", table.since / 1000 > table.created_ms ? table.created_ms * 1000 : table.since);
    if (const auto id = FindInt(*stored, "physical")) table.physical = physicals.at(*id);
    return std::make_shared<const Table>(std::move(table));
  }
  return Properties(json.at("document"));
}

}  // namespace

Storage::Storage(engine::Database& database, const std::string& folder)
    : database_(database), reaper_(std::make_shared<PhysicalTable::Reaper>(database)) {
  if (!folder.empty()) mark_.emplace(folder);
}

Storage::~Storage() { reaper_->Stop(); }

PersistentMap<Entry> Storage::Load() {
  engine::Connection connection(database_);
  connection.Execute("CREATE TABLE IF NOT EXISTS d.entries (key VARCHAR, body VARCHAR, serial BIGINT)");
  Physicals physicals;
  PersistentMap<Entry> entries;
  try {
    for (const auto& row : connection.Fetch("SELECT table_name[2:]::BIGINT FROM duckdb_tables() WHERE "
                                            "database_name = 'd' AND table_name ~ 't[0-9]+'",
                                            {TypeKind::kInt64})) {
      physicals[row[0].int64()] = std::make_shared<const PhysicalTable>(row[0].int64(), reaper_);
    }
    if (!physicals.empty()) last_id_ = physicals.rbegin()->first;
    for (const auto& row : connection.Fetch(fmt::format("SELECT key, body FROM {}", kCurrentEntries),
                                            {TypeKind::kString, TypeKind::kString})) {
      entries.Put(row[0].string(), EntryFromJson(Json::parse(row[1].string()), physicals));
    }
    last_serial_ = connection.Fetch("SELECT coalesce(max(serial), 0) FROM d.entries", {TypeKind::kInt64})
                       .at(0)
                       .at(0)
                       .int64();
    mark_->Check(last_serial_);
  } catch (...) {
    // A catalog that cannot be read must not cost any rows.
    reaper_->Stop();
    throw;
  }
  RemoveSuperseded(database_);
  return entries;
}

// It only appends: the engine's upsert scans the table, and a table with a key is never vacuumed.
int64_t Storage::Save(engine::Connection& connection, const Changes& changes) {
  const int64_t serial = ++last_serial_;
  std::vector<std::string> rows;
  for (const auto& [key, entry] : changes) {
    rows.push_back(fmt::format("({}, {}, {})", engine::StringSql(key),
                               entry ? engine::StringSql(Dump(EntryToJson(*entry))) : "NULL", serial));
  }
  connection.Execute("INSERT INTO d.entries VALUES " + Join(rows, ", "));
  return serial;
}

void Storage::RemoveSuperseded(engine::Database& database) try {
  // The rows of the last commit stay even if they record removals, as the commit mark is held against them.
  engine::Connection(database).Execute(
      fmt::format("DELETE FROM d.entries WHERE rowid NOT IN (SELECT rowid FROM {}) AND serial < (SELECT "
                  "max(serial) FROM d.entries)",
                  kCurrentEntries));
} catch (const Error& error) {
  log::Warning("Old catalog entries stay until the next checkpoint: " + error.message);
}

std::shared_ptr<const PhysicalTable> Storage::CreatePhysical(engine::Connection& connection,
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

}  // namespace nq::catalog
