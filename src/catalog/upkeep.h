#pragma once

#include <thread>

#include "base/context.h"
#include "catalog/catalog.h"
#include "engine/database.h"

namespace nq::catalog {

// Frees what nobody can read any more: expired tables, partitions and history, and the rows of transactions
// that were rolled back. It does so at once, and then every minute for as long as it lives.
class Upkeep {
 public:
  Upkeep(Catalog& catalog, engine::Database& database);

 private:
  void Sweep();

  Catalog& catalog_;
  engine::Database& database_;
  const Context context_;
  std::jthread thread_;
};

// Drops every dataset and document, with the results of queries and all that time travel keeps.
void Clear(Catalog& catalog);

}  // namespace nq::catalog
