#include "engine/database.h"

#include <fmt/format.h>

#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "base/limits.h"
#include "base/ordered_pipeline.h"
#include "engine/collector.h"
#include "engine/duck.h"
#include "engine/sql_text.h"

namespace nq::engine {
namespace {

using Result = Owned<duckdb_result, duckdb_destroy_result>;
using Prepared = Owned<duckdb_prepared_statement, duckdb_destroy_prepare>;

duckdb_connection Handle(void* handle) { return static_cast<duckdb_connection>(handle); }

void CheckTypes(duckdb_result* result, const std::vector<Type>& types) {
  if (duckdb_column_count(result) < types.size()) throw Internal("a column was not lowered");
  for (size_t i = 0; i < types.size(); ++i)
    CheckLayout(LogicalType(duckdb_column_logical_type(result, i)), types[i]);
}

// While workers hold all of a statement's tasks, its own thread sleeps for a small share of the time that has
// passed.
void WaitForWorkers(std::chrono::steady_clock::time_point since) {
  constexpr std::chrono::milliseconds kLongestSleep{2};
  const auto passed = std::chrono::steady_clock::now() - since;
  if (passed > kLongestSleep)
    std::this_thread::sleep_for(std::min<std::chrono::steady_clock::duration>(passed / 32, kLongestSleep));
}

}  // namespace

struct Database::State {
  Kernels kernels;
  OpenContexts contexts;
  Owned<duckdb_database, duckdb_close> database;
};

Database::Database(const DatabaseOptions& options, const Kernels& kernels)
    : state_(new State{kernels, {}, Owned<duckdb_database, duckdb_close>()}) {
  state_->kernels.scalars.push_back(CollectingKernel());
  Owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(config.address());
  duckdb_set_config(*config.address(), "autoinstall_known_extensions", "false");
  duckdb_set_config(*config.address(), "autoload_known_extensions", "false");
  duckdb_set_config(*config.address(), "threads", std::to_string(WorkerCount()).c_str());
  if (options.memory_bytes > 0)
    duckdb_set_config(*config.address(), "memory_limit", fmt::format("{}B", options.memory_bytes).c_str());
  // A file is attached, not opened: a log that calls kernels or alters nested columns replays only that way.
  if (duckdb_open_ext(nullptr, state_->database.address(), config.get(), nullptr) != DuckDBSuccess) {
    throw Internal("cannot start the engine");
  }
  Connection connection(*this);
  // common_subexpressions lifts expressions out of TRY and CASE, where they then raise.
  connection.Execute(
      fmt::format("SET GLOBAL disabled_optimizers = 'common_subexpressions';"
                  "SET GLOBAL default_null_order = 'nulls_first_on_asc_last_on_desc';"
                  "SET GLOBAL max_expression_depth = {};"
                  "SET GLOBAL temp_directory = {}",
                  limits::kSqlDepth * 100, StringSql(options.spill_folder)));
  connection.Execute("BEGIN");
  RegisterKernels(Handle(connection.handle_), state_->kernels, state_->contexts);
  RegisterScan(Handle(connection.handle_), state_->contexts);
  connection.Execute("COMMIT");
  try {
    // Small blocks keep a folder of many small tables small. The storage version is pinned, so that a newer
    // engine does not change the data folder's format.
    connection.Execute(options.file.empty()
                           ? "ATTACH ':memory:' AS d"
                           : fmt::format("ATTACH {} AS d (BLOCK_SIZE 16384, STORAGE_VERSION 'v1.0.0')",
                                         StringSql(options.file)));
  } catch (const Error& error) {
    // The engine has many ways to fail on bytes that it did not write.
    if (error.reason != Reason::kInternal) throw;
    throw DamagedDatabase();
  }
  connection.Execute("SET GLOBAL enable_external_access = false");
}

Database::~Database() = default;

class Connection::Streamed final : public BatchSource {
 public:
  Streamed(const Connection& connection, const std::string& sql, Schema schema)
      : connection_(connection), schema_(std::move(schema)) {
    Prepared statement;
    if (duckdb_prepare(Handle(connection.handle_), sql.c_str(), statement.address()) != DuckDBSuccess) {
      connection.Fail(duckdb_prepare_error(statement.get()));
    }
    if (duckdb_execute_prepared_streaming(statement.get(), result_.address()) != DuckDBSuccess) {
      connection.Fail(duckdb_result_error(result_.address()));
    }
    CheckTypes(result_.address(), TypesOf(schema_));
  }

