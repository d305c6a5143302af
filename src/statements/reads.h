#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "sql/lowering/lowering.h"
#include "statements/stored_tables.h"

namespace nq::statements {

// The tables that a statement has named, and what reading them costs.
class Reads {
 public:
  // What one name stands for: a table, those that a wildcard matches, or none for a computed relation.
  struct Named {
    catalog::TableName name;
    std::vector<TableVersion> tables;
    Schema wildcard_schema;  // empty unless it is one
  };

  // Throws if the statement has named the table at another point in time.
  void Add(const std::string& source_name, Named named);
  void AddRoutine(const catalog::TableName& name) { routines_.insert(name); }
  // Whether the source is one table of the engine's.
  bool IsStored(const std::string& source_name) const;
  bool empty() const { return named_.empty(); }
  std::vector<catalog::TableName> Referenced() const;
  // The bytes of the columns that are needed, in the partitions and shards that the filters leave. Throws
  // if a table requires a partition filter and has none.
  int64_t Bytes(Scope& scope, const std::vector<sql::TableRead>& reads);
  // The members of statistics.query that name the routines and count the partitions.
  catalog::Properties Statistics() const;

 private:
  std::map<std::string, Named> named_;  // by TableSource::name
  std::map<catalog::TableName, std::optional<int64_t>> times_;
  std::set<catalog::TableName> routines_;
  std::optional<int64_t> partitions_ = 0;  // nothing if they were not all counted
};

}  // namespace nq::statements
