#include "engine/database.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>
#include <utility>

#include "base/limits.h"
#include "base/ordered_pipeline.h"
#include "engine/duck.h"
#include "engine/sql_text.h"

namespace nq::engine {
namespace {

using Result = Owned<duckdb_result, duckdb_destroy_result>;
using Prepared = Owned<duckdb_prepared_statement, duckdb_destroy_prepare>;

duckdb_connection Handle(void* handle) { return static_cast<duckdb_connection>(handle); }

bool SameLayout(duckdb_logical_type a, duckdb_logical_type b) {
  const duckdb_type id = duckdb_get_type_id(a);
  if (id != duckdb_get_type_id(b)) return false;
  if (id == DUCKDB_TYPE_DECIMAL) {
    return duckdb_decimal_width(a) == duckdb_decimal_width(b) &&
           duckdb_decimal_scale(a) == duckdb_decimal_scale(b);
  }
  if (id == DUCKDB_TYPE_LIST) {
    return SameLayout(LogicalType(duckdb_list_type_child_type(a)).get(),
                      LogicalType(duckdb_list_type_child_type(b)).get());
  }
  if (id != DUCKDB_TYPE_STRUCT) return true;
  bool same = duckdb_struct_type_child_count(a) == duckdb_struct_type_child_count(b);
  for (idx_t i = 0; same && i < duckdb_struct_type_child_count(a); ++i) {
    same = SameLayout(LogicalType(duckdb_struct_type_child_type(a, i)).get(),
                      LogicalType(duckdb_struct_type_child_type(b, i)).get());
  }
  return same;
}

// Vectors are read as raw memory, so a lowering that yields another type must not get further.
void CheckTypes(duckdb_result* result, const std::vector<Type>& types) {
  for (size_t i = 0; i < types.size(); ++i) {
    if (i >= duckdb_column_count(result) ||
        !SameLayout(LogicalType(duckdb_column_logical_type(result, i)).get(),
                    ToLogicalType(types[i]).get())) {
      throw Internal(fmt::format("column {} was not lowered to {}", i, TypeSql(types[i])));
    }
  }
}

// Helps with the statement's tasks until it ends. While workers hold them all, it sleeps for a small share of
// the time that has passed.
duckdb_pending_state RunTasks(duckdb_pending_result pending) {
  using std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kLongestSleep{2};
  const auto start = steady_clock::now();
  for (;;) {
    const duckdb_pending_state state = duckdb_pending_execute_task(pending);
    if (state == DUCKDB_PENDING_RESULT_READY || state == DUCKDB_PENDING_ERROR) return state;
    const auto passed = steady_clock::now() - start;
    if (state == DUCKDB_PENDING_NO_TASKS_AVAILABLE && passed > kLongestSleep)
      std::this_thread::sleep_for(std::min<steady_clock::duration>(passed / 32, kLongestSleep));
  }
}

}  // namespace

struct Database::State {
  Kernels kernels;
  Owned<duckdb_database, duckdb_close> database;
};

Database::Database(const DatabaseOptions& options, const Kernels& kernels)
    : state_(new State{kernels, Owned<duckdb_database, duckdb_close>()}) {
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
  RegisterKernels(Handle(connection.handle_), state_->kernels);
  RegisterScan(Handle(connection.handle_));
  connection.Execute("COMMIT");
  // Small blocks keep a folder of many small tables small.
  connection.Execute(options.file.empty()
                         ? "ATTACH ':memory:' AS d"
                         : fmt::format("ATTACH {} AS d (BLOCK_SIZE 16384)", StringSql(options.file)));
  connection.Execute("SET GLOBAL enable_external_access = false");
}

Database::~Database() = default;

class Connection::Streamed final : public BatchSource {
 public:
  Streamed(const Connection& connection, const std::string& sql, Schema schema)
      : connection_(connection), sql_(sql), schema_(std::move(schema)) {
    Prepared statement;
    if (duckdb_prepare(Handle(connection.handle_), sql.c_str(), statement.address()) != DuckDBSuccess) {
      connection.Fail(duckdb_prepare_error(statement.get()));
    }
    if (duckdb_execute_prepared_streaming(statement.get(), result_.address()) != DuckDBSuccess) {
      Fail(duckdb_result_error(result_.address()));
    }
    CheckTypes(result_.address(), TypesOf(schema_));
  }