  ~Streamed() override {
    if (!ended_) connection_.EndStatement();
  }

  const Schema& schema() const override { return schema_; }

  std::optional<Batch> Next() override {
    if (ended_) return std::nullopt;
    connection_.context_->cancel->Check();
    if (duckdb_data_chunk chunk = duckdb_fetch_chunk(result_.get())) return Batch::Adopt(chunk);
    ended_ = true;
    if (const char* error = duckdb_result_error(result_.address())) connection_.Fail(error);
    return std::nullopt;
  }

 private:
  const Connection& connection_;
  Schema schema_;
  Result result_;
  bool ended_ = false;
};

// A statement that the workers have begun, and that its caller helps along.
class Connection::Started {
 public:
  Started(Connection& connection, const std::string& sql, RowOrder order) : connection_(connection) {
    connection.context_->cancel->Check();
    // The engine keeps order by reading a table function on one thread. It decides that as it plans.
    if (order == RowOrder::kBySource) connection.Execute("SET SESSION preserve_insertion_order = false");
    if (duckdb_prepare(Handle(connection.handle_), sql.c_str(), statement_.address()) != DuckDBSuccess)
      connection.Fail(duckdb_prepare_error(statement_.get()));
    if (order == RowOrder::kBySource) connection.Execute("RESET SESSION preserve_insertion_order");
    if (duckdb_pending_prepared(statement_.get(), pending_.address()) != DuckDBSuccess)
      connection.Fail(duckdb_pending_error(pending_.get()));
  }

  // Does a little of the work, and returns whether any is left.
  bool Step(std::chrono::steady_clock::time_point waiting_since) {
    const duckdb_pending_state state = duckdb_pending_execute_task(pending_.get());
    if (state == DUCKDB_PENDING_ERROR) connection_.Fail(duckdb_pending_error(pending_.get()));
    if (state == DUCKDB_PENDING_NO_TASKS_AVAILABLE) WaitForWorkers(waiting_since);
    return state != DUCKDB_PENDING_RESULT_READY;
  }

  Result Finish() {
    for (const auto start = std::chrono::steady_clock::now(); Step(start);) {
    }
    Result result;
    if (duckdb_execute_pending(pending_.get(), result.address()) != DuckDBSuccess)
      connection_.Fail(duckdb_result_error(result.address()));
    return result;
  }

 private:
  const Connection& connection_;
  Prepared statement_;
  Owned<duckdb_pending_result, duckdb_destroy_pending> pending_;
};

class Connection::Piped final : public BatchSource {
 public:
  Piped(Connection& connection, const std::string& sql, Schema schema)
      : connection_(connection),
        schema_(std::move(schema)),
        collector_(*connection.context_, schema_, kWaitingBytes),
        statement_(connection, collector_.Around(sql), RowOrder::kByEngine) {}

  ~Piped() override {
    collector_.Pace(false);
    connection_.EndStatement();
  }

  const Schema& schema() const override { return schema_; }

  std::optional<Batch> Next() override {
    for (const auto start = std::chrono::steady_clock::now();;) {
      connection_.context_->cancel->Check();
      if (std::optional<Batch> batch = taken_ ? taken_->Next() : std::nullopt) return batch;
      if (const std::shared_ptr<const StoredRows> rows = collector_.Arrived()) {
        taken_ = rows->Read();
      } else if (running_) {
        collector_.Pace(false);
        running_ = statement_.Step(start);
        collector_.Pace(true);
      } else {
        return std::nullopt;
      }
    }
  }

 private:
  static constexpr size_t kWaitingBytes = 8 * limits::kMiB;

