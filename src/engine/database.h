#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/context.h"
#include "engine/batch.h"
#include "engine/kernel.h"

namespace nq::engine {

class OpenContexts;
class StoredRows;

struct DatabaseOptions {
  std::string file;          // empty: in memory
  std::string spill_folder;  // for work that outgrows memory; empty: such work fails
  int64_t memory_bytes = 0;  // 0: most of the machine's
};

// The engine. Tables are created in its catalog `d`. Thread-safe, and outlives all that is made from it.
//
// Errors from the engine become Error: a kernel's keeps its words, overflow gets BigQuery's, and whatever
// generated SQL should never cause is Internal.
class Database {
 public:
  Database(const DatabaseOptions& options, const Kernels& kernels);
  ~Database();

 private:
  friend class Connection;
  struct State;
  std::unique_ptr<State> state_;
};

// Runs one statement at a time, each in its own transaction unless BEGIN is among them. Not thread-safe.
class Connection {
 public:
  // Cancelling the context interrupts the running statement, and the statements can use what its state holds.
  explicit Connection(Database& database, const Context& context = {});
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Returns the number of rows changed.
  int64_t Execute(const std::string& sql);
  // The same for one statement that may take long. Execute would keep a core busy in waiting for it.
  int64_t ExecuteLong(const std::string& sql, RowOrder order);
  // Ends the transaction that BEGIN started. Once this is under way, cancelling no longer stops it.
  void Commit();
  // For a few rows: all of them, boxed.
  std::vector<std::vector<Value>> Fetch(const std::string& sql, const std::vector<Type>& types);
  // Runs a query to its end, and keeps its rows outside the engine.
  std::shared_ptr<const StoredRows> Store(const std::string& sql, Schema schema);
  // Runs a query as its rows are asked for. The source must end or be destroyed before the next statement,
  // and be destroyed before the connection.
  //
  // If the query fails after its first rows, the engine tells why only if they come straight from a sort or
  // from one stored table, through filters and expressions.
  std::unique_ptr<BatchSource> Stream(const std::string& sql, Schema schema);
  // The same for any query, at the price of its order.
  std::unique_ptr<BatchSource> StreamInAnyOrder(const std::string& sql, Schema schema);

 private:
  friend class Database;
  class Streamed;
  class Started;
  class Piped;
  // Stops a stream that has rows left. When it returns, no worker is running any part of it.
  void EndStatement() const;
  [[noreturn]] void Fail(const char* engine_message) const;

  void* handle_ = nullptr;
  OpenContexts& open_contexts_;
  const std::shared_ptr<const Context> context_;
  std::unique_ptr<CancelToken::Subscription> subscription_;
};

}  // namespace nq::engine
