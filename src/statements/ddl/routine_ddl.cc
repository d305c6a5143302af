#include <fmt/format.h>

#include <optional>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "model/job_statistics.h"
#include "model/names.h"
#include "model/routine.h"
#include "sql/analyzer/analyzer.h"
#include "sql/probes/trail.h"
#include "statements/ddl/ddl.h"
#include "statements/invocation.h"
#include "warehouse/connections/connections.h"
#include "warehouse/information_schema/ddl_text.h"
#include "warehouse/options/resource_options.h"
#include "warehouse/routines/routines.h"
#include "warehouse/stored_routines.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;
using ast::Object;

RoutineArgument ArgumentOf(const ast::RoutineParameter& parameter) {
  RoutineArgument argument{.name = parameter.name.text};
  if (parameter.type) argument.type = sql::ResolveType(*parameter.type);
  if (parameter.is_table) {
    argument.kind = parameter.type ? ArgumentKind::kFixedTable : ArgumentKind::kAnyTable;
  } else if (!parameter.type) {
    argument.kind = ArgumentKind::kAnyType;
  }
  if (parameter.mode == "IN") argument.mode = ArgumentMode::kIn;
  if (parameter.mode == "OUT") argument.mode = ArgumentMode::kOut;
  if (parameter.mode == "INOUT") argument.mode = ArgumentMode::kInOut;
  if (parameter.not_aggregate) argument.is_aggregate = false;
  return argument;
}

Routine DefineRoutine(Invocation& run, const ast::CreateRoutine& create, const TableName& name) {
  Routine routine{.name = name, .body = create.body};
  if (create.aggregate) routine.kind = RoutineKind::kAggregate;
  if (create.object == Object::kTableFunction) routine.kind = RoutineKind::kTable;
  if (create.object == Object::kProcedure) routine.kind = RoutineKind::kProcedure;
  if (create.language.text == "JS") routine.language = RoutineLanguage::kJavaScript;
  for (const ast::RoutineParameter& parameter : create.parameters)
    routine.arguments.push_back(ArgumentOf(parameter));
  if (create.result) routine.result = sql::ResolveType(*create.result);
  if (create.deterministic)
    routine.determinism =
        *create.deterministic ? Determinism::kDeterministic : Determinism::kNotDeterministic;
  if (create.connection)
    routine.remote = {
        .connection =
            warehouse::UseConnection(run.operation, Join(create.connection->parts, ".")).name.ResourceName()};
  warehouse::SetOptions(routine, create.options, run.environment());
  warehouse::CheckRoutine(run.compiler, routine, create.body_position);
  if (!routine.remote && (!run.request.dry_run || create.temporary))
    sql::Trail::Of(run.operation.context()).Define(routine.FullName(), routine.body, create.body_position);
  return routine;
}

void CreateTemporary(Invocation& run, const ast::CreateRoutine& create) {
  if (create.name.parts.size() > 1)
    throw QueryError("The name of a temporary function cannot be qualified", create.name.position);
  const std::string& name = create.name.parts[0];
  const bool exists = run.FindFunction(name) != nullptr;
  if (exists && !create.or_replace && !create.if_not_exists)
    throw QueryError("Already Exists: Temporary function " + name, create.name.position);
  Routine function = DefineRoutine(run, create, {.table = name});
  if (!exists || create.or_replace) run.session.functions[AsciiLower(name)] = std::move(function);
  run.outcome.statistics.statement_type = StatementType("CREATE", create.object);
}

void CheckRoutineKind(const Routine& routine, Object object) {
  if (warehouse::ObjectOf(routine) == object) return;
  throw Invalid(fmt::format("Routine {} is a {}, not a {}", routine.name.ToString(),
                            Spelling(warehouse::ObjectOf(routine)), Spelling(object)));
}

}  // namespace

void PrepareDdl(Invocation& run, const ast::CreateRoutine& create) {
  if (create.temporary) return CreateTemporary(run, create);
  const TableName name = run.paths().PermanentNameOf(create.name.parts);
  run.operation.Lock({name});
  run.operation.UseDataset(name.parent());
  const std::optional<Routine> existing = warehouse::FindStoredRoutine(run.operation.snapshot(), name);
  if (existing && !create.or_replace && !create.if_not_exists) throw RoutineExists(name);
  Routine routine = DefineRoutine(run, create, name);
  const DdlOperation operation = CreateOperation(existing.has_value(), create.if_not_exists);
  if (operation == DdlOperation::kReplace) CheckRoutineKind(*existing, create.object);
  if (operation != DdlOperation::kSkip) warehouse::PutRoutine(run.operation, std::move(routine));
  ReportDdl(run, StatementType("CREATE", create.object), operation).ddl_routine = {name};
}

void DropRoutine(Invocation& run, const ast::Drop& drop) {
  const std::string type = StatementType("DROP", drop.object);
  if (drop.name.parts.size() == 1 && drop.object != Object::kProcedure &&
      run.session.functions.erase(AsciiLower(drop.name.parts[0])) == 1) {
    run.outcome.statistics.statement_type = type;
    return;
  }
  const TableName name = run.paths().PermanentNameOf(drop.name.parts);
  run.operation.Lock({name});
  const std::optional<Routine> existing = warehouse::FindStoredRoutine(run.operation.snapshot(), name);
  if (existing || !drop.if_exists) {
    run.operation.UseDataset(name.parent());
    if (existing) CheckRoutineKind(*existing, drop.object);
    warehouse::DeleteRoutine(run.operation, name);
  }
  ReportDdl(run, type, existing ? DdlOperation::kDrop : DdlOperation::kSkip).ddl_routine = {name};
}

}  // namespace nq::statements
