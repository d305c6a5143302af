#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "sql/analyzer/choices.h"
#include "sql/analyzer/expressions.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/parser/lexer.h"

namespace nq::sql {
namespace {

using ast::ExprKind;

// Marks where, and by what name, a column or a field was reached. Other expressions keep their identity.
ExprPtr Mention(const ExprPtr& value, std::string text, Position position) {
  if (value->kind != Expr::kColumn && value->kind != Expr::kField) return value;
  auto copy = std::make_shared<Expr>(*value);
  copy->text = std::move(text);
  copy->position = position;
  return copy;
}

ExprPtr ResolveName(const ast::Expr& expr, const Scope& scope) {
  const Scope::Target target = scope.Find(expr.text, expr.position);
  if (target.value) return Mention(target.value, "column " + expr.text, expr.position);
  if (target.range) {
    std::vector<NamedColumn> fields = target.range->columns->columns();
    for (NamedColumn& field : fields)
      field.value = Mention(field.value, expr.text + "." + field.name, expr.position);
    return MakeStruct(fields, expr.position);
  }
  if (std::optional<Value> variable = scope.resolver->FindVariable(expr.text)) {
    return tree::Literal(std::move(*variable), expr.position);
  }
  const Function* function = FindFunction(expr.text);
  if (function && function->has(kNoParentheses)) return BindCall(*function, {}, {}, scope, expr.position);
  scope.Unrecognized(expr.text, expr.position);
}

std::string DottedName(const ast::Expr& expr) {
  if (expr.kind == ExprKind::kField) return DottedName(*expr.operands[0]) + "." + expr.text;
  return expr.kind == ExprKind::kName ? expr.text : "(...)";
}

ExprPtr ResolveDot(const ast::Expr& expr, const Scope& scope) {
  const ast::Expr& object = *expr.operands[0];
  const RangeVariable* range =
      object.kind == ExprKind::kName ? scope.Find(object.text, object.position).range : nullptr;
  if (!range) {
    return Mention(ResolveField(ResolveExpr(object, scope), expr.text, expr.op_position, scope),
                   DottedName(expr), expr.position);
  }
  if (range->columns->Find(expr.text).size() > 1) {
    throw QueryError("Name " + expr.text + " is ambiguous inside " + object.text, expr.op_position);
  }
  const ExprPtr column = FindColumn(*range->columns, expr.text, expr.op_position);
  if (!column) throw QueryError("Name " + expr.text + " not found inside " + object.text, expr.op_position);
  return Mention(column, DottedName(expr), expr.position);
}

bool IsGiven(const ast::Expr& parameter, const Parameters& given) {
  if (parameter.text.empty()) return parameter.index < given.positional.size();
  return std::ranges::any_of(
      given.named, [&](const auto& named) { return EqualsIgnoreCase(named.first, parameter.text); });
}

const Value& ParameterValue(const ast::Expr& expr, Analysis& analysis) {
  const Parameters& given = analysis.environment.parameters;
  if (expr.text.empty()) {
    if (expr.index < given.positional.size()) return given.positional[expr.index];
    if (!given.named.empty()) throw QueryError("Positional parameters are not supported", expr.position);
    throw QueryError("Query parameter number " + std::to_string(expr.index + 1) + " is not defined (" +
                         std::to_string(given.positional.size()) + " provided)",
                     expr.position);
  }
  if (analysis.parameters.empty()) {
    for (const auto& [name, value] : given.named) analysis.parameters.emplace(AsciiLower(name), &value);
  }
  const auto found = analysis.parameters.find(AsciiLower(expr.text));
  if (found != analysis.parameters.end()) return *found->second;
  if (!given.positional.empty()) throw QueryError("Named parameters are not supported", expr.position);
  throw QueryError("Query parameter '" + expr.text + "' not found", expr.position);
}

ExprPtr ResolveParameter(const ast::Expr& expr, const Scope& scope) {
  if (scope.analysis->view_depth > 0 || scope.analysis->call_depth > 0) {
    throw QueryError("Query parameters cannot be used inside SQL view or function bodies", expr.position);
  }
  if (const Parameters& given = scope.analysis->environment.parameters;
      given.undeclared && !IsGiven(expr, given)) {
    auto unknown = tree::Literal(Value::Null(TypeKind::kInt64), expr.position);
    unknown->form = Expr::Form::kUntypedNull;
    unknown->text = expr.text.empty() ? fmt::format("?{:05}", expr.index) : expr.text;
    given.undeclared->emplace(unknown->text, unknown->type);
    return unknown;
  }
  auto literal = tree::Literal(ParameterValue(expr, *scope.analysis), expr.position);
  literal->form = Expr::Form::kParameter;
  return literal;
}

// The longest prefix that names a variable; the rest are fields.
ExprPtr ResolveSystemVariable(const std::string& name, const ast::Expr& expr, const Scope& scope) {
  if (std::optional<Value> value = scope.resolver->FindSystemVariable(name)) {
    return tree::Literal(std::move(*value), expr.position);
  }
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) throw QueryError("Unrecognized name: @@" + expr.text, expr.position);
  return ResolveField(ResolveSystemVariable(name.substr(0, dot), expr, scope), name.substr(dot + 1),
                      expr.position, scope);
}

ExprPtr ResolveStructSubscript(const ast::Expr& expr, const ExprPtr& object, const ExprPtr& index) {
  if (expr.text.starts_with("SAFE_")) {
    throw QueryError("Field element access is not supported with " + expr.text, expr.op_position);
  }
  if (index->kind != Expr::kLiteral || !index->type.is(TypeKind::kInt64) || index->value.is_null()) {
    throw QueryError("Field element access is only supported for literal integer positions", index->position);
  }
  const uint64_t offset = static_cast<uint64_t>(index->value.int64()) - (expr.text == "ORDINAL" ? 1 : 0);
  if (offset >= object->type.fields().size()) {
    throw QueryError("Field position " + std::to_string(index->value.int64()) + " is out of bounds in " +
                         TypeName(*object),
                     index->position);
  }
  return tree::FieldAt(object, offset);
}

ExprPtr ResolveSubscript(const ast::Expr& expr, const Scope& scope) {
  const ExprPtr object = ResolveExpr(*expr.operands[0], scope);
  const ExprPtr index = ResolveExpr(*expr.operands[1], scope);
  if (object->type.is(TypeKind::kStruct)) return ResolveStructSubscript(expr, object, index);
  if (object->type.is(TypeKind::kJson) && expr.text.empty()) {
    return Builtin(op::kJsonSubscript, {object, index}, scope, expr.position);
  }
  if (!object->type.is(TypeKind::kArray)) {
    throw QueryError("Element access using [] is not supported on values of type " + TypeName(*object),
                     expr.operands[1]->position);
  }
  if (!Coerces(*index, TypeKind::kInt64)) {
    throw QueryError("Array position in [] must be coercible to INT64 type, but has type " + TypeName(*index),
                     expr.operands[1]->position);
  }
  const std::string_view name = expr.text == "ORDINAL"        ? op::kOrdinal
                                : expr.text == "SAFE_OFFSET"  ? op::kSafeOffset
                                : expr.text == "SAFE_ORDINAL" ? op::kSafeOrdinal
                                                              : op::kOffset;
  return Builtin(name, {object, index}, scope, expr.position);
}

std::vector<ExprPtr> ResolveOperands(const ast::Expr& expr, const Scope& scope) {
  std::vector<ExprPtr> operands;
  operands.reserve(expr.operands.size());
  for (const ast::ExprPtr& operand : expr.operands) operands.push_back(ResolveExpr(*operand, scope));
  return operands;
}

std::string_view OperatorName(const ast::Expr& expr) {
  static const std::map<std::string_view, std::string_view> kBinary = {
      {"+", op::kAdd},         {"-", op::kSubtract},        {"*", op::kMultiply},
      {"/", op::kDivide},      {"||", op::kConcat},         {"<<", op::kShiftLeft},
      {">>", op::kShiftRight}, {"&", op::kBitAnd},          {"^", op::kBitXor},
      {"|", op::kBitOr},       {"=", op::kEqual},           {"!=", op::kNotEqual},
      {"<", op::kLess},        {"<=", op::kLessOrEqual},    {">", op::kGreater},
      {"LIKE", op::kLike},     {">=", op::kGreaterOrEqual}, {"DISTINCT", op::kIsDistinctFrom}};
  static const std::map<std::string_view, std::string_view> kUnary = {
      {"-", op::kNegate},    {"+", op::kUnaryPlus}, {"~", op::kBitNot},      {"NOT", op::kNot},
      {"NULL", op::kIsNull}, {"TRUE", op::kIsTrue}, {"FALSE", op::kIsFalse}, {"UNKNOWN", op::kIsUnknown}};
  // NOT LIKE ANY is the negation of LIKE ALL.
  const bool like_all = (expr.text == "LIKE ALL") != expr.negated;
  switch (expr.kind) {
    case ExprKind::kBinary:
      return kBinary.at(expr.text);
    case ExprKind::kAnd:
      return op::kAnd;
    case ExprKind::kOr:
      return op::kOr;
    case ExprKind::kBetween:
      return op::kBetween;
    case ExprKind::kCase:
      return op::kCaseWhen;
    case ExprKind::kCaseValue:
      return op::kCaseValue;
    case ExprKind::kInList:
      return expr.text == "IN" ? op::kIn : like_all ? op::kLikeAll : op::kLikeAny;
    case ExprKind::kInUnnest:
    case ExprKind::kInQuery:
      return expr.text == "IN" ? op::kInArray : like_all ? op::kLikeAllArray : op::kLikeAnyArray;
    default:
      return kUnary.at(expr.text);
  }
}

ExprPtr ResolveOperator(const ast::Expr& expr, const Scope& scope) {
  ExprPtr result;
  if (expr.kind == ExprKind::kInQuery && expr.text == "IN") {
    result = ResolveInQuery(expr, scope);
  } else {
    std::vector<ExprPtr> operands = ResolveOperands(expr, scope);
    if (expr.kind == ExprKind::kInQuery) operands.push_back(ResolveSubquery(expr, scope));
    if (expr.kind == ExprKind::kInUnnest && !operands[1]->type.is(TypeKind::kArray) &&
        operands[1]->form != Expr::Form::kUntypedNull) {
      throw QueryError(
          "Second argument of " + expr.text + " UNNEST must be an array but was " + TypeName(*operands[1]),
          expr.operands[1]->position);
    }
    const bool infix_word = expr.kind >= ExprKind::kBetween && expr.kind <= ExprKind::kInQuery;
    result = Builtin(OperatorName(expr), operands, scope, infix_word ? expr.op_position : expr.position);
    result = Counted(std::move(result), expr, scope);
  }
  return expr.negated ? Builtin(op::kNot, {result}, scope, expr.position) : result;
}

ExprPtr ResolveExtract(const ast::Expr& expr, const Scope& scope) {
  std::vector<ExprPtr> args = {ResolveExpr(*expr.operands[1], scope),
                               ResolveKeyword(*expr.operands[0], scope)};
  if (expr.operands.size() > 2) args.push_back(ResolveExpr(*expr.operands[2], scope));
  return Builtin(op::kExtract, args, scope, expr.position);
}

ExprPtr ResolveInterval(const ast::Expr& expr, const Scope& scope) {
  std::vector<ExprPtr> args = ResolveOperands(expr, scope);
  for (const ast::Name& part : expr.names) args.push_back(Keyword(part));
  return Builtin(op::kInterval, args, scope, expr.position);
}

ExprPtr ResolveWithExpression(const ast::Expr& expr, size_t index, NameList& variables, const Scope& scope) {
  ExprPtr value = ResolveExpr(*expr.operands[index], scope);
  if (index == expr.names.size()) return Typed(value);
  const ast::Name& name = expr.names[index];
  if (!variables.Find(name.text).empty()) {
    throw QueryError("Duplicate variable " + name.text + " in WITH expression", name.position);
  }
  const ColumnId first_variable = scope.analysis->column_count;
  return Bind(value, scope, [&](const ExprPtr& variable) {
    variables.Add({name.text, variable});
    ExprPtr body = ResolveWithExpression(expr, index + 1, variables, scope);
    for (Calls* calls : {scope.clause.aggregates, scope.clause.windows}) {
      if (!calls || variable == value) continue;
      for (tree::Aggregate& call : calls->list) {
        tree::ForEachExpr(call, [&](const ExprPtr& part) {
          if (!tree::Reads(*part, first_variable, first_variable + 1)) return;
          throw QueryError("WITH expression variable " + name.text +
                               " cannot be used in the arguments of an aggregate or analytic function",
                           part->position);
        });
      }
    }
    return body;
  });
}

}  // namespace

