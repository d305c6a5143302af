#include "statements/script/system_procedures.h"

#include <memory>
#include <string>

#include "base/error.h"
#include "base/text.h"
#include "model/names.h"
#include "model/table_metadata.h"
#include "sql/analyzer/analyzer.h"
#include "statements/session.h"
#include "types/type.h"
#include "types/value.h"
#include "warehouse/operation.h"

namespace nq::statements {
namespace {

std::string StringArgument(Invocation& run, const sql::ast::CallProcedure& call) {
  const Value value = call.arguments.size() == 1
                          ? sql::EvaluateConstant(*call.arguments[0], run.environment(), TypeKind::kString)
                          : Value();
  if (value.is_null()) {
    throw QueryError(Join(call.procedure.parts, ".") + " takes one STRING argument", call.procedure.position);
  }
  return value.string();
}

// Materialized views and external tables are never stale here, so a refresh only checks its argument.
void Refresh(Invocation& run, const sql::ast::CallProcedure& call, TableKind kind) {
  const TableName name = run.paths().TableNameOf(Split(StringArgument(run, call), '.'));
  if (run.operation.GetTable(name)->kind != kind) {
    throw Invalid(name.ToString() + " is not of type " + std::string(TableKindName(kind)));
  }
}

void AbortSession(Invocation& run, const sql::ast::CallProcedure& call) {
  Session& own = run.session;
  const std::string id = call.arguments.empty() ? own.id : StringArgument(run, call);
  const std::shared_ptr<Session> session = Sessions::Of(run.operation.services()).Get(id);
  warehouse::RequireOwner(run.operation.context().caller, session->owner, "Session " + id);
  run.operation.Then([&run, &own, session, id] {
    if (session.get() == &own) {
      own.aborted = true;
      return;
    }
    const std::unique_lock lock(session->in_use, std::try_to_lock);
    if (!lock) throw Invalid("The session cannot be aborted while one of its jobs is running");
    Sessions::Of(run.operation.services()).Forget(id);
    session->aborted = true;
    EndSession(run.operation.services(), *session);
  });
}

// The argument is "[project.]job".
void CancelJob(Invocation& run, const sql::ast::CallProcedure& call) {
  const std::string name = StringArgument(run, call);

  const size_t dot = name.rfind('.');
  run.operation.Then([&run, name, dot] {
    run.session.jobs->CancelJob(
        dot == std::string::npos ? run.operation.context().project : name.substr(0, dot),
        name.substr(dot + 1));
  });
}

}  // namespace

bool CallSystemProcedure(Invocation& run, const sql::ast::CallProcedure& call) {
  const std::string name = AsciiUpper(Join(call.procedure.parts, "."));
  if (name == "BQ.REFRESH_MATERIALIZED_VIEW") {
    Refresh(run, call, TableKind::kMaterializedView);
  } else if (name == "BQ.REFRESH_EXTERNAL_METADATA_CACHE") {
    Refresh(run, call, TableKind::kExternal);
  } else if (name == "BQ.ABORT_SESSION") {
    AbortSession(run, call);
  } else if (name == "BQ.JOBS.CANCEL") {
    CancelJob(run, call);
  } else {
    return false;
  }
  return true;
}

}  // namespace nq::statements
