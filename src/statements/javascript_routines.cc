#include "statements/javascript_routines.h"

#include <utility>

#include "base/json_fields.h"
#include "base/limits.h"
#include "sql/functions/javascript/function.h"
#include "stores/object_store.h"

namespace nq::statements {

void BindJavaScript(Scope& scope, const Json& resource, sql::Routine& routine) {
  if (routine.kind == sql::Routine::Kind::kTable) throw Unsupported("A table function in JavaScript");
  if (!routine.result) throw QueryError("Non-SQL functions must specify a return type");
  sql::JavaScriptFunction function{
      .name = routine.name,
      .result = *routine.result,
      .body = std::exchange(routine.body, ""),
      .deterministic = FindString(resource, "determinismLevel") == "DETERMINISTIC"};
  if (routine.kind == sql::Routine::Kind::kAggregate) function.aggregated.emplace();
  for (const sql::Routine::Parameter& parameter : routine.parameters) {
    if (!parameter.type) throw QueryError("Non-SQL functions cannot have templated arguments");
    function.parameters.push_back({parameter.name, *parameter.type});
    if (function.aggregated) function.aggregated->push_back(!parameter.not_aggregate);
  }
  for (const std::string& uri : StringList(resource, "importedLibraries")) {
    const auto library = scope.store().Open(uri);
    if (library->size() > static_cast<int64_t>(limits::kValueBytes))
      throw Invalid("The library is too large: " + uri);
    function.libraries.push_back({uri, library->Read(0, static_cast<size_t>(library->size()))});
  }
  sql::CheckJavaScript(function);
  routine.is_volatile = !function.deterministic;
  routine.lower = [function, context = scope.context()](const std::vector<std::string>& arguments) {
    return sql::LowerJavaScript(function, arguments, context);
  };
}

}  // namespace nq::statements
