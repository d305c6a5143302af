#pragma once

#include <cstdint>
#include <string>

#include "catalog/catalog.h"

// The rows of physical tables. A row is never changed or deleted: it is born at one version and dies at a
// later one, so its rowid is stable and a Table sees the same rows for as long as anyone holds it.
// The calls that write update `table`, which the caller then stores. All SQL is the engine's.
namespace nq::catalog {

// What follows FROM to read the table's rows: the physical table, and a WHERE clause that may be extended
// with AND.
std::string LiveRows(const Table& table);

// The time at which a script's transaction began.
int64_t StartMicros(const Staging& staging);

// Adds SELECT `columns` FROM `from`: the table's columns and then, if it has one, its ingestion time. Returns
// the number of rows.
int64_t AppendRows(Transaction& transaction, Table& table, const std::string& columns,
                   const std::string& from, engine::RowOrder order = engine::RowOrder::kByEngine);
// Returns the number of rows that met the condition.
int64_t RemoveRows(Transaction& transaction, Table& table, const std::string& condition);
// Those in partitions that have expired, which LiveRows already leaves out. Not within a staging.
int64_t RemoveExpiredRows(Transaction& transaction, Table& table);
// Gives the table a new, empty physical table, which fits its schema.
void ResetRows(Transaction& transaction, Table& table);
// The same, filled from another table. `columns` computes the new columns from the old, if they differ.
void MoveRows(Transaction& transaction, Table& table, const Table& from, std::string columns = "");
// A copy that costs nothing: the table borrows the other's physical table at its version, until it is first
// written. They have the same columns. False, with nothing done, if those rows are staged or can expire.
bool BorrowRows(Transaction& transaction, Table& table, const Table& from);
inline bool Borrows(const Table& table) { return table.version < table.since; }
// Copies borrowed rows. The calls that write do this themselves.
void OwnRows(Transaction& transaction, Table& table);
// Leaves the dead rows behind once they outnumber the living.
void Compact(Transaction& transaction, Table& table);

}  // namespace nq::catalog
