#include "catalog/rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "catalog/partitioning.h"
#include "engine/sql_text.h"

namespace nq::catalog {
namespace {

std::string Liveness(const Table& table) {
  // The engine's statistics prove the first test true, and drop it, unless the table has changed since.
  std::string condition = fmt::format("born <= {}", table.version);
  if (table.staged != 0) condition = fmt::format("({} OR born = {})", condition, table.staged);
  if (table.dead_rows > 0) condition += fmt::format(" AND died > {}", table.version);
  if (table.dead_rows > 0 && table.staged != 0) condition += fmt::format(" AND died <> {}", table.staged);
  if (table.staged_removals)
    condition += fmt::format(" AND rowid NOT IN (SELECT c0 FROM {})", table.staged_removals->sql());
  return condition;
}

// Makes the transaction's writes part of the table, and returns the version to mark them with.
int64_t Advance(Transaction& transaction, Table& table) {
  if (const Staging* staging = transaction.staging()) return table.staged = staging->stamp();
  // The clock may have gone back since the table was stored.
  if (table.version != transaction.stamp()) table.version = std::max(transaction.stamp(), table.version + 1);
  return table.version;
}

// Empty if partitions do not expire.
std::string Unexpired(const Table& table) {
  const auto partitioning = Partitioning::Of(table);
  if (!partitioning || partitioning->expiration_ms <= 0) return "";
  const int64_t now = NowMillis();
  const int64_t oldest = partitioning->StartOf((now - std::min(partitioning->expiration_ms, now)) * 1000);
  return fmt::format("({0} >= make_timestamp({1}) OR {0} IS NULL)", partitioning->ColumnSql(), oldest);
}

// Gives a borrower a physical table, in which its rows were born when it was. `died` is SQL over the
// lender's.
void CopyBorrowed(Transaction& transaction, Table& table, const std::string& died) {
  const Table before = table;
  table.physical = transaction.CreatePhysical(table.schema, HasIngestionTime(table));
  table.version = table.since;
  table.dead_rows = 0;
  transaction.engine().Execute(
      fmt::format("INSERT INTO {} SELECT * EXCLUDE (born, died), {}, {} FROM {} WHERE {}",
                  table.physical->sql(), table.since, died, before.physical->sql(), Liveness(before)));
}

// The condition may name row ids, which only mean something in the lender's table, so it is applied in
// copying.
int64_t RemoveBorrowedRows(Transaction& transaction, Table& table, const std::string& condition) {
  Table advanced{.version = table.since};
  const int64_t version = Advance(transaction, advanced);
  CopyBorrowed(transaction, table,
               fmt::format("CASE WHEN {} THEN {} ELSE {} END", condition, version, INT64_MAX));
  Advance(transaction, table);
  const std::string count =
      fmt::format("SELECT count(*) FROM {} WHERE died = {}", table.physical->sql(), version);
  return transaction.engine().Fetch(count, {TypeKind::kInt64}).at(0).at(0).int64();
}

int64_t RemoveOwnRows(Transaction& transaction, Table& table, const std::string& condition) {
  const std::string live = Liveness(table);
  const int64_t version = Advance(transaction, table);
  if (transaction.staging() != nullptr) {
    if (!table.staged_removals)
      table.staged_removals = transaction.CreatePhysical({{.kind = TypeKind::kInt64}}, false);
    return transaction.engine().Execute(
        fmt::format("INSERT INTO {} (c0) SELECT rowid FROM {} WHERE {} AND {}", table.staged_removals->sql(),
                    table.physical->sql(), live, condition));
  }
  return transaction.engine().Execute(fmt::format("UPDATE {} SET died = {} WHERE {} AND {}",
                                                  table.physical->sql(), version, live, condition));
}

}  // namespace

std::string LiveRows(const Table& table) {
  const std::string unexpired = Unexpired(table);
  return fmt::format("{} WHERE {}{}{}", table.physical->sql(), Liveness(table),
                     unexpired.empty() ? "" : " AND ", unexpired);
}

int64_t AppendRows(Transaction& transaction, Table& table, const std::string& columns,
                   const std::string& from, engine::RowOrder order) {
  OwnRows(transaction, table);
  const int64_t version = Advance(transaction, table);
  const int64_t count =
      transaction.engine().ExecuteLong(fmt::format("INSERT INTO {} SELECT {}, {}, {} FROM {}",
                                                   table.physical->sql(), columns, version, INT64_MAX, from),
                                       order);
  table.num_rows += count;
  return count;
}

int64_t RemoveRows(Transaction& transaction, Table& table, const std::string& condition) {
  if (Staging* staging = transaction.staging()) staging->Claim(table);
  const int64_t count = Borrows(table) ? RemoveBorrowedRows(transaction, table, condition)
                                       : RemoveOwnRows(transaction, table, condition);
  table.num_rows -= count;
  table.dead_rows += count;
  return count;
}

int64_t RemoveExpiredRows(Transaction& transaction, Table& table) {
  const std::string unexpired = Unexpired(table);
  if (unexpired.empty() || table.num_rows == 0 || transaction.staging() != nullptr) return 0;
  return RemoveRows(transaction, table, "NOT " + unexpired);
}

void ResetRows(Transaction& transaction, Table& table) {
  table.physical = transaction.CreatePhysical(table.schema, HasIngestionTime(table));
  table.since = table.version = transaction.stamp();
  table.num_rows = table.dead_rows = table.staged = 0;
  table.staged_removals = nullptr;
}

void MoveRows(Transaction& transaction, Table& table, const Table& from, std::string columns) {
  if (columns.empty()) columns = engine::ColumnList(from.schema.size());
  if (HasIngestionTime(from)) columns += ", ingested";
  const std::string rows = from.num_rows == 0 ? "" : LiveRows(from);
  ResetRows(transaction, table);
  if (!rows.empty()) AppendRows(transaction, table, columns, rows);
}

bool BorrowRows(Transaction& transaction, Table& table, const Table& from) {
  if (!from.physical || from.staged != 0 || !Unexpired(from).empty() || !Unexpired(table).empty())
    return false;
  table.physical = from.physical;
  table.version = from.version;
  table.since = std::max(transaction.stamp(), from.version + 1);
  table.num_rows = from.num_rows;
  table.dead_rows = from.dead_rows;
  table.staged = 0;
  table.staged_removals = nullptr;
  return true;
}

void OwnRows(Transaction& transaction, Table& table) {
  if (Borrows(table)) CopyBorrowed(transaction, table, std::to_string(INT64_MAX));
}

void Compact(Transaction& transaction, Table& table) {
  if (transaction.staging() != nullptr || table.dead_rows <= std::max(table.num_rows, limits::kKeptDeadRows))
    return;
  MoveRows(transaction, table, Table(table));
}

}  // namespace nq::catalog
