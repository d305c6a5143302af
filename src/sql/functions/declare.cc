#include "sql/functions/declare.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <map>
#include <unordered_map>

#include "base/limits.h"
#include "base/text.h"
#include "sql/functions/batch_budget.h"
#include "sql/functions/kernel_names.h"
#include "sql/functions/probing.h"
#include "sql/probes/trail.h"

namespace nq::sql {
namespace {

struct Registry {
  std::multimap<std::string, void (*)()> families;
  std::string current_family;
  std::map<std::string, Function, std::less<>> functions;
  engine::Kernels kernels;
  std::unordered_map<std::string, int> kernel_names;
};

Registry& Unfinished() {
  static auto* const registry = new Registry;
  return *registry;
}

const Registry& Finished() {
  static const Registry& finished = []() -> Registry& {
    Registry& registry = Unfinished();
    for (const auto& [name, declare] : registry.families) {
      registry.current_family = name;
      declare();
    }
    return registry;
  }();
  return finished;
}

std::string Canonical(std::string_view name) {
  return name.starts_with('$') ? std::string(name) : AsciiUpper(name);
}

Function& FindOrAdd(std::string_view name, FunctionKind kind) {
  Registry& registry = Unfinished();
  const auto [entry, added] = registry.functions.try_emplace(Canonical(name));
  Function& function = entry->second;
  if (added) {
    constexpr const char* kKinds[] = {"function ", "aggregate function ", "analytic function "};
    function.name = entry->first;
    function.display = kKinds[static_cast<int>(kind)] + function.name;
    function.family = registry.current_family;
    function.kind = kind;
    if (kind != FunctionKind::kScalar) function.traits = kNoSafe;
  }
  return function;
}

std::string UniqueKernelName(std::string_view prefix, std::string_view name) {
  std::string plain(prefix);
  for (const char c : AsciiLower(name)) {
    if (c != '$') plain += std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  }
  const int uses = ++Unfinished().kernel_names[plain];
  return uses == 1 ? plain : fmt::format("{}__{}", plain, uses);
}

// A kernel's first argument is this for a SAFE call, which spares registering each kernel twice. Otherwise it
// is the number of the call's place in the user's SQL.
constexpr int kSafeCall = -1;

void RunKernel(const KernelBody& body, std::span<const engine::VectorReader> arguments, size_t rows,
               engine::VectorWriter& result) {
  if (rows == 0) return;
  const auto place = static_cast<int>(arguments[0].Get<int64_t>(0));
  Rows run{arguments.subspan(1), result, 0, rows, Fail(place == kSafeCall)};
  while (run.row < rows) {
    try {
      body(run);
      return;
    } catch (const Error& error) {
      const bool is_about_value = error.reason == Reason::kInvalidQuery || error.reason == Reason::kInvalid;
      if (!run.fail.safe() || !is_about_value) {
        if (const auto context = ThreadContext::Get()) Trail::Of(*context).NoteFailure(error, place);
        throw;
      }
      result.SetNull(run.row++);
    }
  }
}

std::optional<Type> KernelType(const Parameter& parameter) {
  if (parameter.shape == Parameter::Shape::kFixed) return parameter.type;
  if (parameter.shape == Parameter::Shape::kKeyword) return Type(kString);
  return std::nullopt;
}

std::atomic<size_t> batch_bytes = 1024 * limits::kMiB;

bool RepeatsAnArgument(std::string_view pattern) {
  for (char digit = '1'; digit <= '9'; ++digit) {
    const std::string mark = {'$', digit};
    if (pattern.find(mark) != pattern.rfind(mark)) return true;
  }
  return false;
}

}  // namespace

void LimitBatchBytes(int64_t bytes) { batch_bytes = std::min<size_t>(batch_bytes, bytes); }

void Rows::Spend(size_t text_bytes, size_t item_bytes) {
  if (text_bytes > limits::kValueBytes) {
    throw QueryError(fmt::format("The result of a function exceeds max allowed output size of {}MB",
                                 limits::kValueBytes / limits::kMiB));
  }
  spent += text_bytes + item_bytes;
  if (spent <= batch_bytes) return;
  throw Error(
      Reason::kResourcesExceeded,
      fmt::format(
          "Resources exceeded during query execution: a function's results for {} rows take more than {}MB",
          row + 1, batch_bytes / limits::kMiB));
}

void Fail::Throw(fmt::string_view format, fmt::format_args values) {
  throw QueryError(fmt::vformat(format, values));
}

Parameter Parameter::Named(std::string argument_name) const {
  Parameter copy = *this;
  copy.name = std::move(argument_name);
  return copy;
}

Parameter Parameter::NamedOnly(std::string argument_name) const {
  Parameter copy = Named(std::move(argument_name));
  copy.named_only = true;
  return copy;
}

Parameter Parameter::Constant() const {
  Parameter copy = *this;
  copy.constant = true;
  return copy;
}

Parameter Parameter::Exact() const {
  Parameter copy = *this;
  copy.exact = true;
  return copy;
}

Parameter Optional(Parameter parameter) {
  parameter.count = Parameter::Count::kOptional;
  return parameter;
}

Parameter Optional(Parameter parameter, Value default_value) {
  parameter.default_value = std::move(default_value);
  return Optional(std::move(parameter));
}

Parameter Repeated(Parameter parameter) {
  parameter.count = Parameter::Count::kRepeated;
  return parameter;
}

Parameter Keyword(std::string label) {
  Parameter parameter(Parameter::Shape::kKeyword);
  parameter.type = kString;
  parameter.label = std::move(label);
  return parameter;
}

Parameter IntervalCount() {
  Parameter parameter(kInt64);
  parameter.interval_count = true;
  return parameter;
}

Parameter OptionalTimeZone() {
  Parameter parameter = Optional(kString);
  parameter.defaults_to_time_zone = true;
  return parameter;
}

Kernel::Kernel(std::string_view name, std::vector<std::optional<Type>> parameters, Type result,
               KernelBody body, bool variadic, bool is_volatile)
    : name_(UniqueKernelName(kKernelPrefix, name)) {
  parameters.insert(parameters.begin(), Type(kInt64));
  Unfinished().kernels.scalars.push_back(
      {name_, std::move(parameters), variadic, std::move(result), is_volatile,
       [body = std::move(body)](std::span<const engine::VectorReader> arguments, size_t rows,
                                engine::VectorWriter& out) { RunKernel(body, arguments, rows, out); }});
}

std::string Kernel::operator()(const std::vector<std::string>& arguments, bool safe) const {
  std::string sql = fmt::format("{}({}", name_, safe ? kSafeCall : Written::PlaceNumber());
  for (const std::string& argument : arguments) sql.append(", ").append(argument);
  return sql + ')';
}

Declaration& Declaration::With(unsigned traits) {
  function_.traits |= traits;
  return *this;
}

Declaration& Declaration::Displayed(std::string display) {
  function_.display = std::move(display);
  return *this;
}

Declaration& Declaration::Takes(std::vector<Parameter> parameters, Parameter result) {
  function_.signatures.push_back({&function_, std::move(parameters), std::move(result)});
  function_.signatures.back().fails = fails_;
  return *this;
}

Declaration& Declaration::Returns(decltype(Signature::compute_result) compute) {
  function_.signatures.back().compute_result = std::move(compute);
  return *this;
}

Declaration& Declaration::Checks(decltype(Signature::check) check) {
  function_.signatures.back().check = std::move(check);
  return *this;
}

Declaration& Declaration::When(decltype(Signature::applies) applies) {
  function_.signatures.back().applies = std::move(applies);
  return *this;
}

Declaration& Declaration::Hidden() {
  function_.signatures.back().hidden = true;
  return *this;
}

Declaration& Declaration::Expands() {
  function_.signatures.back().is_expanded = true;
  unlowered_ = function_.signatures.size();
  return With(kNoSafe);
}

Declaration& Declaration::Native(std::string pattern) {
  if (function_.kind != FunctionKind::kScalar) {
    return Lowers([name = std::move(pattern)](const Call& call) {
      return call.Aggregate(name, SqlOf(call.arguments));
    });
  }
  return Lowers([pattern = std::move(pattern)](const Call& call) {
    const auto fill = [&](const std::vector<Argument>& arguments) {
      return '(' + Substitute(pattern, SqlOf(arguments)) + ')';
    };
    return RepeatsAnArgument(pattern) ? Let(call.arguments, fill) : fill(call.arguments);
  });
}

Declaration& Declaration::Lowers(Lowering lower) {  // NOLINT(performance-unnecessary-value-param)
  for (; unlowered_ < function_.signatures.size(); ++unlowered_)
    function_.signatures[unlowered_].lower = lower;
  return *this;
}

Declaration& Declaration::LowersSafely(Lowering lower) {
  for (size_t i = unlowered_; i < function_.signatures.size(); ++i)
    function_.signatures[i].handles_safe = true;
  return Lowers(std::move(lower));
}

Declaration& Declaration::RunsVectors(const KernelBody& body) {
  for (; unlowered_ < function_.signatures.size(); ++unlowered_) {
    Signature& signature = function_.signatures[unlowered_];
    std::vector<std::optional<Type>> types;
    types.reserve(signature.parameters.size());
    for (const Parameter& parameter : signature.parameters) types.push_back(KernelType(parameter));
    const bool variadic = !types.empty() && signature.parameters.back().count == Parameter::Count::kRepeated;
    const Kernel kernel(function_.name, std::move(types), signature.result.type, body, variadic,
                        function_.has(kVolatile));
    signature.handles_safe = signature.is_kernel = true;
    signature.lower = [kernel, &parameters = signature.parameters, variadic](const Call& call) {
      std::vector<std::string> arguments = SqlOf(call.arguments);
      for (size_t i = arguments.size(); i < parameters.size() - (variadic ? 1 : 0); ++i) {
        arguments.push_back(NullSql(parameters[i].type));
      }
      return kernel(arguments, call.safe);
    };
  }
  return *this;
}

Declaration& Declaration::Alias(std::string_view name) {
  Function& alias = FindOrAdd(name, function_.kind);
  alias.traits |= function_.traits;
  for (const Signature& signature : function_.signatures) {
    alias.signatures.emplace_back(signature).function = &alias;
  }
  return *this;
}

Declaration Scalar(std::string_view name, Fails fails) {
  return Declaration(FindOrAdd(name, FunctionKind::kScalar), fails);
}
Declaration Aggregate(std::string_view name) {
  return Declaration(FindOrAdd(name, FunctionKind::kAggregate));
}
Declaration Analytic(std::string_view name) { return Declaration(FindOrAdd(name, FunctionKind::kAnalytic)); }

void Refuse(std::string_view name, std::string reason) {
  FindOrAdd(name, FunctionKind::kScalar).refusal = std::move(reason);
}

std::string AddAggregateKernel(engine::AggregateKernel kernel) {
  kernel.name = UniqueKernelName(kKernelPrefix, kernel.name);
  return Unfinished().kernels.aggregates.emplace_back(std::move(kernel)).name;
}

Family::Family(std::string_view name, void (*declare)()) { Unfinished().families.emplace(name, declare); }

bool Function::TakesKeywordAt(size_t index) const {
  return std::any_of(signatures.begin(), signatures.end(), [&](const Signature& signature) {
    return index < signature.parameters.size() &&
           signature.parameters[index].shape == Parameter::Shape::kKeyword;
  });
}

bool Function::SplitsIntervalAt(size_t index) const {
  return std::any_of(signatures.begin(), signatures.end(), [&](const Signature& signature) {
    return index < signature.parameters.size() && signature.parameters[index].interval_count;
  });
}

const Function* FindFunction(std::string_view name) {
  const auto& functions = Finished().functions;
  const auto found = functions.find(Canonical(name));
  return found == functions.end() ? nullptr : &found->second;
}

std::vector<const Function*> AllFunctions() {
  std::vector<const Function*> all;
  for (const auto& [name, function] : Finished().functions) all.push_back(&function);
  return all;
}

engine::Kernels AllKernels() { return Finished().kernels; }

}  // namespace nq::sql
