#pragma once

#include <duckdb.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <map>
#include <mutex>
#include "base/cancel.h"
#include "base/context.h"
#include "base/error.h"
#include "engine/kernel.h"
#include "types/type.h"

// What the source files of engine/ share. No other folder sees duckdb.h.
namespace nq::engine {

// Owns one of the C API's objects.
template <typename Handle, void (*kDestroy)(Handle*)>
class Owned {
 public:
  explicit Owned(Handle handle = {}) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Owned() { kDestroy(&handle_); }

  Handle get() const { return handle_; }
  Handle* address() { return &handle_; }

 private:
  Handle handle_;
};

using LogicalType = Owned<duckdb_logical_type, duckdb_destroy_logical_type>;

LogicalType ToLogicalType(const Type& type);
// Vectors are read as raw memory, so a lowering that yields another type must not get further. Throws
// Internal.
void CheckLayout(const LogicalType& lowered, const Type& type);

// The context of each open connection of a database. A kernel or a scan learns no more from the engine than
// which connection is binding it. Thread-safe.
class OpenContexts {
 public:
  void Add(duckdb_connection connection, std::shared_ptr<const Context> context);
  void Remove(duckdb_connection connection);
  std::shared_ptr<const Context> Of(duckdb_client_context client);

 private:
  std::mutex mutex_;
  std::map<idx_t, std::shared_ptr<const Context>> by_connection_;
};

using ClientContext = Owned<duckdb_client_context, duckdb_destroy_client_context>;

// The kernels and the contexts must outlive the database.
void RegisterKernels(duckdb_connection connection, const Kernels& kernels, OpenContexts& contexts);
void RegisterScan(duckdb_connection connection, OpenContexts& contexts);

// The engine carries errors as text. These give the text that TranslateError turns back into the error.
std::string EncodeKernelError(const Error& error);
std::string EncodeScanError(int64_t scan_id);
std::optional<Error> ScanError(const Context& context, int64_t scan_id);
// The context is that of the statement, or null if the error cannot be a scan's.
Error TranslateError(std::string_view engine_message, const Context* context = nullptr);
// CurrentError, for code that the engine calls: the C API lets the engine's own exceptions through to it.
Error CurrentCallbackError();
Error DamagedDatabase();

}  // namespace nq::engine
