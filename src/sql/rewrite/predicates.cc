#include "sql/rewrite/predicates.h"

#include <algorithm>

#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/tree/free_columns.h"

namespace nq::sql {
namespace {

void AddConjuncts(const tree::ExprPtr& condition, std::vector<tree::ExprPtr>& conjuncts) {
  if (!IsCallOf(*condition, op::kAnd)) return conjuncts.push_back(condition);
  for (const tree::ExprPtr& arg : condition->args) AddConjuncts(arg, conjuncts);
}

}  // namespace

bool IsCallOf(const tree::Expr& expr, std::string_view function) {
  return expr.kind == tree::Expr::kCall && expr.signature->function->name == function;
}

std::vector<tree::ExprPtr> Conjuncts(const tree::ExprPtr& condition) {
  std::vector<tree::ExprPtr> conjuncts;
  if (condition) AddConjuncts(condition, conjuncts);
  return conjuncts;
}

bool NeverHolds(const tree::ExprPtr& condition) {
  return std::ranges::any_of(Conjuncts(condition), [](const tree::ExprPtr& part) {
    return part->kind == tree::Expr::kLiteral && part->value != Value::Bool(true);
  });
}

std::optional<tree::ColumnId> OnlyColumn(const tree::Expr& condition) {
  if (tree::AnyExpr(condition,
                    [](const tree::Expr& part) { return part.query || part.is_volatile || part.may_fail; }))
    return std::nullopt;
  const std::set<tree::ColumnId> read = tree::FreeColumns(condition);
  return read.size() == 1 ? std::optional(*read.begin()) : std::nullopt;
}

tree::ExprPtr TypedCall(std::string_view function, std::vector<tree::ExprPtr> arguments,
                        const Context& context) {
  std::vector<Operand> operands;
  operands.reserve(arguments.size());
  for (const tree::ExprPtr& argument : arguments) operands.push_back(Operand::Of(argument->type));
  const Position position = arguments.back()->position;
  const Resolution resolution = Resolve(*FindFunction(function), operands, position, context);
  const auto call = tree::MakeExpr(tree::Expr::kCall, resolution.result, std::move(arguments), position);
  call->signature = resolution.signature;
  return call;
}

tree::ExprPtr Connect(std::string_view connective, std::vector<tree::ExprPtr> conditions,
                      const Context& context) {
  return conditions.size() == 1 ? conditions[0] : TypedCall(connective, std::move(conditions), context);
}

}  // namespace nq::sql
