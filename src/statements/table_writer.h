#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "engine/batch.h"
#include "statements/destination.h"

// The one way in for rows. Columns match by name at every depth; one that is left out takes its default or
// NULL. Modes, lengths and precisions are enforced. The transaction holds LockOf(destination).
namespace nq::statements {

class Scope;

// Rows as the engine computes them: `sql` is a SELECT whose columns are c0, c1, ...
struct Rows {
  Schema schema;
  std::string sql;
  engine::RowOrder order = engine::RowOrder::kByEngine;
  bool streams = false;  // whether Scope::Stream may read them
};

// Who writes decides the words of an error, and whether a NULLABLE column may fill a REQUIRED one.
enum class Writer { kQuery, kLoad };

struct Written {
  catalog::TablePtr table;
  int64_t rows = 0;
};

catalog::Lock LockOf(const Destination& destination);

Written WriteRows(Scope& scope, catalog::Transaction& transaction, const Destination& destination,
                  const Rows& rows, Writer writer);
Written WriteRows(Scope& scope, catalog::Transaction& transaction, const Destination& destination,
                  engine::BatchSource& source);
// The rows of several sources with one schema, in that order, each read on a thread of its own.
Written WriteRows(Scope& scope, catalog::Transaction& transaction, const Destination& destination,
                  const std::vector<engine::BatchSource*>& parts);

// For DML: adds rows that already have the table's columns, in order, and returns their number. The caller
// stores the table. `ingestion_time` is engine SQL over given.c0, given.c1, ...; by default it is now.
int64_t InsertRows(catalog::Transaction& transaction, catalog::Table& table, const std::string& select,
                   const std::string& ingestion_time = "",
                   engine::RowOrder order = engine::RowOrder::kByEngine);
// The start of the current partition of a table that has ingestion time.
std::string IngestionTimeSql(const catalog::Transaction& transaction, const catalog::Table& table);

// Gives an existing table a schema that adds or relaxes fields, at any depth, and returns it for the caller
// to store. Throws Invalid for any other change.
catalog::Table WithSchema(Scope& scope, catalog::Transaction& transaction, catalog::Table table,
                          const Schema& schema);

}  // namespace nq::statements
