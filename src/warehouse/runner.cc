#include "warehouse/runner.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/context.h"
#include "engine/batch.h"
#include "engine/database.h"
#include "engine/scan.h"
#include "engine/stored_rows.h"
#include "storage/physical_table.h"
#include "types/schema.h"
#include "types/type.h"
#include "types/value.h"

namespace nq::warehouse {
namespace {

// The engine plans by the least and greatest values that a table has at the time, and drops the tests that
// those prove. Outside a transaction, it would then run that plan on rows committed in the meantime.
engine::Connection& InTransaction(engine::Connection& connection, const std::string& sql) {
  if (storage::MayReadPhysicalTable(sql)) connection.Execute("BEGIN");
  return connection;
}

class OwnConnectionSource final : public engine::BatchSource {
 public:
  OwnConnectionSource(engine::Database& database, const Context& context, const std::string& sql,
                      Schema schema, bool in_order)
      : connection_(database, context),
        rows_(in_order ? InTransaction(connection_, sql).Stream(sql, std::move(schema))
                       : InTransaction(connection_, sql).StreamInAnyOrder(sql, std::move(schema))) {}

  const Schema& schema() const override { return rows_->schema(); }
  std::optional<engine::Batch> Next() override { return rows_->Next(); }

 private:
  engine::Connection connection_;
  std::unique_ptr<engine::BatchSource> rows_;
};

}  // namespace

std::shared_ptr<const engine::StoredRows> Runner::Store(const std::string& sql, Schema schema) {
  engine::Connection connection(database_, context_);
  return InTransaction(connection, sql).Store(sql, std::move(schema));
}

std::unique_ptr<engine::BatchSource> Runner::Stream(const std::string& sql, Schema schema) {
  return std::make_unique<OwnConnectionSource>(database_, context_, sql, std::move(schema),
                                               /*in_order=*/true);
}

std::unique_ptr<engine::BatchSource> Runner::Read(const Rows& rows) {
  return std::make_unique<OwnConnectionSource>(database_, context_, rows.sql, rows.schema, rows.streams);
}

std::vector<std::vector<Value>> Runner::Fetch(const std::string& sql, const std::vector<Type>& types) {
  return engine::Connection(database_, context_).Fetch(sql, types);
}

int64_t Runner::FetchCount(const std::string& rows) {
  return Fetch("SELECT count(*) FROM " + rows, {TypeKind::kInt64}).at(0).at(0).int64();
}

std::string Runner::Scannable(const Schema& schema, engine::ScannedSource::Opener open) {
  return scanned_.emplace_back(context_, TypesOf(schema), std::move(open)).sql();
}

}  // namespace nq::warehouse
