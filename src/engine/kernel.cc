#include "engine/kernel.h"

#include <cstring>
#include <map>
#include <mutex>

#include "base/thread_context.h"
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

using ContextPtr = std::shared_ptr<const Context>;

struct RegisteredScalar {
  const ScalarKernel& kernel;
  OpenContexts& contexts;
};

idx_t IdOf(duckdb_connection connection) {
  ClientContext client;
  duckdb_connection_get_client_context(connection, client.address());
  return duckdb_client_context_get_connection_id(client.get());
}

// A kernel learns its connection only while it is bound, so it keeps the context from then.
void BindScalar(duckdb_bind_info info) {
  ClientContext client;
  duckdb_scalar_function_get_client_context(info, client.address());
  OpenContexts& contexts =
      static_cast<RegisteredScalar*>(duckdb_scalar_function_bind_get_extra_info(info))->contexts;
  duckdb_scalar_function_set_bind_data(info, new ContextPtr(contexts.Of(client.get())),
                                       [](void* context) { delete static_cast<ContextPtr*>(context); });
  duckdb_scalar_function_set_bind_data_copy(
      info, [](void* context) -> void* { return new ContextPtr(*static_cast<ContextPtr*>(context)); });
}

void RunScalar(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  try {
    const ThreadContext running(*static_cast<const ContextPtr*>(duckdb_scalar_function_get_bind_data(info)));
    VectorWriter result(output);
    static_cast<const RegisteredScalar*>(duckdb_scalar_function_get_extra_info(info))
        ->kernel.run(ReadersOf(input), duckdb_data_chunk_get_size(input), result);
  } catch (...) {
    duckdb_scalar_function_set_error(info, EncodeKernelError(CurrentCallbackError()).c_str());
  }
}

void Register(duckdb_connection connection, const ScalarKernel& kernel, OpenContexts& contexts) {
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
  duckdb_scalar_function_set_extra_info(function.get(), new RegisteredScalar{kernel, contexts},
                                        [](void* scalar) { delete static_cast<RegisteredScalar*>(scalar); });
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

void OpenContexts::Add(duckdb_connection connection, ContextPtr context) {
  const std::lock_guard lock(mutex_);
  by_connection_[IdOf(connection)] = std::move(context);
}

void OpenContexts::Remove(duckdb_connection connection) {
  const std::lock_guard lock(mutex_);
  by_connection_.erase(IdOf(connection));
}

ContextPtr OpenContexts::Of(duckdb_client_context client) {
  const std::lock_guard lock(mutex_);
  const auto found = by_connection_.find(duckdb_client_context_get_connection_id(client));
  return found == by_connection_.end() ? nullptr : found->second;
}

void RegisterKernels(duckdb_connection connection, const Kernels& kernels, OpenContexts& contexts) {
  for (const ScalarKernel& kernel : kernels.scalars) Register(connection, kernel, contexts);
  for (const AggregateKernel& kernel : kernels.aggregates) Register(connection, kernel);
}

}  // namespace nq::engine
