#include "warehouse/compiler/functions.h"

#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/registered.h"
#include "sql/functions/javascript/function.h"
#include "warehouse/callouts.h"
#include "warehouse/connections/connections.h"
#include "warehouse/operation.h"

namespace nq::warehouse {
namespace {

void BindJavaScript(Operation& operation, const Routine& defined, sql::Routine& routine) {
  if (routine.kind == sql::Routine::Kind::kTable) throw Unsupported("A table function in JavaScript");
  if (!routine.result) throw QueryError("Non-SQL functions must specify a return type");
  sql::JavaScriptFunction function{.name = routine.name,
                                   .result = *routine.result,
                                   .body = std::exchange(routine.body, ""),
                                   .deterministic = defined.determinism == Determinism::kDeterministic};
  if (routine.kind == sql::Routine::Kind::kAggregate) function.aggregated.emplace();
  for (const sql::Routine::Parameter& parameter : routine.parameters) {
    if (!parameter.type) throw QueryError("Non-SQL functions cannot have templated arguments");
    function.parameters.push_back({parameter.name, *parameter.type});
    if (function.aggregated) function.aggregated->push_back(!parameter.not_aggregate);
  }
  for (const std::string& uri : defined.libraries) {
    const auto library = operation.store().Open(uri);
    if (library->size() > static_cast<int64_t>(limits::kValueBytes))
      throw Invalid("The library is too large: " + uri);
    function.libraries.push_back({uri, library->Read(0, static_cast<size_t>(library->size()))});
  }
  sql::CheckJavaScript(function);
  routine.is_volatile = !function.deterministic;
  routine.lower = [function, context = operation.context()](const std::vector<std::string>& arguments) {
    return sql::LowerJavaScript(function, arguments, context);
  };
}

sql::Routine BindRemote(Compiler& compiler, const Routine& defined) {
  Operation& operation = compiler.operation();
  UseCloudResource(operation, defined.remote->connection, "a remote function", defined.name.parent());
  const std::optional<Value> job =
      compiler.locals() != nullptr ? compiler.locals()->FindSystemVariable("current_job_id") : std::nullopt;
  sql::Routine routine =
      RoutineFor(operation, defined.FullName(),
                 Registered<RemoteProtocol>::All().at(0).bind(operation, defined, job ? job->string() : ""));
  for (size_t i = 0; i < defined.arguments.size(); ++i)
    routine.parameters[i].name = defined.arguments[i].name;
  return routine;
}

}  // namespace

std::shared_ptr<sql::Routine> FunctionOf(Compiler& compiler, const Routine& routine) {
  if (routine.kind == RoutineKind::kProcedure) return nullptr;
  if (routine.remote) return std::make_shared<sql::Routine>(BindRemote(compiler, routine));
  auto function = std::make_shared<sql::Routine>(
      sql::Routine{.name = routine.FullName(), .result = routine.result, .body = routine.body});
  if (!routine.is_temporary()) function->names = compiler.StoredNames(routine.name.project);
  if (routine.kind == RoutineKind::kAggregate) function->kind = sql::Routine::Kind::kAggregate;
  if (routine.kind == RoutineKind::kTable) function->kind = sql::Routine::Kind::kTable;
  for (const RoutineArgument& argument : routine.arguments)
    function->parameters.push_back(
        {argument.name, argument.type, argument.is_table(), !argument.is_aggregate.value_or(true)});
  if (routine.language == RoutineLanguage::kJavaScript)
    BindJavaScript(compiler.operation(), routine, *function);
  return function;
}

}  // namespace nq::warehouse
