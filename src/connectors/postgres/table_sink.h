#pragma once

#include <memory>
#include <string>

#include "base/cancel.h"
#include "connectors/postgres/login.h"
#include "engine/batch.h"
#include "model/host_port.h"

namespace nq::connectors {

struct PostgresTarget {
  std::string schema;  // empty: the first on the user's search path that has the table
  std::string table;
  bool upsert = false;
};

// Throws, naming the type, unless every column can be exported to AlloyDB.
void CheckAlloyDbTypes(const Schema& schema);

// Streams rows into an existing table with COPY, in one transaction on one connection. Columns match by name:
// exactly, or else uniquely ignoring case. Throws at once if the schema does not fit the table.
std::unique_ptr<engine::BatchSink> NewPostgresSink(const PostgresLogin& login, const PostgresTarget& target,
                                                   Schema schema, std::shared_ptr<CancelToken> cancel);

}  // namespace nq::connectors