  const Schema& schema() const override { return schema_; }

  std::optional<Batch> Next() override {
    if (ended_) return std::nullopt;
    connection_.cancel_->Check();
    if (duckdb_data_chunk chunk = duckdb_fetch_chunk(result_.get())) return Batch::Adopt(chunk);
    ended_ = true;
    if (const char* error = duckdb_result_error(result_.address())) Fail(error);
    return std::nullopt;
  }

 private:
  // A worker that fails interrupts the query, and a stream may report that in place of the failure.
  // A query that is not streamed reports the failure itself.
  void Fail(const char* error) const {
    connection_.cancel_->Check();
    if (error != nullptr && std::string_view(error).starts_with("INTERRUPT Error")) {
      const std::string drained = fmt::format("SELECT max(hash(COLUMNS(*))) FROM ({})", sql_);
      Result again;
      if (duckdb_query(Handle(connection_.handle_), drained.c_str(), again.address()) != DuckDBSuccess)
        connection_.Fail(duckdb_result_error(again.address()));
    }
    connection_.Fail(error);
  }

  const Connection& connection_;
  const std::string sql_;
  Schema schema_;
  Result result_;
  bool ended_ = false;
};

Connection::Connection(Database& database, std::shared_ptr<CancelToken> cancel)
    : cancel_(cancel ? std::move(cancel) : std::make_shared<CancelToken>()) {
  duckdb_connection handle = nullptr;
  if (duckdb_connect(database.state_->database.get(), &handle) != DuckDBSuccess)
    throw Internal("cannot reach the engine");
  handle_ = handle;
  SetKernelCancel(handle, cancel_);
  subscription_ =
      std::make_unique<CancelToken::Subscription>(*cancel_, [handle] { duckdb_interrupt(handle); });
}

Connection::~Connection() {
  subscription_.reset();
  duckdb_connection handle = Handle(handle_);
  // Ends an abandoned stream, whose tasks could otherwise go on reading sources that are about to go.
  duckdb_interrupt(handle);
  SetKernelCancel(handle, nullptr);
  duckdb_disconnect(&handle);
}

void Connection::Fail(const char* engine_message) const {
  cancel_->Check();
  throw TranslateError(engine_message == nullptr ? "" : engine_message);
}

int64_t Connection::Execute(const std::string& sql) {
  cancel_->Check();
  Result result;
  if (duckdb_query(Handle(handle_), sql.c_str(), result.address()) != DuckDBSuccess)
    Fail(duckdb_result_error(result.address()));
  return static_cast<int64_t>(duckdb_rows_changed(result.address()));
}

int64_t Connection::ExecuteLong(const std::string& sql, RowOrder order) {
  cancel_->Check();
  // The engine keeps order by reading a table function on one thread. It decides that as it plans.
  if (order == RowOrder::kBySource) Execute("SET SESSION preserve_insertion_order = false");
  Prepared statement;
  if (duckdb_prepare(Handle(handle_), sql.c_str(), statement.address()) != DuckDBSuccess)
    Fail(duckdb_prepare_error(statement.get()));
  if (order == RowOrder::kBySource) Execute("RESET SESSION preserve_insertion_order");
  Owned<duckdb_pending_result, duckdb_destroy_pending> pending;
  if (duckdb_pending_prepared(statement.get(), pending.address()) != DuckDBSuccess ||
      RunTasks(pending.get()) == DUCKDB_PENDING_ERROR)
    Fail(duckdb_pending_error(pending.get()));
  Result result;
  if (duckdb_execute_pending(pending.get(), result.address()) != DuckDBSuccess)
    Fail(duckdb_result_error(result.address()));
  return static_cast<int64_t>(duckdb_rows_changed(result.address()));
}

void Connection::Commit() {
  subscription_.reset();
  Execute("COMMIT");
}

std::vector<std::vector<Value>> Connection::Fetch(const std::string& sql, const std::vector<Type>& types) {
  cancel_->Check();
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
  cancel_->Check();
  return std::make_unique<Streamed>(*this, sql, std::move(schema));
}

}  // namespace nq::engine