ExprPtr ResolveExpr(const ast::Expr& expr, const Scope& scope, const Type* hint) {
  const Descent descent(*scope.analysis, expr.position);
  if (scope.clause.intercept) {
    if (ExprPtr special = (*scope.clause.intercept)(expr, scope)) return special;
  }
  switch (expr.kind) {
    case ExprKind::kNull:
    case ExprKind::kBool:
    case ExprKind::kInteger:
    case ExprKind::kFloat:
    case ExprKind::kString:
    case ExprKind::kBytes:
    case ExprKind::kTypedLiteral:
      return ResolveLiteral(expr, scope);
    case ExprKind::kParameter:
      return ResolveParameter(expr, scope);
    case ExprKind::kSystemVariable:
      return ResolveSystemVariable(expr.text, expr, scope);
    case ExprKind::kName:
      return ResolveName(expr, scope);
    case ExprKind::kField:
      return ResolveDot(expr, scope);
    case ExprKind::kSubscript:
      return ResolveSubscript(expr, scope);
    case ExprKind::kCast:
      return ResolveCast(expr, scope);
    case ExprKind::kExtract:
      return ResolveExtract(expr, scope);
    case ExprKind::kInterval:
      return ResolveInterval(expr, scope);
    case ExprKind::kArray:
      return ResolveArray(expr, scope, hint);
    case ExprKind::kStruct:
      return ResolveStruct(expr, scope, hint);
    case ExprKind::kScalarQuery:
    case ExprKind::kArrayQuery:
    case ExprKind::kExists:
      return ResolveSubquery(expr, scope);
    case ExprKind::kCall:
      return ResolveCall(expr, scope);
    case ExprKind::kWith: {
      NameList variables;
      return ResolveWithExpression(expr, 0, variables, scope.With(variables));
    }
    case ExprKind::kStar:
      throw QueryError("Argument * can only be used in COUNT(*)", expr.position);
    case ExprKind::kLambda:
      throw QueryError("Lambda arguments are not supported here", expr.position);
    case ExprKind::kTableArgument:
      throw QueryError("Table arguments can only be passed to table-valued functions", expr.position);
    case ExprKind::kModelArgument:
      throw QueryError("A MODEL can only be the first argument of a table function of BigQuery ML",
                       expr.position);
    case ExprKind::kDefault:
    case ExprKind::kNamedArgument:
      throw QueryError("Expected an expression", expr.position);
    default:
      return ResolveOperator(expr, scope);
  }
}

