#include "statements/check/check.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "base/limits.h"
#include "base/notices.h"
#include "base/text.h"
#include "base/thread_context.h"
#include "model/ml_model.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/lexer.h"
#include "sql/parser/statement.h"
#include "statements/ddl/ddl.h"
#include "statements/ddl/table_definition.h"
#include "statements/invocation.h"
#include "statements/script/execute.h"
#include "statements/script/procedure_call.h"
#include "statements/script/system_procedures.h"
#include "statements/script/trace.h"
#include "statements/script/variables.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

bool IsCreate(const ast::Statement& statement) {
  return statement.Is<ast::CreateSchema, ast::CreateConnection, ast::CreateTable, ast::CreateRoutine,
                      ast::CreateModel, ast::CreatePolicy, ast::CreateIndex>();
}

bool MayChangeCatalog(const ast::Statements& statements) {
  return std::ranges::any_of(statements, [](const ast::Statement& statement) {
    if (const auto* block = std::get_if<ast::Block>(&statement.node))
      return MayChangeCatalog(block->body) || (block->handler && MayChangeCatalog(*block->handler));
    if (const auto* loop = std::get_if<ast::Loop>(&statement.node)) return MayChangeCatalog(loop->body);
    if (const auto* branch = std::get_if<ast::Branch>(&statement.node))
      return MayChangeCatalog(branch->otherwise) ||
             std::ranges::any_of(branch->arms, [](const auto& arm) { return MayChangeCatalog(arm.body); });
    return IsDdl(statement) || statement.Is<ast::LoadData, ast::CallProcedure, ast::ExecuteImmediate>();
  });
}

// BigQuery's errors for a missing table have no position, so its name is looked for in the statement.
std::optional<Position> PlaceOfMissingName(const Error& error, std::string_view text, ast::Range range) {
  static const RE2 kMissing(R"(^Not found: \w+ \S+?[:.]([^\s:.]+)(?: |$))");
  std::string name;
  if (error.reason != Reason::kNotFound || !RE2::PartialMatch(error.message, kMissing, &name))
    return std::nullopt;
  const std::vector<sql::Token> tokens = sql::Tokenize(text.substr(0, range.end));
  std::optional<Position> alone;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const std::vector<std::string> parts = Split(tokens[i].value, '.');
    if (tokens[i].begin < range.begin || tokens[i].kind != sql::TokenKind::kIdentifier ||
        std::ranges::count(parts, name) == 0)
      continue;
    if (parts.size() > 1 || tokens[i + 1].word == "." || (i > 0 && tokens[i - 1].word == "."))
      return tokens[i].position;
    if (!alone) alone = tokens[i].position;
  }
  return alone;
}

class Checker {
 public:
  Checker(warehouse::Services& services, const Context& context, const Request& request)
      : services_(services), context_(context), request_(request) {}

  std::vector<Finding> Run() {
    try {
      CheckAll(sql::ParseScript(request_.text));
    } catch (const Error& error) {
      findings_.push_back({error.position.value_or(Position()), error.MessageWithoutPosition()});
    }
    EndSession(services_, session_);
    return std::move(findings_);
  }

  void operator()(const ast::Declare& declare) {
    Attempt([&](Invocation& run) {
      const std::optional<Type> declared =
          declare.type ? std::optional(sql::ResolveType(*declare.type)) : std::nullopt;
      const Type type = declared ? *declared : sql::AnalyzeExpression(*declare.value, run.environment()).type;
      // The value cannot see these names, but a mistake in it must not hide them from what follows.
      std::optional<Value> value = Value::Null(type);
      if (declare.value) {
        value.reset();
        Attempt([&](Invocation& inner) { value = ValueOf(inner, *declare.value, type); });
      }
      for (const ast::Name& name : declare.names) {
        AddVariable(session_, name, Value::Null(type));
        Assign(name, value);
      }
    });
  }

