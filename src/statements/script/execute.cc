#include "statements/script/execute.h"

#include <memory>
#include <string>

#include "base/error.h"
#include "catalog/catalog.h"
#include "model/names.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/ast.h"
#include "sql/tree/analyzed.h"
#include "statements/ddl/ddl.h"
#include "statements/dml/dml.h"
#include "statements/export/export.h"
#include "statements/load/load_data.h"
#include "statements/query/select.h"
#include "statements/script/system_variables.h"
#include "statements/session.h"
#include "types/type.h"
#include "types/value.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

void PrepareAssert(Invocation& run, const ast::Assert& check) {
  const sql::Expression condition =
      sql::AnalyzeExpression(*check.condition, run.environment(), TypeKind::kBool);
  run.outcome.statistics.statement_type = "ASSERT";
  run.operation.Then([&run, &check, condition] {
    if (run.environment().constants.Evaluate(condition) != Value::Bool(true))
      throw QueryError(check.description.value_or("Assertion failed"));
  });
}

void PrepareTransactionControl(Invocation& run, ast::TransactionControl::Kind kind) {
  std::unique_ptr<catalog::Staging>& open = run.session.transaction;
  std::string& type = run.outcome.statistics.statement_type;
  if (kind == ast::TransactionControl::kBegin) {
    if (open) throw QueryError("Nested transactions are not supported");
    type = "BEGIN_TRANSACTION";
    return run.operation.Then(
        [&] { open = std::make_unique<catalog::Staging>(run.operation.services().catalog); });
  }
  const bool commits = kind == ast::TransactionControl::kCommit;
  type = commits ? "COMMIT_TRANSACTION" : "ROLLBACK_TRANSACTION";
  run.operation.Then([&, commits] {
    if (!open)
      throw QueryError(std::string("Cannot ") + (commits ? "commit" : "roll back") +
                       " without an active transaction");
    if (commits) open->Publish(run.operation.context());  // if this throws, a handler may still ROLLBACK
    open.reset();
  });
}

struct Dispatch {
  void operator()(const ast::QueryPtr& query) const { PrepareSelect(run, *query); }
  void operator()(const ast::Dml& dml) const { PrepareDml(run, dml); }
  void operator()(const ast::Truncate& truncate) const { PrepareTruncate(run, truncate); }
  void operator()(const ast::ExportData& export_data) const { PrepareExport(run, export_data); }
  void operator()(const ast::ExportMetadata& metadata) const { PrepareExport(run, metadata); }
  void operator()(const ast::LoadData& load) const { PrepareLoadData(run, load); }
  void operator()(const ast::Assert& check) const { PrepareAssert(run, check); }
  void operator()(const ast::TransactionControl& control) const {
    PrepareTransactionControl(run, control.kind);
  }
  template <typename Node>
  void operator()(const Node& node) const {
    if constexpr (requires { PrepareDdl(run, node); }) {
      PrepareDdl(run, node);
    } else {
      throw Internal("a script's statement was run as a job");
    }
  }

  Invocation& run;
};

void CheckDestination(const Request& request, const ast::Statement& statement) {
  if (!request.destination || statement.Is<ast::QueryPtr>() || IsTemporaryFunction(statement)) return;
  const char* kind = statement.Is<ast::Dml, ast::Truncate>()                ? "DML"
                     : statement.Is<ast::Assert>()                          ? "ASSERT"
                     : statement.Is<ast::ExportData, ast::ExportMetadata>() ? "EXPORT"
                                                                            : "DDL";
  throw Invalid(std::string("Cannot set destination table in jobs with ") + kind + " statements");
}

void CheckAllowedInTransaction(Invocation& run, const ast::Statement& statement) {
  if (statement.Is<ast::LoadData>())
    throw QueryError("LOAD DATA statements are not supported in a transaction");
  if (run.request.destination && !IsTemporaryFunction(statement))
    throw QueryError("A query with a destination table is not supported in a transaction");
  if (statement.Is<ast::ExportData>())
    throw QueryError("EXPORT DATA statements are not supported in a transaction");
  if (statement.Is<ast::ExportMetadata>())
    throw QueryError("EXPORT TABLE METADATA statements are not supported in a transaction");
  if (!IsDdl(statement) || IsTemporaryFunction(statement)) return;
  const auto* create = std::get_if<ast::CreateTable>(&statement.node);
  if (create != nullptr && (create->temporary || create->name.parts[0] == "_SESSION")) return;
  if (const auto* drop = std::get_if<ast::Drop>(&statement.node)) {
    if (drop->object == ast::Object::kFunction && drop->name.parts.size() == 1) return;
    if (drop->object == ast::Object::kTable &&
        IsTemporary(run.paths().TableNameOf(drop->name.parts).parent()))
      return;
  }
  throw QueryError(
      "DDL statements are not supported in a transaction, except for those creating or dropping temporary "
      "tables or temporary functions.");
}

}  // namespace

bool IsDdl(const ast::Statement& statement) {
  return statement
      .Is<ast::CreateSchema, ast::CreateConnection, ast::CreateTable, ast::CreateRoutine, ast::CreateModel,
          ast::CreatePolicy, ast::CreateIndex, ast::Drop, ast::Alter, ast::Grant>();
}

bool IsJob(const ast::Statement& statement) {
  return IsDdl(statement) ||
         statement.Is<ast::QueryPtr, ast::Dml, ast::Truncate, ast::ExportData, ast::ExportMetadata,
                      ast::LoadData, ast::Assert, ast::TransactionControl>();
}

bool IsTemporaryFunction(const ast::Statement& statement) {
  const auto* create = std::get_if<ast::CreateRoutine>(&statement.node);
  return create != nullptr && create->temporary;
}

Outcome Execute(Invocation& run, const ast::Statement& statement) {
  CheckDestination(run.request, statement);
  if (run.session.transaction) CheckAllowedInTransaction(run, statement);
  const Session& session = run.session;
  int64_t transaction = session.transaction ? session.transaction->stamp() : 0;
  std::visit(Dispatch{run}, statement.node);
  Outcome outcome = run.Finish();
  if (session.transaction) transaction = session.transaction->stamp();
  if (transaction != 0) outcome.transaction = std::to_string(transaction);
  outcome.labels = QueryLabels(session);
  return outcome;
}

}  // namespace nq::statements
