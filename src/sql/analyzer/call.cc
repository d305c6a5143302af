#include "base/text.h"
#include "sql/analyzer/choices.h"
#include "sql/analyzer/expressions.h"
#include "sql/functions/coercion.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"

namespace nq::sql {
namespace {

using ast::ExprKind;

// The n of `INTERVAL n PART`, which may be spelled as a string.
ExprPtr ResolveIntervalCount(const ast::Expr& interval, const Scope& scope) {
  ExprPtr count = ResolveExpr(*interval.operands[0], scope);
  if (count->form != Expr::Form::kTyped && count->type.is(TypeKind::kString)) {
    return Coerce(count, TypeKind::kInt64, scope);
  }
  if (!Coerces(*count, TypeKind::kInt64)) {
    throw QueryError("Interval value must be coercible to INT64 type", interval.operands[0]->position);
  }
  return count;
}

void RefuseModifiers(const ast::Expr& expr, const std::string& name) {
  const ast::Call& call = *expr.call;
  if (call.over) throw QueryError("Function " + name + " does not support an OVER clause", expr.position);
  const char* modifier = call.distinct            ? "DISTINCT"
                         : call.ignore_nulls      ? "IGNORE NULLS and RESPECT NULLS"
                         : call.where             ? "WHERE"
                         : expr.query             ? "GROUP BY"
                         : call.having            ? "HAVING MAX and HAVING MIN"
                         : !call.order_by.empty() ? "ORDER BY"
                         : call.limit             ? "LIMIT"
                                                  : nullptr;
  if (modifier) throw QueryError("Function " + name + " cannot be called with " + modifier, expr.position);
}

std::string SimilarFunction(const std::string& name) {
  std::vector<std::string> names;
  for (const Function* function : AllFunctions()) {
    if (!function->name.starts_with('$')) names.push_back(AsciiLower(function->name));
  }
  return Suggestion(name, names);
}

ExprPtr ResolveGrouping(const ast::Expr& expr, const Scope& scope) {
  RefuseModifiers(expr, "GROUPING");
  if (!scope.clause.aggregates) {
    throw QueryError("Aggregate function GROUPING not allowed in " + std::string(scope.clause.name),
                     expr.position);
  }
  if (expr.operands.size() != 1)
    throw QueryError("GROUPING can only have a single expression argument", expr.position);
  const ExprPtr key = ResolveExpr(*expr.operands[0], scope.In({"GROUPING"}));
  return AddCall(*scope.clause.aggregates,
                 {.call = tree::MakeExpr(Expr::kGrouping, TypeKind::kInt64, {key}, expr.position)}, scope);
}

}  // namespace

ExprPtr Keyword(const ast::Name& word) {
  auto keyword = tree::Literal(Value::String(AsciiUpper(word.text)), word.position);
  keyword->form = Expr::Form::kKeyword;
  return keyword;
}

ExprPtr ResolveKeyword(const ast::Expr& expr, const Scope& scope) {
  if (expr.kind == ExprKind::kName) return Keyword({expr.text, expr.position});
  if (expr.kind == ExprKind::kCall && EqualsIgnoreCase(expr.call->spelling, "WEEK") &&
      expr.operands.size() == 1 && expr.operands[0]->kind == ExprKind::kName) {
    return Keyword({"WEEK(" + expr.operands[0]->text + ")", expr.position});
  }
  return ResolveExpr(expr, scope);
}

std::shared_ptr<Expr> BindCall(const Function& function, const std::vector<ExprPtr>& args,
                               const std::vector<std::string>& names, const Scope& scope, Position position) {
  std::vector<Operand> operands;
  operands.reserve(args.size());
  for (size_t i = 0; i < args.size(); ++i) {
    operands.push_back(OperandOf(*args[i]));
    if (i < names.size()) operands.back().name = names[i];
  }
  const Resolution resolution = Resolve(function, operands, position, scope.context());
  const std::vector<Parameter>& parameters = resolution.signature->parameters;
  std::vector<ExprPtr> bound;
  for (const Resolution::Binding& binding : resolution.arguments) {
    if (!binding.operand) {
      bound.push_back(tree::Literal(binding.default_value, position));
      continue;
    }
    ExprPtr arg = args[*binding.operand];
    const bool keeps_collation = HasCollation(arg->type) && arg->type.Equivalent(binding.type);
    if (arg->form != Expr::Form::kKeyword && !keeps_collation) arg = Coerce(arg, binding.type, scope);
    if (bound.size() < parameters.size() && parameters[bound.size()].constant &&
        arg->kind != Expr::kLiteral) {
      if (std::optional<Value> value = ConstantValue(arg, scope))
        arg = tree::Literal(std::move(*value), arg->position);
    }
    bound.push_back(std::move(arg));
  }
  auto call = tree::MakeExpr(Expr::kCall, resolution.result, std::move(bound), position);
  call->signature = resolution.signature;
  call->place = {scope.source, position};
  call->is_volatile |= function.has(kVolatile);
  call->constant &= !call->is_volatile && function.kind == FunctionKind::kScalar;
  if (function.name == "ERROR") call->form = Expr::Form::kUntypedNull;
  return call;
}

std::shared_ptr<Expr> BindWrittenCall(const Function& function, const ast::Expr& expr, const Scope& scope) {
  std::vector<ExprPtr> args;
  std::vector<std::string> names;
  for (const ast::ExprPtr& operand : expr.operands) {
    if (operand->kind == ExprKind::kNamedArgument) {
      names.resize(args.size());
      names.push_back(operand->text);
      args.push_back(ResolveExpr(*operand->operands[0], scope));
    } else if (!names.empty()) {
      throw QueryError(
          "Call to function " + function.name +
              " must not specify positional arguments after named arguments; named arguments must be "
              "specified last in the argument list",
          operand->position);
    } else if (operand->kind == ExprKind::kInterval && operand->names.size() == 1 &&
               function.SplitsIntervalAt(args.size())) {
      args.push_back(ResolveIntervalCount(*operand, scope));
      args.push_back(Keyword(operand->names[0]));
    } else {
      args.push_back(function.TakesKeywordAt(args.size()) ? ResolveKeyword(*operand, scope)
                                                          : ResolveExpr(*operand, scope));
    }
  }
  auto call = BindCall(function, args, names, scope, expr.position);
  return call;
}

ExprPtr Builtin(std::string_view name, const std::vector<ExprPtr>& args, const Scope& scope,
                Position position) {
  const Function* function = FindFunction(name);
  if (!function) throw Internal("no built-in function " + std::string(name));
  return BindCall(*function, args, {}, scope, position);
}

ExprPtr AllOf(std::vector<ExprPtr> conditions, const Scope& scope) {
  std::erase(conditions, nullptr);
  if (conditions.size() < 2) return conditions.empty() ? nullptr : conditions[0];
  return Builtin(op::kAnd, conditions, scope);
}

ExprPtr Bind(const ExprPtr& value, const Scope& scope, const std::function<ExprPtr(const ExprPtr&)>& body) {
  if (value->kind == Expr::kLiteral || value->kind == Expr::kColumn) return body(Typed(value));
  auto variable = tree::Reference(scope.analysis->NewColumn(), value->type);
  variable->constant = value->constant;
  if (value->constant) scope.analysis->arguments[variable->column] = value;
  const ExprPtr result = body(variable);
  scope.analysis->arguments.erase(variable->column);
  auto let = tree::MakeExpr(Expr::kLet, result->type, {value, result}, result->position);
  let->column = variable->column;
  return let;
}

ExprPtr ResolveCall(const ast::Expr& expr, const Scope& scope) {
  NamePath path = expr.call->function.parts;
  const bool safe = path.size() > 1 && EqualsIgnoreCase(path[0], "SAFE");
  if (safe) path.erase(path.begin());
  const std::string name = AsciiUpper(Join(path, "."));
  if (name == "GROUPING") return ResolveGrouping(expr, scope);
  const bool count_star =
      name == "COUNT" && expr.operands.size() == 1 && expr.operands[0]->kind == ExprKind::kStar;
  const Function* function = count_star              ? FindFunction(op::kCountStar)
                             : name.starts_with('$') ? nullptr
                                                     : FindFunction(name);
  // A temporary function hides a built-in one of the same name.
  if (const std::shared_ptr<const Routine> routine =
          !function || path.size() == 1 ? scope.resolver->FindRoutine(path) : nullptr) {
    RefuseModifiers(expr, routine->name);
    return CallRoutine(*routine, expr, safe, scope);
  }
  if (!function) {
    const bool on_column = path.size() > 1 && (scope.Find(path[0], expr.position).value ||
                                               scope.Find(path[0], expr.position).range);
    throw QueryError("Function not found: " + expr.call->spelling +
                         (on_column ? "; to call a function on a column, put the column in parentheses"
                                    : SimilarFunction(name)),
                     expr.position);
  }
  if (safe && function->has(kNoSafe)) {
    throw QueryError("Function " + name + " does not support SAFE error mode", expr.position);
  }
  if (function->kind != FunctionKind::kScalar) return ResolveAggregateCall(*function, expr, safe, scope);
  RefuseModifiers(expr, name);
  auto call = BindWrittenCall(*function, expr, scope);
  if (call->signature->is_expanded) return Expand(*call, scope);
  call->safe = safe;
  return Counted(call, expr, scope);
}

}  // namespace nq::sql
