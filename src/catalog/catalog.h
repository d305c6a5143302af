#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/context.h"
#include "catalog/snapshot.h"
#include "engine/database.h"

namespace nq::catalog {

// Datasets, tables and documents. Thread-safe.
class Catalog {
 public:
  // With a data folder, loads what the database holds and stores every change there. Throws Invalid if the
  // database has lost commits.
  Catalog(engine::Database& database, const std::string& folder);
  ~Catalog();

  Snapshot snapshot() const;
  // Keeps a query's result as a new anonymous table, until newer ones push it out or the server stops.
  TablePtr AddResult(const Context& context, std::shared_ptr<const engine::StoredRows> rows);
  // Makes it the result of a whole job, which those of scripts' statements cannot push out.
  void KeepForJob(const TablePtr& result);

 private:
  friend class Transaction;
  struct State;
  std::unique_ptr<State> state_;
};

// What a transaction changes. A dataset's lock covers all that is in it.
struct Lock {
  Lock(const DatasetName& dataset);  // implicit, as the next
  Lock(const TableName& table);
  static Lock OnDocument(const std::string& key);

  std::string path;

 private:
  Lock() = default;
};

// A script's BEGIN TRANSACTION. It sees the catalog as it was then, with the changes of the Transactions that
// are made within it; nobody else sees those before Publish. Destruction is ROLLBACK. Not thread-safe.
class Staging {
 public:
  explicit Staging(Catalog& catalog);

  const Snapshot& snapshot() const { return snapshot_; }
  int64_t stamp() const { return *stamp_; }
  // Lets it see a dataset that is newer than itself.
  void Admit(const DatasetPtr& dataset);
  // Before a table is written, and without its lock. Other writers must find the staged rows in the same
  // physical table as their own, so one that borrows its rows gets its own for everybody.
  void Unshare(const Context& context, const TableName& name);
  // Before rows are removed. This and Publish throw if another writer has removed any in the meantime.
  void Claim(const Table& table);
  void Publish(const Context& context);

 private:
  friend class Transaction;
  Catalog& catalog_;
  Snapshot base_;
  Snapshot snapshot_;
  std::set<TableName> changed_;
  std::shared_ptr<const int64_t> stamp_;
};

// Changes to metadata and rows that are committed together, or not at all if it is destroyed first.
// Construction waits for the locks. The Put and Drop calls check nothing: catalog/operations.h has the
// rules. Not thread-safe.
class Transaction {
 public:
  Transaction(Catalog& catalog, const Context& context, const std::vector<Lock>& locks,
              Staging* staging = nullptr);
  ~Transaction();

  const Context& context() const;
  Staging* staging() const;
  int64_t stamp() const;  // the version of its changes
  // As of when the locks were taken, with this transaction's changes.
  Snapshot snapshot() const;
  // For statements on the physical tables that are locked or new.
  engine::Connection& engine();

  // These set modified_ms, and created_ms if it is zero.
  DatasetPtr PutDataset(Dataset dataset);
  TablePtr PutTable(Table table);
  void PutDocument(const std::string& key, Properties document);
  void DropDataset(const DatasetName& name);  // with its tables and documents
  void DropTable(const TableName& name);
  void DropDocument(const std::string& key);

  // Empty. Null for a schema with no columns.
  std::shared_ptr<const PhysicalTable> CreatePhysical(const Schema& schema, bool with_ingestion_time);

  void Commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nq::catalog
