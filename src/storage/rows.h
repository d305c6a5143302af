#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/context.h"
#include "engine/batch.h"
#include "engine/database.h"
#include "storage/physical_table.h"
#include "storage/table.h"
#include "types/schema.h"

// The rows of physical tables. A row is never changed or deleted: it is born at one version and dies at a
// later one, so its rowid is stable and a Table sees the same rows for as long as anyone holds it.
// The calls that write update `table`, which the caller then stores. All SQL is the engine's.
namespace nq::storage {

// What writing rows needs of the transaction that it is part of.
class RowTransaction {
 public:
  virtual ~RowTransaction() = default;

  virtual const Context& context() const = 0;
  // For statements on the physical tables that are locked or new.
  virtual engine::Connection& engine() = 0;
  // The version of its changes. It is greater than all that were committed to the tables that it has locked.
  virtual int64_t stamp() const = 0;
  // Within a script's transaction, the private version that they have until that commits; otherwise zero.
  virtual int64_t staged_stamp() const = 0;
  virtual bool is_durable() const = 0;
  // Empty. Null for a schema with no columns.
  virtual std::shared_ptr<const PhysicalTable> CreatePhysical(const Schema& schema,
                                                              bool with_ingestion_time) = 0;
  // Comes before rows are removed. Throws if that conflicts with another writer.
  virtual void ClaimRemovals(const Table& table) = 0;
};

// What follows FROM to read the table's rows, or those of the partition with that id: the physical table
// under its own name, and a WHERE clause that may be extended with AND. The last argument is from
// HasNoNewerRows.
std::string LiveRows(const Table& table, const std::string& partition = "",
                     const std::string& no_newer_rows = "");

// The same for every row that it holds, with no WHERE.
std::string AllRows(const Table& table);

// Adds SELECT `columns` FROM `from`: the table's columns and then, if it has one, its ingestion time. Returns
// the number of rows.
int64_t AppendRows(RowTransaction& transaction, Table& table, const std::string& columns,
                   const std::string& from, engine::RowOrder order = engine::RowOrder::kByEngine,
                   Cause cause = kPlain);

// Returns the number of rows that met the condition. `is_updated` holds for those that new rows replace.
int64_t RemoveRows(RowTransaction& transaction, Table& table, const std::string& condition,
                   const std::string& is_updated = "false");
// Those in partitions that have expired, which LiveRows already leaves out. Not within a script's
// transaction.
int64_t RemoveExpiredRows(RowTransaction& transaction, Table& table);

// Gives the table a new, empty physical table, which fits its schema.
void ResetRows(RowTransaction& transaction, Table& table);
// The same, filled with the live rows of `from`, which stay as old as they are. `columns` computes the new
// columns from the old, if they differ.
void RewriteRows(RowTransaction& transaction, Table& table, const Table& from, std::string columns = "");
// Leaves behind the rows of transactions that never committed. None may be open. Its history stays.
void DropAbandonedRows(RowTransaction& transaction, Table& table);
// Leaves the dead rows behind once they outnumber the living.
void Compact(RowTransaction& transaction, Table& table);

// A copy that costs nothing: the table borrows the other's physical table at its version, until it is first
// written. They have the same columns. False, with nothing done, if those rows are staged or can expire.
bool BorrowRows(RowTransaction& transaction, Table& table, const Table& from);
// Copies borrowed rows. The calls that write do this themselves.
void OwnRows(RowTransaction& transaction, Table& table);

}  // namespace nq::storage
