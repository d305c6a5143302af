#include "engine/kernel.h"

#include <cstring>
#include <map>
#include <mutex>

#include "base/thread_cancel.h"
#include "engine/duck.h"

namespace nq::engine {
namespace {

std::vector<VectorReader> ReadersOf(duckdb_data_chunk chunk) {
  std::vector<VectorReader> readers;
  const idx_t count = duckdb_data_chunk_get_column_count(chunk);
  readers.reserve(count);
  for (idx_t i = 0; i < count; ++i) readers.emplace_back(duckdb_data_chunk_get_vector(chunk, i));
  return readers;
}

using Token = std::shared_ptr<CancelToken>;
using ClientContext = Owned<duckdb_client_context, duckdb_destroy_client_context>;

// By the id of a connection. A process has one database.
std::mutex tokens_mutex;
std::map<idx_t, Token> tokens;

// A kernel learns its connection only while it is bound, so it keeps the token from then.
void BindScalar(duckdb_bind_info info) {
  ClientContext context;
  duckdb_scalar_function_get_client_context(info, context.address());
  const std::lock_guard lock(tokens_mutex);
  const auto found = tokens.find(duckdb_client_context_get_connection_id(context.get()));
  duckdb_scalar_function_set_bind_data(info, new Token(found == tokens.end() ? nullptr : found->second),
                                       [](void* token) { delete static_cast<Token*>(token); });
  duckdb_scalar_function_set_bind_data_copy(
      info, [](void* token) -> void* { return new Token(*static_cast<Token*>(token)); });
}

void RunScalar(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  try {
    const ThreadCancel cancel(*static_cast<const Token*>(duckdb_scalar_function_get_bind_data(info)));
    VectorWriter result(output);
    static_cast<const ScalarKernel*>(duckdb_scalar_function_get_extra_info(info))
        ->run(ReadersOf(input), duckdb_data_chunk_get_size(input), result);
  } catch (...) {
    duckdb_scalar_function_set_error(info, EncodeKernelError(CurrentCallbackError()).c_str());
  }
}

void Register(duckdb_connection connection, const ScalarKernel& kernel) {
  const Owned<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
      duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(function.get(), kernel.name.c_str());
  for (const auto& parameter : kernel.parameters) {
    const LogicalType type =
        parameter ? ToLogicalType(*parameter) : LogicalType(duckdb_create_logical_type(DUCKDB_TYPE_ANY));
    const bool repeats = kernel.variadic && &parameter == &kernel.parameters.back();
    (repeats ? duckdb_scalar_function_set_varargs : duckdb_scalar_function_add_parameter)(function.get(),
                                                                                          type.get());
  }
  duckdb_scalar_function_set_return_type(function.get(), ToLogicalType(kernel.result).get());
  duckdb_scalar_function_set_special_handling(function.get());
  if (kernel.is_volatile) duckdb_scalar_function_set_volatile(function.get());
  duckdb_scalar_function_set_extra_info(function.get(), const_cast<ScalarKernel*>(&kernel), nullptr);
  duckdb_scalar_function_set_bind(function.get(), BindScalar);
  duckdb_scalar_function_set_function(function.get(), RunScalar);
  if (duckdb_register_scalar_function(connection, function.get()) != DuckDBSuccess) {
    throw Internal("cannot register the kernel " + kernel.name);
  }
}

const AggregateKernel& AggregateOf(duckdb_function_info info) {
  return *static_cast<const AggregateKernel*>(duckdb_aggregate_function_get_extra_info(info));
}

template <typename Step>
void Guarded(duckdb_function_info info, Step step) {
  try {
    step(AggregateOf(info));
  } catch (...) {
    duckdb_aggregate_function_set_error(info, EncodeKernelError(CurrentCallbackError()).c_str());
  }
}

idx_t StateSize(duckdb_function_info info) { return AggregateOf(info).state_bytes; }

void InitState(duckdb_function_info info, duckdb_aggregate_state state) {
  std::memset(state, 0, StateSize(info));
}

void Update(duckdb_function_info info, duckdb_data_chunk input, duckdb_aggregate_state* states) {
  Guarded(info, [&](const AggregateKernel& kernel) {
    kernel.update(ReadersOf(input),
                  {reinterpret_cast<void* const*>(states), duckdb_data_chunk_get_size(input)});
  });
}

void Combine(duckdb_function_info info, duckdb_aggregate_state* from, duckdb_aggregate_state* into,
             idx_t count) {
  Guarded(info, [&](const AggregateKernel& kernel) {
    for (idx_t i = 0; i < count; ++i) kernel.combine(from[i], into[i]);
  });
}

void Finish(duckdb_function_info info, duckdb_aggregate_state* states, duckdb_vector output, idx_t count,
            idx_t offset) {
  Guarded(info, [&](const AggregateKernel& kernel) {
    VectorWriter result(output);
    for (idx_t i = 0; i < count; ++i) kernel.finish(states[i], result, offset + i);
  });
}

void Register(duckdb_connection connection, const AggregateKernel& kernel) {
  const Owned<duckdb_aggregate_function, duckdb_destroy_aggregate_function> function(
      duckdb_create_aggregate_function());
  duckdb_aggregate_function_set_name(function.get(), kernel.name.c_str());
  for (const Type& parameter : kernel.parameters) {
    duckdb_aggregate_function_add_parameter(function.get(), ToLogicalType(parameter).get());
  }
  duckdb_aggregate_function_set_return_type(function.get(), ToLogicalType(kernel.result).get());
  duckdb_aggregate_function_set_special_handling(function.get());
  duckdb_aggregate_function_set_extra_info(function.get(), const_cast<AggregateKernel*>(&kernel), nullptr);
  duckdb_aggregate_function_set_functions(function.get(), StateSize, InitState, Update, Combine, Finish);
  if (duckdb_register_aggregate_function(connection, function.get()) != DuckDBSuccess) {
    throw Internal("cannot register the kernel " + kernel.name);
  }
}

}  // namespace

void SetKernelCancel(duckdb_connection connection, std::shared_ptr<CancelToken> cancel) {
  ClientContext context;
  duckdb_connection_get_client_context(connection, context.address());
  const idx_t id = duckdb_client_context_get_connection_id(context.get());
  const std::lock_guard lock(tokens_mutex);
  if (cancel) {
    tokens[id] = std::move(cancel);
  } else {
    tokens.erase(id);
  }
}

void RegisterKernels(duckdb_connection connection, const Kernels& kernels) {
  for (const ScalarKernel& kernel : kernels.scalars) Register(connection, kernel);
  for (const AggregateKernel& kernel : kernels.aggregates) Register(connection, kernel);
}

}  // namespace nq::engine