  void operator()(const ast::Set& set) {
    Attempt([&](Invocation& run) {
      if (set.system && IsKnown(*set.value)) return RunSet(run, set);
      if (set.system) {
        sql::AnalyzeExpression(*set.value, run.environment(), TypeKind::kString);
        has_unseen_changes_ |= AsciiLower(set.names[0].text).starts_with("dataset_");
        return;
      }
      std::vector<StructField> fields;
      for (const ast::Name& name : set.names) fields.push_back({"", VariableNamed(session_, name).type()});
      const auto value = ValueOf(run, *set.value, set.tuple ? Type::Struct(fields) : fields[0].type);
      for (const ast::Name& name : set.names) Assign(name, set.tuple ? std::nullopt : value);
    });
  }

  void operator()(const ast::Block& block) {
    CheckScoped([&] { CheckAll(block.body); });
    if (!block.handler) return;
    const Variables outer = session_.system_variables;
    session_.system_variables.merge(ScriptError(QueryError(""), {{}}).handler_variables);
    CheckConditional(*block.handler);
    session_.system_variables = outer;
  }

  void operator()(const ast::Branch& branch) {
    for (const ast::Branch::Arm& arm : branch.arms) {
      const ast::Expr equal{.kind = ast::ExprKind::kBinary,
                            .position = arm.condition->position,
                            .op_position = arm.condition->position,
                            .text = "=",
                            .operands = {branch.value, arm.condition}};
      CheckType(branch.value ? &equal : arm.condition.get(), TypeKind::kBool);
      CheckConditional(arm.body);
    }
    CheckConditional(branch.otherwise);
  }

  void operator()(const ast::Loop& loop) {
    CheckType(loop.while_condition.get(), TypeKind::kBool);
    CheckScoped([&] {
      const auto add_variable = [&](Invocation& run) {
        const sql::Query rows = sql::AnalyzeQuery(*loop.rows, run.environment());
        run.compiler.Lower(rows);
        AddVariable(session_, loop.variable, Value::Null(Type::Struct(rows.columns)));
        Assign(loop.variable, std::nullopt);
      };
      if (!loop.rows || Attempt(add_variable)) CheckConditional(loop.body);
    });
    CheckType(loop.until_condition.get(), TypeKind::kBool);
  }

  void operator()(const ast::Jump& /*jump*/) {}

  void operator()(const ast::Raise& raise) { CheckType(raise.message.get(), TypeKind::kString); }

  void operator()(const ast::CallProcedure& call) {
    Attempt([&](Invocation& run) {
      if (EqualsIgnoreCase(call.procedure.parts[0], "BQ") && !std::ranges::all_of(call.arguments, Known()))
        return Notify("The call is not checked, as its arguments are known only when the script runs.");
      if (CallSystemProcedure(run, call)) return;
      const Routine procedure = GetProcedure(run, call.procedure);
      BindArguments(run, call, procedure, [&](const ast::Expr& argument, const std::optional<Type>& type) {
        return Value::Null(sql::AnalyzeExpression(argument, run.environment(), type).type);
      });
      for (size_t i = 0; i < call.arguments.size(); ++i) {
        if (procedure.arguments[i].is_output()) Assign({call.arguments[i]->text}, std::nullopt);
      }
      has_unseen_changes_ |= MayChangeCatalog(sql::ParseScript(procedure.body));
    });
  }

  void operator()(const ast::ExecuteImmediate& execute) {
    Attempt([&](Invocation& run) {
      sql::AnalyzeExpression(*execute.sql, run.environment(), TypeKind::kString);
      for (const ast::Aliased& argument : execute.arguments)
        sql::AnalyzeExpression(*argument.expr, run.environment());
      for (const ast::Name& name : execute.into) Assign(name, std::nullopt);
      Notify("The SQL that EXECUTE IMMEDIATE runs is not checked.");
    });
    has_unseen_changes_ |= execute.into.empty();
  }

