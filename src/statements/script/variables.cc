#include "statements/script/variables.h"

#include <fmt/format.h>

#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/analyzer/analyzer.h"
#include "sql/functions/column_rules.h"
#include "sql/lowering/lowering.h"
#include "sql/parser/ast.h"
#include "sql/tree/analyzed.h"
#include "statements/invocation.h"
#include "statements/script/system_variables.h"
#include "statements/session.h"
#include "storage/logical_size.h"
#include "types/schema.h"
#include "types/type.h"
#include "types/value.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

// Google's limit: a script's variable
constexpr int64_t kVariableBytes = int64_t{1} << 20;

void CheckSize(const ast::Name& name, const Value& value) {
  if (storage::LogicalBytes(value) <= kVariableBytes) return;
  throw QueryError(
      fmt::format("Script variable {} exceeded the size limit of {} bytes", name.text, kVariableBytes));
}

bool HasParameters(const ast::Type& type) {
  for (const ast::Type& part : type.parts) {
    if (HasParameters(part)) return true;
  }
  return !type.parameters.empty();
}

// A variable such as a STRING(10) takes a value as a column of that type would.
Value Evaluate(Invocation& run, const ast::ExprPtr& expr, const std::string& key, const Type& type) {
  const auto& bounded = run.session.variables.bounded;
  const auto field = bounded.find(key);
  if (field == bounded.end()) return sql::EvaluateConstant(*expr, run.environment(), type);
  const ast::Dml insert{.position = expr->position, .rows = {{{expr}, expr->position}}};
  const sql::Query query = sql::AnalyzeInsert(insert, {field->second}, run.environment());
  const std::string checked = sql::EnforceColumn(field->second, "given.c0");
  return run.operation.runner().Fetch("SELECT " + checked + " FROM (" + run.compiler.Lower(query) + ") given",
                                      {type})[0][0];
}

}  // namespace

Value& VariableNamed(Session& session, const ast::Name& name) {
  const auto found = session.variables.values.find(AsciiLower(name.text));
  if (found == session.variables.values.end())
    throw QueryError("Undeclared variable: " + name.text, name.position);
  return found->second;
}

void SetVariable(Session& session, const ast::Name& name, Value value) {
  CheckSize(name, value);
  VariableNamed(session, name) = std::move(value);
}

void AddVariable(Session& session, const ast::Name& name, Value value) {
  CheckSize(name, value);
  if (!session.variables.values.emplace(AsciiLower(name.text), std::move(value)).second) {
    throw QueryError("Variable '" + name.text + "' redeclaration", name.position);
  }
}

void RunDeclare(Invocation& run, const ast::Declare& declare) {
  Session& session = run.session;
  Value value;
  if (declare.type) {
    for (const ast::Name& name : declare.names) {
      const std::string key = AsciiLower(name.text);
      if (session.variables.values.contains(key)) continue;  // refused below
      session.variables.bounded.erase(key);
      if (HasParameters(*declare.type))
        session.variables.bounded[key] = sql::ResolveField(name.text, *declare.type);
    }
    const Type type = sql::ResolveType(*declare.type);
    value = declare.value ? Evaluate(run, declare.value, AsciiLower(declare.names[0].text), type)
                          : Value::Null(type);
  } else {
    value = sql::EvaluateConstant(*declare.value, run.environment());
  }
  for (const ast::Name& name : declare.names) AddVariable(session, name, value);
}

void RunSet(Invocation& run, const ast::Set& set) {
  if (set.system) return SetSystemVariable(run, set.names[0], *set.value);
  Session& session = run.session;
  if (!set.tuple) {
    const ast::Name& name = set.names[0];
    return SetVariable(session, name,
                       Evaluate(run, set.value, AsciiLower(name.text), VariableNamed(session, name).type()));
  }
  std::vector<StructField> fields;
  for (const ast::Name& name : set.names) fields.push_back({"", VariableNamed(session, name).type()});
  const Value row = sql::EvaluateConstant(*set.value, run.environment(), Type::Struct(fields));
  for (size_t i = 0; i < fields.size(); ++i) {
    SetVariable(session, set.names[i], row.is_null() ? Value::Null(fields[i].type) : row.items()[i]);
  }
}

std::vector<Value> FetchRows(Invocation& run, const ast::Query& query, const Schema* target) {
  const sql::Query analyzed = sql::AnalyzeQuery(query, run.environment(), target);
  std::vector<Type> types;
  for (const StructField& column : analyzed.columns) types.push_back(column.type);
  const Type row_type = Type::Struct(analyzed.columns);
  std::vector<Value> rows;
  for (std::vector<Value>& row : run.operation.runner().Fetch(run.compiler.Lower(analyzed), types)) {
    rows.emplace_back(row_type, std::move(row));
  }
  return rows;
}

}  // namespace nq::statements
