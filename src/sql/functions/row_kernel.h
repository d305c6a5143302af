#pragma once

#include <fmt/base.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/thread_context.h"
#include "engine/vector.h"

// Turns a function of one row into a loop over vectors.
//
// Its parameters are the T of engine/vector.h, or List<T> for an ARRAY. A NULL argument gives NULL with no
// call, unless the parameter is a std::optional. It returns a T, a std::string, or a std::vector of results
// for an ARRAY; or a std::optional of one, where nothing is NULL. It fails by throwing Error or, far more
// quickly under SAFE, through a first parameter of type Fail. One that may take long over a single row calls
// ThreadContext::CheckCancelled().
namespace nq::sql {

// `return fail("Bad value: {}", x);` gives NULL under SAFE, and otherwise throws that QueryError.
class Fail {
 public:
  explicit Fail(bool safe) : safe_(safe) {}
  bool safe() const { return safe_; }
  template <typename... Values>
  std::nullopt_t operator()(fmt::string_view format, const Values&... values) const {
    if (!safe_) Throw(format, fmt::make_format_args(values...));
    return std::nullopt;
  }

 private:
  [[noreturn]] static void Throw(fmt::string_view format, fmt::format_args values);
  bool safe_;
};

// An ARRAY argument.
template <typename T>
class List {
 public:
  List(const engine::VectorReader& elements, engine::ListEntry entry) : elements_(elements), entry_(entry) {}
  size_t size() const { return entry_.length; }
  bool IsNull(size_t index) const { return elements_.IsNull(entry_.offset + index); }
  T operator[](size_t index) const { return elements_.Get<T>(entry_.offset + index); }

 private:
  engine::VectorReader elements_;
  engine::ListEntry entry_;
};

// One run of a kernel. The loop goes from `row` to `rows` and keeps `row` up to date: under SAFE, a row that
// throws is made NULL and the kernel is run again from the next.
struct Rows {
  // Counts a result towards the limits on one value and on one batch. Throws past them.
  void Spend(size_t text_bytes, size_t item_bytes = 0);

  std::span<const engine::VectorReader> arguments;
  engine::VectorWriter& result;
  size_t row;
  size_t rows;
  Fail fail;
  size_t spent = 0;
};
using KernelBody = std::function<void(Rows&)>;

template <typename T>
void Write(engine::VectorWriter& out, size_t row, const T& value) {
  out.Set(row, value);
}
template <typename T>
void Write(engine::VectorWriter& out, size_t row, const std::vector<T>& items);
template <typename T>
void Write(engine::VectorWriter& out, size_t row, const std::optional<T>& value) {
  if (value) {
    Write(out, row, *value);
  } else {
    out.SetNull(row);
  }
}
template <typename T>
void Write(engine::VectorWriter& out, size_t row, const std::vector<T>& items) {
  size_t next = out.AppendList(row, items.size());
  engine::VectorWriter elements = out.elements();
  for (const T& item : items) Write(elements, next++, item);
}

namespace internal {

template <typename T>
struct Input {
  explicit Input(const engine::VectorReader& source) : vector(source) {}
  bool Skips(size_t row) const { return vector.IsNull(row); }
  T Read(size_t row) const { return vector.Get<T>(row); }
  engine::VectorReader vector;
};

template <typename T>
struct Input<List<T>> {
  explicit Input(const engine::VectorReader& source) : vector(source), elements(source.elements()) {}
  bool Skips(size_t row) const { return vector.IsNull(row); }
  List<T> Read(size_t row) const { return {elements, vector.Get<engine::ListEntry>(row)}; }
  engine::VectorReader vector;
  engine::VectorReader elements;
};

template <typename T>
struct Input<std::optional<T>> {
  explicit Input(const engine::VectorReader& source) : input(source) {}
  bool Skips(size_t /*row*/) const { return false; }
  std::optional<T> Read(size_t row) const {
    if (input.Skips(row)) return std::nullopt;
    return input.Read(row);
  }
  Input<T> input;
};

template <typename T>
inline constexpr bool kHasFixedSize = !std::is_convertible_v<T, std::string_view>;
template <typename T>
inline constexpr bool kHasFixedSize<List<T>> = false;
template <typename T>
inline constexpr bool kHasFixedSize<std::optional<T>> = kHasFixedSize<T>;

template <typename T>
void Spend(Rows& run, const T& value) {
  if constexpr (!kHasFixedSize<T>) run.Spend(std::string_view(value).size());
}
template <typename T>
void Spend(Rows& run, const std::vector<T>& items);
template <typename T>
void Spend(Rows& run, const std::optional<T>& value) {
  if (value) Spend(run, *value);
}
template <typename T>
void Spend(Rows& run, const std::vector<T>& items) {
  run.Spend(0, items.size() * sizeof(T));
  for (const T& item : items) Spend(run, item);
}

template <bool kTakesFail, typename F, typename... A>
void Loop(const F& function, Rows& run, const Input<A>... inputs) {
  const auto write = [&run](size_t row, const auto& value) {
    Spend(run, value);
    Write(run.result, row, value);
  };
  for (size_t row = run.row, rows = run.rows; row < rows; run.row = ++row) {
    if constexpr (!(kHasFixedSize<A> && ...)) ThreadContext::CheckCancelled();
    if ((inputs.Skips(row) || ...)) {
      run.result.SetNull(row);
    } else if constexpr (kTakesFail) {
      write(row, function(run.fail, inputs.Read(row)...));
    } else {
      write(row, function(inputs.Read(row)...));
    }
  }
}

template <bool kTakesFail, typename... A, typename F, size_t... I>
KernelBody Vectorize(F function, std::index_sequence<I...> /*indexes*/) {
  return [function](Rows& run) {
    Loop<kTakesFail>(function, run, Input<std::remove_cvref_t<A>>(run.arguments[I])...);
  };
}

template <typename... A>
struct Parameters {
  template <typename F>
  static KernelBody Vectorize(F function) {
    return internal::Vectorize<false, A...>(std::move(function), std::index_sequence_for<A...>());
  }
};
template <typename... A>
struct Parameters<Fail, A...> {
  template <typename F>
  static KernelBody Vectorize(F function) {
    return internal::Vectorize<true, A...>(std::move(function), std::index_sequence_for<A...>());
  }
};

template <typename R, typename C, typename... A>
Parameters<A...> ParametersOf(R (C::*)(A...) const);
template <typename R, typename... A>
Parameters<A...> ParametersOf(R (*)(A...));
template <typename F>
auto ParametersOf(const F&) -> decltype(ParametersOf(&F::operator()));

}  // namespace internal

// Takes a function or a lambda with no `auto` parameter. A lambda is inlined into the loop.
template <typename F>
KernelBody EachRow(F function) {
  return decltype(internal::ParametersOf(function))::Vectorize(std::move(function));
}

}  // namespace nq::sql