  const Connection& connection_;
  const Schema schema_;
  Collector collector_;
  Started statement_;
  bool running_ = true;
  std::unique_ptr<BatchSource> taken_;
};

Connection::Connection(Database& database, const Context& context)
    : open_contexts_(database.state_->contexts), context_(std::make_shared<const Context>(context)) {
  duckdb_connection handle = nullptr;
  if (duckdb_connect(database.state_->database.get(), &handle) != DuckDBSuccess)
    throw Internal("cannot reach the engine");
  handle_ = handle;
  open_contexts_.Add(handle, context_);
  subscription_ =
      std::make_unique<CancelToken::Subscription>(*context_->cancel, [handle] { duckdb_interrupt(handle); });
}

Connection::~Connection() {
  subscription_.reset();
  duckdb_connection handle = Handle(handle_);
  // While an exception unwinds, the engine frees a connection without ending its statement or transaction,
  // and its workers would go on in freed memory.
  if (std::uncaught_exceptions() > 0) {
    EndStatement();
    Result none_may_be_open;
    duckdb_query(handle, "ROLLBACK", none_may_be_open.address());
  }
  open_contexts_.Remove(handle);
  duckdb_disconnect(&handle);
}

void Connection::EndStatement() const {
  duckdb_interrupt(Handle(handle_));
  // Before the engine looks at a new statement, even an empty one, it waits for the tasks of the last.
  Result empty;
  duckdb_query(Handle(handle_), "", empty.address());
}

void Connection::Fail(const char* engine_message) const {
  context_->cancel->Check();
  throw TranslateError(engine_message == nullptr ? "" : engine_message, context_.get());
}

int64_t Connection::Execute(const std::string& sql) {
  context_->cancel->Check();
  Result result;
  if (duckdb_query(Handle(handle_), sql.c_str(), result.address()) != DuckDBSuccess)
    Fail(duckdb_result_error(result.address()));
  return static_cast<int64_t>(duckdb_rows_changed(result.address()));
}

int64_t Connection::ExecuteLong(const std::string& sql, RowOrder order) {
  return static_cast<int64_t>(duckdb_rows_changed(Started(*this, sql, order).Finish().address()));
}

std::shared_ptr<const StoredRows> Connection::Store(const std::string& sql, Schema schema) {
  Collector collector(*context_, std::move(schema), limits::kResultBytesInMemory);
  const Result result = Started(*this, collector.Around(sql), RowOrder::kByEngine).Finish();
  std::vector<int64_t> blocks;
  while (duckdb_data_chunk chunk = duckdb_fetch_chunk(result.get())) {
    const Batch batch = Batch::Adopt(chunk);
    const VectorReader numbers = batch.reader(0);
    for (size_t row = 0; row < batch.rows(); ++row) blocks.push_back(numbers.Get<int64_t>(row));
  }
  return collector.InOrder(blocks);
}

void Connection::Commit() {
  subscription_.reset();
  Execute("COMMIT");
}

std::vector<std::vector<Value>> Connection::Fetch(const std::string& sql, const std::vector<Type>& types) {
  context_->cancel->Check();
  Result result;
  if (duckdb_query(Handle(handle_), sql.c_str(), result.address()) != DuckDBSuccess)
    Fail(duckdb_result_error(result.address()));
  CheckTypes(result.address(), types);
  std::vector<std::vector<Value>> rows;
  while (duckdb_data_chunk chunk = duckdb_fetch_chunk(result.get())) {
    const Batch batch = Batch::Adopt(chunk);
    for (size_t row = 0; row < batch.rows(); ++row) {
      auto& values = rows.emplace_back();
      for (const Type& type : types) values.push_back(batch.reader(values.size()).GetValue(row, type));
    }
  }
  return rows;
}

std::unique_ptr<BatchSource> Connection::Stream(const std::string& sql, Schema schema) {
  context_->cancel->Check();
  return std::make_unique<Streamed>(*this, sql, std::move(schema));
}

std::unique_ptr<BatchSource> Connection::StreamInAnyOrder(const std::string& sql, Schema schema) {
  return std::make_unique<Piped>(*this, sql, std::move(schema));
}

}  // namespace nq::engine
