#include "statements/script/system_procedures.h"

#include "base/text.h"
#include "statements/job_log.h"
#include "statements/row_policies.h"
#include "statements/session.h"

namespace nq::statements {
namespace {

std::string StringArgument(Scope& scope, const sql::ast::CallProcedure& call) {
  const Value value = call.arguments.size() == 1
                          ? sql::EvaluateConstant(*call.arguments[0], scope.environment(), TypeKind::kString)
                          : Value();
  if (value.is_null()) {
    throw QueryError(Join(call.procedure.parts, ".") + " takes one STRING argument", call.procedure.position);
  }
  return value.string();
}

// Materialized views and external tables are never stale here, so a refresh only checks its argument.
void Refresh(Scope& scope, const sql::ast::CallProcedure& call, catalog::TableKind kind) {
  const catalog::TableName name = scope.TableNameOf(Split(StringArgument(scope, call), '.'));
  if (scope.GetTable(name)->kind != kind) {
    throw Invalid(name.ToString() + " is not of type " + std::string(catalog::TableKindName(kind)));
  }
}

void AbortSession(Scope& scope, const sql::ast::CallProcedure& call) {
  Session& own = *scope.session();
  const std::string id = call.arguments.empty() ? own.id : StringArgument(scope, call);
  const std::shared_ptr<Session> session = scope.services().sessions->Get(id);
  RequireOwner(scope.context().caller, session->owner, "Session " + id);
  if (scope.request().dry_run) return;
  if (session.get() == &own) {
    own.aborted = true;
    return;
  }
  const std::unique_lock lock(session->in_use, std::try_to_lock);
  if (!lock) throw Invalid("The session cannot be aborted while one of its jobs is running");
  scope.services().sessions->Forget(id);
  session->aborted = true;
  EndSession(scope.services(), *session);
}

// The argument is "[project.]job".
void CancelJob(Scope& scope, const sql::ast::CallProcedure& call) {
  const std::string name = StringArgument(scope, call);
  if (scope.request().dry_run) return;
  const size_t dot = name.rfind('.');
  scope.session()->jobs->CancelJob(dot == std::string::npos ? scope.context().project : name.substr(0, dot),
                                   name.substr(dot + 1));
}

}  // namespace

bool CallSystemProcedure(Scope& scope, const sql::ast::CallProcedure& call) {
  const std::string name = AsciiUpper(Join(call.procedure.parts, "."));
  if (name == "BQ.REFRESH_MATERIALIZED_VIEW") {
    Refresh(scope, call, catalog::TableKind::kMaterializedView);
  } else if (name == "BQ.REFRESH_EXTERNAL_METADATA_CACHE") {
    Refresh(scope, call, catalog::TableKind::kExternal);
  } else if (name == "BQ.ABORT_SESSION") {
    AbortSession(scope, call);
  } else if (name == "BQ.JOBS.CANCEL") {
    CancelJob(scope, call);
  } else {
    return false;
  }
  return true;
}

}  // namespace nq::statements
