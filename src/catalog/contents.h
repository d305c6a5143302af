#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <variant>

#include "catalog/persistent_map.h"
#include "catalog/snapshot.h"

// What the source files of catalog/ share.
namespace nq::catalog {

using Entry = std::variant<DatasetPtr, TablePtr, Properties>;

inline constexpr std::string_view kTableKeys = "tables/";
std::string KeyOf(const DatasetName& name);
std::string KeyOf(const TableName& name);
// The key or prefix of a document, with its dataset spelled as it was created.
std::string DocumentKey(const Snapshot& snapshot, const std::string& key);

bool IgnoresCase(const Dataset& dataset);
bool HasExpired(const Table& table, int64_t now_ms);
bool AnyStagingOpen();

// The anonymous tables of queries, of which the oldest go when there are too many. Thread-safe.
class ResultTables {
 public:
  // Hidden, as its name starts with an underscore.
  static constexpr std::string_view kDataset = "_results";

  void Add(const TablePtr& table);
  void KeepForJob(const TablePtr& table);
  TablePtr Find(const TableName& name) const;
  void Clear();

 private:
  // Results that push each other out, oldest first.
  struct Pool {
    std::deque<TablePtr>& QueueOf(const Table& table);

    std::deque<TablePtr> in_memory;
    std::deque<TablePtr> on_disk;
    size_t memory_bytes = 0;
  };
  void AddTo(Pool& pool, const TablePtr& table);

  mutable std::mutex mutex_;
  std::map<TableName, TablePtr> tables_;
  Pool of_statements_;
  Pool of_jobs_;
};

// Tables that were dropped or given another physical table, for time travel. The oldest go when there are
// too many. Thread-safe.
class History {
 public:
  void Add(TablePtr table, int64_t until);
  void Forget(const DatasetName& dataset);
  TablePtr Find(const TableName& name, int64_t micros) const;
  TablePtr Latest(const TableName& name) const;

 private:
  struct Former {
    TablePtr table;
    int64_t until = 0;
  };

  mutable std::mutex mutex_;
  std::deque<Former> former_;
};

// The time in microseconds, but never the same twice.
int64_t NextVersion();

struct Snapshot::Contents {
  PersistentMap<Entry> entries;
  std::shared_ptr<ResultTables> results;
  std::shared_ptr<History> history;
};

}  // namespace nq::catalog
