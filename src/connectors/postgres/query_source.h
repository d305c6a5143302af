#pragma once

#include <memory>
#include <string>

#include "base/cancel.h"
#include "connectors/postgres/login.h"
#include "engine/batch.h"
#include "model/host_port.h"

namespace nq::connectors {

// One statement for PostgreSQL to run in a read-only transaction.
struct PostgresQuery {
  // Its columns, with BigQuery's types, without running it. Throws for a type that BigQuery does not map.
  Schema Describe() const;
  // Runs it as its rows are asked for. `schema` is what Describe() gave.
  std::unique_ptr<engine::BatchSource> Open(Schema schema) const;

  PostgresLogin login;
  std::string sql;
  TypeKind decimal_kind = TypeKind::kNumeric;  // or BIGNUMERIC, FLOAT64 or STRING
  std::shared_ptr<CancelToken> cancel;
};

}  // namespace nq::connectors
