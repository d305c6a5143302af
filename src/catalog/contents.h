#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/json_bag.h"
#include "catalog/persistent_map.h"
#include "catalog/snapshot.h"
#include "model/dataset.h"
#include "model/names.h"
#include "storage/table.h"

// What the source files of catalog/ share.
namespace nq::catalog {

using Entry = std::variant<DatasetPtr, TablePtr, JsonBag>;

// By key; nothing for an entry that is removed.
using Changes = std::map<std::string, std::optional<Entry>>;

// Above every real version, so that no other reader sees a staged row born or dead.
inline constexpr int64_t kFirstPrivateVersion = int64_t{1} << 62;

inline constexpr std::string_view kTableKeys = "tables/";
std::string KeyOf(const DatasetName& name);
std::string KeyOf(const TableName& name);
// The key or prefix of a document, with its dataset spelled as it was created.
std::string DocumentKey(const Snapshot& snapshot, const std::string& key);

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

struct Snapshot::Contents {
  PersistentMap<Entry> entries;
  std::shared_ptr<ResultTables> results;
};

}  // namespace nq::catalog
