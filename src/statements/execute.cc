#include "statements/execute.h"

#include "statements/ddl/ddl.h"
#include "statements/dml.h"
#include "statements/export.h"
#include "statements/load_data.h"
#include "statements/query.h"
#include "statements/script/system_variables.h"
#include "statements/session.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

Outcome RunAssert(Scope& scope, const ast::Assert& check) {
  if (scope.request().dry_run) {
    sql::AnalyzeExpression(*check.condition, scope.environment(), TypeKind::kBool);
  } else if (sql::EvaluateConstant(*check.condition, scope.environment(), TypeKind::kBool) !=
             Value::Bool(true)) {
    throw QueryError(check.description.value_or("Assertion failed"));
  }
  return scope.NewOutcome("ASSERT");
}

Outcome RunTransactionControl(Scope& scope, ast::TransactionControl::Kind kind) {
  std::unique_ptr<catalog::Staging>& open = scope.session()->transaction;
  const bool dry_run = scope.request().dry_run;
  if (kind == ast::TransactionControl::kBegin) {
    if (open) throw QueryError("Nested transactions are not supported");
    if (!dry_run) open = std::make_unique<catalog::Staging>(scope.services().catalog);
    return scope.NewOutcome("BEGIN_TRANSACTION");
  }
  const bool commit = kind == ast::TransactionControl::kCommit;
  if (!dry_run) {
    if (!open)
      throw QueryError(std::string("Cannot ") + (commit ? "commit" : "roll back") +
                       " without an active transaction");
    if (commit) open->Publish(scope.context());  // if this throws, a handler may still ROLLBACK
    open.reset();
  }
  return scope.NewOutcome(commit ? "COMMIT_TRANSACTION" : "ROLLBACK_TRANSACTION");
}

struct Dispatch {
  Outcome operator()(const ast::QueryPtr& query) const { return RunQuery(scope, *query); }
  Outcome operator()(const ast::Dml& dml) const { return RunDml(scope, dml); }
  Outcome operator()(const ast::Truncate& truncate) const { return RunTruncate(scope, truncate); }
  Outcome operator()(const ast::ExportData& export_data) const { return RunExport(scope, export_data); }
  Outcome operator()(const ast::LoadData& load) const { return RunLoadData(scope, load); }
  Outcome operator()(const ast::Assert& check) const { return RunAssert(scope, check); }
  Outcome operator()(const ast::TransactionControl& control) const {
    return RunTransactionControl(scope, control.kind);
  }
  template <typename Node>
  Outcome operator()(const Node& node) const {
    if constexpr (requires { RunDdl(scope, node); }) {
      return RunDdl(scope, node);
    } else {
      throw Internal("a script's statement was run as a job");
    }
  }

  Scope& scope;
};

void CheckDestination(const Request& request, const ast::Statement& statement) {
  if (!request.destination || statement.Is<ast::QueryPtr>() || IsTemporaryFunction(statement)) return;
  const char* kind = statement.Is<ast::Dml, ast::Truncate>() ? "DML"
                     : statement.Is<ast::Assert>()           ? "ASSERT"
                     : statement.Is<ast::ExportData>()       ? "EXPORT"
                                                             : "DDL";
  throw Invalid(std::string("Cannot set destination table in jobs with ") + kind + " statements");
}

void CheckAllowedInTransaction(Scope& scope, const ast::Statement& statement) {
  if (statement.Is<ast::LoadData>())
    throw QueryError("LOAD DATA statements are not supported in a transaction");
  if (scope.request().destination && !IsTemporaryFunction(statement))
    throw QueryError("A query with a destination table is not supported in a transaction");
  if (statement.Is<ast::ExportData>())
    throw QueryError("EXPORT DATA statements are not supported in a transaction");
  if (!IsDdl(statement) || IsTemporaryFunction(statement)) return;
  const auto* create = std::get_if<ast::CreateTable>(&statement.node);
  if (create != nullptr && (create->temporary || create->name.parts[0] == "_SESSION")) return;
  if (const auto* drop = std::get_if<ast::Drop>(&statement.node)) {
    if (drop->object == ast::Object::kFunction && drop->name.parts.size() == 1) return;
    if (drop->object == ast::Object::kTable &&
        catalog::IsTemporary(scope.TableNameOf(drop->name.parts).parent()))
      return;
  }
  throw QueryError(
      "DDL statements are not supported in a transaction, except for those creating or dropping temporary "
      "tables or temporary functions.");
}

}  // namespace

bool IsDdl(const ast::Statement& statement) {
  return statement.Is<ast::CreateSchema, ast::CreateTable, ast::CreateRoutine, ast::CreatePolicy,
                      ast::CreateIndex, ast::Drop, ast::Alter, ast::Grant>();
}

bool IsJob(const ast::Statement& statement) {
  return IsDdl(statement) || statement.Is<ast::QueryPtr, ast::Dml, ast::Truncate, ast::ExportData,
                                          ast::LoadData, ast::Assert, ast::TransactionControl>();
}

bool IsTemporaryFunction(const ast::Statement& statement) {
  const auto* create = std::get_if<ast::CreateRoutine>(&statement.node);
  return create != nullptr && create->temporary;
}

Outcome Execute(Scope& scope, const ast::Statement& statement) {
  CheckDestination(scope.request(), statement);
  if (scope.session()->transaction) CheckAllowedInTransaction(scope, statement);
  const Session& session = *scope.session();
  int64_t transaction = session.transaction ? session.transaction->stamp() : 0;
  Outcome outcome = std::visit(Dispatch{scope}, statement.node);
  if (session.transaction) transaction = session.transaction->stamp();
  if (transaction != 0) outcome.transaction = std::to_string(transaction);
  outcome.labels = QueryLabels(session);
  return outcome;
}

}  // namespace nq::statements