  void operator()(const ast::ExportData& export_data) {
    Attempt([&](Invocation& run) {
      if (AreKnown(export_data.options)) return static_cast<void>(Execute(run, *statement_));
      run.compiler.Lower(sql::AnalyzeQuery(*export_data.query, run.environment()));
      Notify("The options are not checked, as their values are known only when the script runs.");
    });
  }

  void operator()(const ast::LoadData& load) {
    Attempt([&](Invocation& run) {
      if (AreKnown(load.file_options)) return static_cast<void>(Execute(run, *statement_));
      Notify("The options are not checked, as their values are known only when the script runs.");
    });
    Attempt([&](Invocation& run) {
      const TableName name = TargetName(run, load.table, load.temporary);
      const bool exists = run.operation.Latest().FindTable(name) != nullptr;
      if (exists && !load.overwrite) return;
      // Otherwise the files decide the columns.
      if (exists || load.definition.columns.empty() || load.files.partition_columns) {
        has_unseen_changes_ = true;
        return;
      }
      ast::CreateTable create{{.name = load.table, .temporary = load.temporary}, load.definition};
      PrepareDdl(run, create);
      run.operation.Execute();
    });
  }

  template <typename Job>
  void operator()(const Job& /*job*/) {
    Attempt([&](Invocation& run) {
      Execute(run, *statement_);
      if (IsDdl(*statement_) && follows_) ApplyDdl(run);
    });
  }

 private:
  void CheckAll(const ast::Statements& statements) {
    const ast::Statement* const outer = statement_;
    for (auto next = statements.begin(); next != statements.end(); ++next) {
      statement_ = &*next;
      // What a branch drops may still be there, unless the branch makes it anew.
      follows_ = branches_ == 0 || !next->Is<ast::Drop>() || std::any_of(next, statements.end(), IsCreate);
      has_branched_ddl_ |= branches_ > 0 && IsDdl(*next);
      std::visit(*this, next->node);
    }
    statement_ = outer;
  }

  void CheckConditional(const ast::Statements& statements) {
    ++branches_;
    CheckAll(statements);
    --branches_;
  }

  // Forgets the variables that the work declares.
  void CheckScoped(const std::function<void()>& work) {
    const Variables outer = session_.variables.values;
    work();
    std::erase_if(session_.variables.values, [&](const auto& entry) { return !outer.contains(entry.first); });
  }

  void CheckType(const ast::Expr* expr, const Type& type) {
    if (expr != nullptr)
      Attempt([&](Invocation& run) { sql::AnalyzeExpression(*expr, run.environment(), type); });
  }

  // CREATE TABLE AS SELECT leaves its table empty, and CREATE MODEL its model untrained.
  void ApplyDdl(Invocation& run) const {
    const auto* create = std::get_if<ast::CreateTable>(&statement_->node);
    if ((create != nullptr && create->query) || statement_->Is<ast::CreateModel>()) {
      run.operation.transaction().Commit();
    } else {
      run.operation.Execute();
    }
  }

  // Whether the value needs no table, no parameter and no variable that came from one.
  bool IsKnown(const ast::Expr& expr) const {
    const bool is_unknown_name =
        expr.kind == ast::ExprKind::kName && unknown_.contains(AsciiLower(expr.text));
    return !expr.query && !is_unknown_name && expr.kind != ast::ExprKind::kParameter &&
           expr.kind != ast::ExprKind::kSystemVariable && std::ranges::all_of(expr.operands, Known());
  }

  std::function<bool(const ast::ExprPtr&)> Known() const {
    return [this](const ast::ExprPtr& expr) { return !expr || IsKnown(*expr); };
  }

  bool AreKnown(const std::vector<ast::Option>& options) const {
    return std::ranges::all_of(options, Known(), &ast::Option::value);
  }

  // Throws if the expression does not have the type. Nothing if only a run could tell the value.
  std::optional<Value> ValueOf(Invocation& run, const ast::Expr& expr, const Type& type) const {
    sql::AnalyzeExpression(expr, run.environment(), type);
    if (branches_ > 0 || !IsKnown(expr)) return std::nullopt;
    try {
      return sql::EvaluateConstant(expr, run.environment(), type);
    } catch (const Error&) {
      return std::nullopt;  // a fault in a value is no fault in the types, and a handler may wait for it
    }
  }

