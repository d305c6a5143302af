#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "base/json.h"
#include "catalog/names.h"
#include "types/schema.h"

namespace nq::engine {
class StoredRows;
}

namespace nq::catalog {

// An immutable JSON object, cheap to copy.
class Properties {
 public:
  Properties() = default;
  explicit Properties(Json object);

  const Json& json() const;
  // A copy with the member set, or removed if the value is null.
  Properties With(const std::string& key, Json value) const;

 private:
  std::shared_ptr<const Json> json_;
};

struct Dataset {
  DatasetName name;
  std::string location = "US";
  int64_t created_ms = 0;
  int64_t modified_ms = 0;  // grows with every change, and so serves as the etag
  Properties properties;    // what users set, named as in the API: description, labels, access, ...
  std::string owner;        // of a session's temporary tables: the caller who alone may use them
};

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
  std::string sql() const { return "d.t" + std::to_string(id_); }

  // The logical size of each column, as last measured, and the version of the table at that time.
  struct Sizes {
    std::mutex mutex;
    int64_t version = -1;
    std::vector<int64_t> columns;
    std::map<int64_t, std::vector<int64_t>> earlier;  // by version, for copies and time travel
  };
  Sizes& sizes() const { return sizes_; }

  // Where the rows that were last paged through lie: those that `rows` selects, in stretches of row ids.
  struct Stretch {
    int64_t first_id;
    int64_t last_id;
    int64_t begin;  // the positions of its rows among those selected
    int64_t end;
  };
  struct Paging {
    std::mutex mutex;
    std::string rows;
    std::shared_ptr<const std::vector<Stretch>> stretches;
  };
  Paging& paging() const { return paging_; }

  // The open transaction that has removed rows. Guarded by the table's lock.
  std::weak_ptr<const int64_t>& claim() const { return claim_; }

 private:
  mutable std::weak_ptr<const int64_t> claim_;
  int64_t id_;
  std::shared_ptr<Reaper> reaper_;
  mutable Sizes sizes_;
  mutable Paging paging_;
};

enum class TableKind { kTable, kView, kMaterializedView, kExternal, kSnapshot };
// As in the API: "TABLE", "MATERIALIZED_VIEW".
std::string_view TableKindName(TableKind kind);

struct Table {
  TableName name;
  TableKind kind = TableKind::kTable;
  Schema schema;
  std::string location;
  int64_t created_ms = 0;
  int64_t modified_ms = 0;  // grows with every change, and so serves as the etag
  int64_t num_rows = 0;
  // Versions are instants, in microseconds; see catalog/rows.h.
  int64_t since = 0;      // when its present rows began: no earlier version can be read from them
  int64_t began = 0;      // when the history of its name began, which may since have been cut short
  int64_t version = 0;    // of the last change to its rows
  int64_t staged = 0;     // the private version of the open transaction that holds this copy, if any
  int64_t dead_rows = 0;  // in its physical table
  // What users set, named as in the API: description, labels, expirationTime, timePartitioning, view, ...
  Properties properties;
  Properties internal;  // stored too, but not part of the API's resource

  // The rows are in one of these, or in neither if there are no columns or the table is computed.
  std::shared_ptr<const PhysicalTable> physical;
  std::shared_ptr<const engine::StoredRows> result;  // of a query, in its anonymous table
  // The ids of the rows that the open transaction has removed. Others may meanwhile change those rows'
  // `died`.
  std::shared_ptr<const PhysicalTable> staged_removals;
  std::string owner;  // of a result: the caller who alone may read it
};

// What an operation throws that is not for this kind of table.
Error WrongKind(const Table& table);

using DatasetPtr = std::shared_ptr<const Dataset>;
using TablePtr = std::shared_ptr<const Table>;

}  // namespace nq::catalog
