#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/layout.h"
#include "model/table_metadata.h"

namespace nq::storage {

// The partitions of a table. They are not stored apart: a row's is computed from its column.
// All SQL here is the engine's, over the columns of the physical table.
struct Partitions : Partitioning {
  // Nothing if the table is not partitioned.
  static std::optional<Partitions> Of(const TableMetadata& table);

  std::string ColumnSql() const;
  // Whether a row is in the partition. Throws Invalid for an id that this table cannot have.
  std::string ConditionSql(const std::string& id) const;
  // A BIGINT that tells a row's partition from the others, at far less cost than its id.
  std::string NumberSql() const;
  // Whether a row is in any of the partitions with those numbers, which are sorted.
  std::string ConditionSql(const std::vector<int64_t>& numbers) const;
  // The TIMESTAMP at which the partition starts that holds the instant, or that has the id.
  int64_t StartOf(int64_t micros) const;
  int64_t StartOf(const std::string& id) const;

  // The one value that all rows of a partition have, if they must: SQL over its number, which is not below
  // -1.
  std::optional<std::string> OnlyValueSql(const std::string& number) const;
  std::string IdOf(int64_t number) const;
  int64_t NumberOf(const std::string& id) const;
  // Rows before this TIMESTAMP have expired. Nothing if none can.
  std::optional<int64_t> OldestKept() const;
  bool HasExpired(int64_t number) const;

  static constexpr int64_t kNull = -1;  // the numbers of __NULL__ and __UNPARTITIONED__
  static constexpr int64_t kUnpartitioned = -2;

  std::optional<size_t> column;  // nothing for ingestion time
  bool by_date = false;          // the column is a DATE
};

// Throws Invalid if the table has no partitions.
Partitions RequirePartitions(const TableMetadata& table);

// An id is this many characters of YYYYMMDDHH.
size_t IdLength(PartitionUnit unit);

}  // namespace nq::storage
