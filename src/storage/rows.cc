#include "storage/rows.h"

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/text.h"
#include "engine/batch.h"
#include "engine/sql_text.h"
#include "platform/chance.h"
#include "platform/clock.h"
#include "storage/negative_zero.h"
#include "storage/newer_rows.h"
#include "storage/partitions.h"
#include "storage/table.h"
#include "storage/timeline.h"
#include "types/type.h"

namespace nq::storage {
namespace {

std::string Liveness(const Table& table, const std::string& no_newer_rows = "") {
  std::string condition = fmt::format("born <= {}", table.version);
  if (!no_newer_rows.empty()) condition = fmt::format("({} OR {})", no_newer_rows, condition);
  if (table.staged != 0)
    condition =
        fmt::format("({} OR born BETWEEN {} AND {})", condition, table.staged - kUpdated, table.staged);
  if (table.dead_rows > 0) condition += fmt::format(" AND died > {}", table.version);
  if (table.dead_rows > 0 && table.staged != 0)
    condition += fmt::format(" AND died NOT BETWEEN {} AND {}", table.staged - kUpdated, table.staged);
  if (table.staged_removals)
    condition += fmt::format(" AND rowid NOT IN (SELECT c0 FROM {})", table.staged_removals->sql());
  return condition;
}

int64_t MarkOf(const RowTransaction& transaction) {
  return transaction.staged_stamp() != 0 ? transaction.staged_stamp() : transaction.stamp();
}

// Makes the transaction's writes part of the table, and returns the version to mark them with.
int64_t Advance(const RowTransaction& transaction, Table& table) {
  return (transaction.staged_stamp() != 0 ? table.staged : table.version) = MarkOf(transaction);
}

// Empty if partitions do not expire.
std::string Unexpired(const Table& table) {
  const auto partitions = Partitions::Of(table);
  const auto oldest = partitions ? partitions->OldestKept() : std::nullopt;
  return oldest ? fmt::format("({0} >= make_timestamp({1}) OR {0} IS NULL)", partitions->ColumnSql(), *oldest)
                : "";
}

// "change(c1) AS c1, ...", for the columns that hold floats.
std::string FloatColumns(const Table& table, std::string (*change)(const std::string&, const Type&)) {
  std::vector<std::string> changed;
  for (size_t i = 0; i < table.schema.size(); ++i) {
    const Type type = table.schema[i].type();
    if (type.Contains(TypeKind::kFloat64))
      changed.push_back(change(engine::ColumnName(i), type) + " AS " + engine::ColumnName(i));
  }
  return Join(changed, ", ");
}

// `born` is SQL too.
int64_t Insert(RowTransaction& transaction, Table& table, const std::string& columns, const std::string& born,
               const std::string& from, engine::RowOrder order) {
  std::string rows = fmt::format("SELECT {}, {}, {} FROM {}", columns, born, INT64_MAX, from);
  const std::string masked = transaction.is_durable() ? FloatColumns(table, MaskZeros) : "";
  if (!masked.empty())
    rows = fmt::format("SELECT * REPLACE ({}) FROM ({}) unmasked({})", masked, rows,
                       engine::ColumnList(table.schema.size()));
  AnnounceRows(*table.physical, MarkOf(transaction));
  const int64_t masked_before = ZerosMasked(transaction.context());
  const int64_t count =
      transaction.engine().ExecuteLong(fmt::format("INSERT INTO {} {}", table.physical->sql(), rows), order);
  table.masks_zeros |= ZerosMasked(transaction.context()) != masked_before;
  table.num_rows += count;
  return count;
}

// The commit puts its own time in place of `since`.
void StartTimeline(const RowTransaction& transaction, Table& table) {
  table.timeline = std::make_shared<Timeline>(static_cast<int64_t>(RandomBits() >> 1));
  table.since = NowMicros();
  table.base = transaction.stamp();
  if (table.birth == 0) table.birth = table.base;
  table.carries_rows = false;
  table.capture = {};
  table.staged = 0;
  table.staged_removals = nullptr;
}

// Gives a borrower a physical table of its own. `died` is SQL over the lender's.
void CopyBorrowed(RowTransaction& transaction, Table& table, const std::string& died) {
  const Table before = table;
  table.physical = transaction.CreatePhysical(table.schema, table.has_ingestion_time());
  table.borrows = false;
  table.unshared = transaction.stamp();
  AnnounceRows(*table.physical, std::max(table.version, table.staged));
  transaction.engine().Execute(fmt::format("INSERT INTO {} SELECT * EXCLUDE (died), {} FROM {} WHERE {}",
                                           table.physical->sql(), died, before.physical->sql(),
                                           Liveness(before)));
  // A copy's rows are older than its timeline. A table that was restored from a snapshot borrows its own
  // past, whose dead rows are its history.
  if (table.version < table.base) table.dead_rows = 0;
  if (table.dead_rows == 0) return;
  transaction.engine().Execute(fmt::format("INSERT INTO {} FROM {} WHERE died <= {}", table.physical->sql(),
                                           before.physical->sql(), table.version));
}

// The condition may name row ids, which only mean something in the lender's table, so it is applied in
// copying.
int64_t RemoveBorrowedRows(RowTransaction& transaction, Table& table, const std::string& condition,
                           const std::string& cause) {
  CopyBorrowed(
      transaction, table,
      fmt::format("CASE WHEN {} THEN {} - {} ELSE {} END", condition, MarkOf(transaction), cause, INT64_MAX));
  const std::string count = fmt::format("SELECT count(*) FROM {} WHERE died <= {}", table.physical->sql(),
                                        Advance(transaction, table));
  return transaction.engine().Fetch(count, {TypeKind::kInt64}).at(0).at(0).int64() - table.dead_rows;
}

int64_t RemoveOwnRows(RowTransaction& transaction, Table& table, const std::string& condition,
                      const std::string& cause) {
  const std::string live = Liveness(table);
  const int64_t version = Advance(transaction, table);
  if (transaction.staged_stamp() != 0) {
    if (!table.staged_removals)
      table.staged_removals = transaction.CreatePhysical({{.kind = TypeKind::kInt64}}, false);
    return transaction.engine().Execute(
        fmt::format("INSERT INTO {} (c0) SELECT rowid FROM {} WHERE {} AND {}", table.staged_removals->sql(),
                    table.physical->sql(), live, condition));
  }
  return transaction.engine().Execute(fmt::format("UPDATE {} SET died = {} - {} WHERE {} AND {}",
                                                  table.physical->sql(), version, cause, live, condition));
}

// `cause` is SQL too.
int64_t RemoveFor(RowTransaction& transaction, Table& table, const std::string& condition,
                  const std::string& cause) {
  transaction.ClaimRemovals(table);
  const int64_t count = table.borrows ? RemoveBorrowedRows(transaction, table, condition, cause)
                                      : RemoveOwnRows(transaction, table, condition, cause);
  table.num_rows -= count;
  table.dead_rows += count;
  return count;
}

}  // namespace

std::string AllRows(const Table& table) {
  std::string rows = table.physical->sql();
  if (const std::string unmasked = table.masks_zeros ? FloatColumns(table, UnmaskZeros) : "";
      !unmasked.empty())
    rows = fmt::format("(SELECT * REPLACE ({}), rowid FROM {}) {}", unmasked, rows, table.physical->name());
  return rows;
}

std::string LiveRows(const Table& table, const std::string& partition, const std::string& no_newer_rows) {
  std::string rows = AllRows(table) + " WHERE " + Liveness(table, no_newer_rows);
  if (const std::string unexpired = Unexpired(table); !unexpired.empty()) rows += " AND " + unexpired;
  return partition.empty() ? rows : rows + " AND " + RequirePartitions(table).ConditionSql(partition);
}

int64_t AppendRows(RowTransaction& transaction, Table& table, const std::string& columns,
                   const std::string& from, engine::RowOrder order, Cause cause) {
  OwnRows(transaction, table);
  return Insert(transaction, table, columns, std::to_string(Advance(transaction, table) - cause), from,
                order);
}

int64_t RemoveRows(RowTransaction& transaction, Table& table, const std::string& condition,
                   const std::string& is_updated) {
  return RemoveFor(
      transaction, table, condition,
      fmt::format("CASE WHEN {} THEN {} ELSE {} END", is_updated, int64_t{kUpdated}, int64_t{kPlain}));
}

int64_t RemoveExpiredRows(RowTransaction& transaction, Table& table) {
  const std::string unexpired = Unexpired(table);
  if (unexpired.empty() || table.num_rows == 0 || transaction.staged_stamp() != 0) return 0;
  return RemoveFor(transaction, table, "NOT " + unexpired, std::to_string(kExpired));
}

void ResetRows(RowTransaction& transaction, Table& table) {
  table.physical = transaction.CreatePhysical(table.schema, table.has_ingestion_time());
  table.version = transaction.stamp();
  table.num_rows = table.dead_rows = 0;
  table.borrows = table.masks_zeros = false;
  StartTimeline(transaction, table);
}

void RewriteRows(RowTransaction& transaction, Table& table, const Table& from, std::string columns) {
  if (columns.empty()) columns = engine::ColumnList(from.schema.size());
  if (from.has_ingestion_time()) columns += ", ingested";
  const std::string rows = from.num_rows == 0 ? "" : LiveRows(from);
  const bool carries = from.birth == table.birth && !from.schema.empty() &&
                       (from.base != transaction.stamp() || from.carries_rows);
  const Table::Capture capture = from.capture;
  ResetRows(transaction, table);
  table.carries_rows = carries;
  if (carries) table.capture = capture;
  // Staged rows have a private version, which is greater than any other.
  if (!rows.empty())
    Insert(transaction, table, columns, fmt::format("least(born, {})", table.version), rows,
           engine::RowOrder::kByEngine);
}

void DropAbandonedRows(RowTransaction& transaction, Table& table) {
  const auto old =
      std::exchange(table.physical, transaction.CreatePhysical(table.schema, table.has_ingestion_time()));
  AnnounceRows(*table.physical, table.version);
  transaction.engine().Execute(fmt::format("INSERT INTO {} FROM {} WHERE born <= {}", table.physical->sql(),
                                           old->sql(), table.version));
}

void Compact(RowTransaction& transaction, Table& table) {
  if (transaction.staged_stamp() != 0 || table.dead_rows <= std::max(table.num_rows, limits::kKeptDeadRows))
    return;
  // No stored table would have the rows that have just died, which change history needs.
  if (table.unshared == transaction.stamp() && table.options.keeps_change_history.value_or(false)) return;
  RewriteRows(transaction, table, Table(table));
}

bool BorrowRows(RowTransaction& transaction, Table& table, const Table& from) {
  if (!from.physical || from.staged != 0 || !Unexpired(from).empty() || !Unexpired(table).empty())
    return false;
  table.physical = from.physical;
  table.version = from.version;
  table.num_rows = from.num_rows;
  table.dead_rows = from.dead_rows;
  table.masks_zeros = from.masks_zeros;
  table.borrows = true;
  StartTimeline(transaction, table);
  return true;
}

void OwnRows(RowTransaction& transaction, Table& table) {
  if (table.borrows) CopyBorrowed(transaction, table, std::to_string(INT64_MAX));
}

}  // namespace nq::storage
