#include "sql/functions/javascript/function.h"

#include <algorithm>
#include <mutex>

#include <deque>
#include "base/thread_context.h"
#include "sql/functions/boxed.h"
#include "sql/functions/declare.h"
#include "sql/functions/javascript/interpreter.h"
#include "sql/functions/packing.h"

namespace nq::sql {
namespace {

// A function as one request calls it. Thread-safe.
class Program {
 public:
  explicit Program(JavaScriptFunction function) : function_(std::move(function)) {}

  bool Is(const JavaScriptFunction& function) const {
    const auto same = [](const StructField& a, const StructField& b) {
      return a.name == b.name && a.type == b.type;
    };
    return function.name == function_.name && function.body == function_.body &&
           function.result == function_.result && function.libraries == function_.libraries &&
           function.aggregated == function_.aggregated &&
           std::ranges::equal(function.parameters, function_.parameters, same);
  }

  std::optional<std::string> Call(std::span<const Value> arguments, CancelToken& cancel) {
    std::unique_ptr<Interpreter> interpreter = TakeIdle();
    // One that fails is dropped, as it may have used up its memory.
    auto result = interpreter->Call(arguments, cancel);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(interpreter));
    return result;
  }

 private:
  std::unique_ptr<Interpreter> TakeIdle() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return Interpreter::Compile(function_);
    std::unique_ptr<Interpreter> interpreter = std::move(idle_.back());
    idle_.pop_back();
    return interpreter;
  }

  const JavaScriptFunction function_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Interpreter>> idle_;
};

// A request's programs, by the numbers that its SQL holds. Thread-safe.
class Programs {
 public:
  int64_t Add(const JavaScriptFunction& function) {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(programs_, [&](const Program& program) { return program.Is(function); });
    if (found != programs_.end()) return found - programs_.begin();
    programs_.emplace_back(function);
    return std::ssize(programs_) - 1;
  }

  Program& At(int64_t number) {
    const std::lock_guard lock(mutex_);
    return programs_.at(number);
  }

 private:
  std::mutex mutex_;
  std::deque<Program> programs_;
};

Value Run(std::span<const Value> arguments, const TimeZone& /*zone*/) {
  const std::shared_ptr<const Context> context = ThreadContext::Get();
  auto packed =
      context->state->Of<Programs>().At(arguments[0].int64()).Call(arguments.subspan(1), *context->cancel);
  return packed ? Value(kBytes, std::move(*packed)) : Value::Null(kBytes);
}

const Lowering kRun = Boxed("javascript", kBytes, Run);
const Lowering kRunVolatile = Boxed("javascript", kBytes, Run, /*is_volatile=*/true);

void CheckTypes(const JavaScriptFunction& function) {
  for (const TypeKind kind : {kInterval, kGeography, kRange}) {
    if (Type::Struct(function.parameters).Contains(kind) || function.result.Contains(kind)) {
      throw QueryError("Type " + std::string(KindName(kind)) + " is not supported in JavaScript functions");
    }
  }
}

}  // namespace

void CheckJavaScript(const JavaScriptFunction& function) {
  if (function.aggregated && std::ranges::count(*function.aggregated, true) == 0)
    throw QueryError("An aggregate function in JavaScript needs an aggregate argument");
  CheckTypes(function);
  Interpreter::Compile(function);
}

std::string LowerJavaScript(const JavaScriptFunction& function, const std::vector<std::string>& arguments,
                            const Context& context) {
  CheckTypes(function);
  Call call{context, {Argument::Constant(Value::Int64(context.state->Of<Programs>().Add(function)))}, kBytes};
  std::vector<std::string> row;
  std::vector<StructField> row_fields;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (function.aggregated && (*function.aggregated)[i]) {
      row.push_back(arguments[i]);
      row_fields.push_back(function.parameters[i]);
    } else {
      call.arguments.push_back({arguments[i], function.parameters[i].type});
    }
  }
  if (function.aggregated)
    call.arguments.push_back({Apply("list", {StructSql(row)}), Type::Array(Type::Struct(row_fields))});
  return UnpackSql((function.deterministic ? kRun : kRunVolatile)(call), function.result);
}

}  // namespace nq::sql