ExprPtr ResolveCondition(const ast::Expr& expr, const Scope& scope) {
  const ExprPtr condition = ResolveExpr(expr, scope);
  if (!Coerces(*condition, TypeKind::kBool)) {
    throw QueryError(
        std::string(scope.clause.name) + " should return type BOOL, but returns " + TypeName(*condition),
        expr.position);
  }
  return Coerce(condition, TypeKind::kBool, scope);
}

size_t FieldIndex(const Type& type, const std::string& name, Position position) {
  if (!type.is(TypeKind::kStruct)) {
    throw QueryError("Cannot access field " + name + " on a value with type " + type.ToString(), position);
  }
  std::optional<size_t> found;
  for (size_t i = 0; i < type.fields().size(); ++i) {
    if (!EqualsIgnoreCase(type.fields()[i].name, name)) continue;
    if (found) throw QueryError("Struct field name " + name + " is ambiguous", position);
    found = i;
  }
  if (!found)
    throw QueryError("Field name " + QuoteIdentifier(name) + " does not exist in " + type.ToString(),
                     position);
  return *found;
}

ExprPtr ResolveField(const ExprPtr& object, const std::string& name, Position position, const Scope& scope) {
  if (object->type.is(TypeKind::kJson)) {
    return Builtin(op::kJsonSubscript, {object, tree::Literal(Value::String(name))}, scope, object->position);
  }
  return tree::FieldAt(object, FieldIndex(object->type, name, position));
}

std::string ImplicitAlias(const ast::Expr& expr) {
  return expr.kind == ExprKind::kName || expr.kind == ExprKind::kField ? expr.text : "";
}

}  // namespace nq::sql
