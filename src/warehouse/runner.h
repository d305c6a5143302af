#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "base/context.h"
#include "engine/batch.h"
#include "engine/database.h"
#include "engine/scan.h"
#include "engine/stored_rows.h"
#include "types/schema.h"
#include "types/type.h"
#include "types/value.h"

namespace nq::warehouse {

// Rows as the engine computes them: `sql` is a SELECT whose columns are c0, c1, ...
struct Rows {
  Schema schema;
  std::string sql;
  engine::RowOrder order = engine::RowOrder::kByEngine;
  bool streams = false;  // whether Runner::Stream may read them
  bool ordered = false;  // they are those of a query that ends in ORDER BY
};

// Runs the engine's SQL for one operation, and keeps alive the sources that the SQL refers to. Not
// thread-safe.
class Runner {
 public:
  // The context must outlive it.
  Runner(engine::Database& database, const Context& context) : database_(database), context_(context) {}

  // All the rows of a query.
  std::shared_ptr<const engine::StoredRows> Store(const std::string& sql, Schema schema);
  // The same as they are computed, on a connection of their own, so that several may be open. Only for rows
  // that stream, or a query that has no expression of a user's: see engine::Connection::Stream.
  std::unique_ptr<engine::BatchSource> Stream(const std::string& sql, Schema schema);
  // The same for any rows. They are in order if they stream.
  std::unique_ptr<engine::BatchSource> Read(const Rows& rows);

  std::vector<std::vector<Value>> Fetch(const std::string& sql, const std::vector<Type>& types);
  // `rows` is what follows FROM.
  int64_t FetchCount(const std::string& rows);

  // A relation over the sources that `open` makes, one for each scan.
  std::string Scannable(const Schema& schema, engine::ScannedSource::Opener open);
  // Any other object that the SQL refers to.
  void Keep(std::shared_ptr<void> object) { kept_.push_back(std::move(object)); }

 private:
  engine::Database& database_;
  const Context& context_;
  std::list<engine::ScannedSource> scanned_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace nq::warehouse