  void Assign(const ast::Name& name, const std::optional<Value>& value) {
    Value& variable = VariableNamed(session_, name);
    variable = value.value_or(Value::Null(variable.type()));
    if (value) {
      unknown_.erase(AsciiLower(name.text));
    } else {
      unknown_.insert(AsciiLower(name.text));
    }
  }

  // Records what the work throws and notices. Returns whether it succeeded.
  bool Attempt(const std::function<void(Invocation&)>& work) {
    const auto context = std::make_shared<Context>(context_);
    context->state = std::make_shared<SharedState>();
    context->start_micros = NowMicros();
    const ThreadContext serving(context);
    bool succeeded = false;
    try {
      request_.parameters.undeclared = std::make_shared<sql::UndeclaredParameters>();
      Invocation run(services_, *context, request_, session_);
      work(run);
      succeeded = true;
    } catch (...) {
      Record(CurrentError());
    }
    for (std::string& notice : context->state->Of<Notices>().All())
      findings_.push_back({statement_->position, std::move(notice), /*is_error=*/false});
    return succeeded;
  }

  void Record(const Error& error) {
    if (error.reason == Reason::kDuplicate && has_branched_ddl_) return;
    Finding finding{PlaceOf(error), error.MessageWithoutPosition()};
    const bool lacks_history = error.message.starts_with("Invalid snapshot time");
    if (lacks_history || IsForWantOfTraining(error) ||
        (error.code == Error::Code::kNullArgument && MayBeUnknown())) {
      finding.message = "The statement is not checked, as it needs what only a run has: " + finding.message;
      finding.is_error = false;
    } else if (error.reason == Reason::kNotFound && has_unseen_changes_) {
      finding.message =
          "The statement is not checked, as one before it may make what it needs: " + finding.message;
      finding.is_error = false;
    }
    findings_.push_back(std::move(finding));
  }

  bool MayBeUnknown() const { return !unknown_.empty() || !request_.parameters.undeclared->empty(); }

  Position PlaceOf(const Error& error) const {
    if (!error.position)
      return PlaceOfMissingName(error, request_.text, statement_->range).value_or(statement_->position);
    const auto* routine = std::get_if<ast::CreateRoutine>(&statement_->node);
    if (routine == nullptr || !error.message.starts_with("Error validating procedure body"))
      return *error.position;
    const auto [line, column] = *error.position;
    const Position body = routine->body_position;
    return {body.line + line - 1, line == 1 ? body.column + column - 1 : column};
  }

  warehouse::Services& services_;
  const Context& context_;
  Request request_;
  Session session_;
  std::vector<Finding> findings_;
  const ast::Statement* statement_ = nullptr;  // that is being checked
  bool follows_ = true;                        // its DDL is applied
  int branches_ = 0;                           // around it, with loops and handlers
  bool has_branched_ddl_ = false;              // so far, which makes it doubtful what exists
  bool has_unseen_changes_ = false;            // so far, by procedures, dynamic SQL or loads
  std::set<std::string> unknown_;              // variables that are NULL for want of a value
};

}  // namespace

std::vector<Finding> CheckScript(warehouse::Services& services, const Context& context, Request request) {
  if (!IsValidUtf8(request.text)) return {{.message = "The SQL is not UTF-8."}};
  if (Utf8Length(request.text) > limits::kQueryCharacters)
    return {{.message = "The query is too large. BigQuery takes at most 1024K characters."}};
  if (AsciiLower(TrimSpace(request.text).substr(0, 10)) == "#legacysql")
    return {{.message = "Legacy SQL is not checked.", .is_error = false}};
  request.dry_run = true;
  return Checker(services, context, request).Run();
}

}  // namespace nq::statements
