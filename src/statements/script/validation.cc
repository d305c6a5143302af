#include "statements/script/validation.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "model/routine.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/ast.h"
#include "sql/parser/statement.h"
#include "statements/invocation.h"
#include "statements/request.h"
#include "statements/script/execute.h"
#include "statements/script/trace.h"
#include "statements/script/variables.h"
#include "statements/session.h"
#include "types/type.h"
#include "types/value.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/operation.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

// Every variable and argument is NULL here.
class Validator {
 public:
  Validator(const warehouse::Compiler& outer, const Routine& procedure)
      : outer_(outer.operation()),
        request_{.default_dataset = outer.paths().default_dataset, .dry_run = true} {
    if (const auto* statement = dynamic_cast<const Invocation*>(outer.locals()))
      CopyForDryRun(statement->session, session_);
    session_.variables = {};
    for (const RoutineArgument& parameter : procedure.arguments)
      AddVariable(session_, {parameter.name}, Value::Null(*parameter.type));
  }

  // Returns whether what follows can be checked too.
  bool Check(const ast::Statements& statements) {
    return std::all_of(statements.begin(), statements.end(), [this](const ast::Statement& statement) {
      if (const auto* block = std::get_if<ast::Block>(&statement.node)) {
        const DeclaredVariables outside = session_.variables;
        const bool complete = !block->handler && Check(block->body);
        session_.variables = outside;
        return complete;
      }
      try {
        Invocation run(outer_.services(), outer_.context(), request_, session_);
        return CheckOne(run, statement);
      } catch (const Error& error) {
        const bool may_pass_later =
            error.reason == Reason::kAccessDenied || error.code == Error::Code::kNullArgument;
        if (may_pass_later) return false;
        throw Error(ScriptError(error, {{.position = statement.position}}));
      }
    });
  }

 private:
  bool CheckOne(Invocation& run, const ast::Statement& statement) {
    if (const auto* declare = std::get_if<ast::Declare>(&statement.node)) {
      std::optional<Type> type;
      if (declare->type) type = sql::ResolveType(*declare->type);
      if (declare->value) type = sql::AnalyzeExpression(*declare->value, run.environment(), type).type;
      for (const ast::Name& name : declare->names) AddVariable(session_, name, Value::Null(*type));
      return true;
    }
    if (const auto* set = std::get_if<ast::Set>(&statement.node)) {
      if (!set->system) sql::AnalyzeExpression(*set->value, run.environment());
      return !set->system;
    }
    if (const auto* create = std::get_if<ast::CreateTable>(&statement.node);
        create != nullptr && create->query)
      sql::AnalyzeQuery(*create->query, run.environment());
    if (!statement.Is<ast::QueryPtr, ast::Dml, ast::Truncate, ast::Assert, ast::TransactionControl>())
      return false;
    Execute(run, statement);
    return true;
  }

  const warehouse::Operation& outer_;
  const Request request_;
  Session session_;
};

}  // namespace

void ValidateProcedure(warehouse::Compiler& compiler, const Routine& procedure) {
  const auto is_templated = [](const RoutineArgument& parameter) { return !parameter.type; };
  if (std::any_of(procedure.arguments.begin(), procedure.arguments.end(), is_templated)) return;
  try {
    Validator(compiler, procedure).Check(sql::ParseScript(procedure.body));
  } catch (const Error& error) {
    if (error.reason == Reason::kStopped || error.reason == Reason::kInternal) throw;
    // The message ends in a place within the body.
    Error refusal = QueryError(
        "Error validating procedure body (add OPTIONS(strict_mode=false) to suppress): " + error.message);
    refusal.position = error.position;
    throw Error(refusal);
  }
}

}  // namespace nq::statements
