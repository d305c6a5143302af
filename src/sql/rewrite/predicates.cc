#include "sql/rewrite/predicates.h"

#include <algorithm>
#include <set>

#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/tree/free_columns.h"

namespace nq::sql {
namespace {

void AddConjuncts(const tree::ExprPtr& condition, std::vector<tree::ExprPtr>& conjuncts) {
  if (!IsCallOf(*condition, op::kAnd)) return conjuncts.push_back(condition);
  for (const tree::ExprPtr& arg : condition->args) AddConjuncts(arg, conjuncts);
}

bool IsLiteralAmong(const tree::Expr& expr, std::initializer_list<std::string_view> texts) {
  return expr.kind == tree::Expr::kLiteral && !expr.value.is_null() &&
         std::ranges::count(texts, expr.value.string()) > 0;
}

// Those that Google's documentation lists, and their twins for the other types of time.
bool KeepsPruning(const tree::Expr& call) {
  static const std::set<std::string_view> kFunctions = {op::kAnd,
                                                        op::kOr,
                                                        op::kNot,
                                                        op::kEqual,
                                                        op::kNotEqual,
                                                        op::kLess,
                                                        op::kLessOrEqual,
                                                        op::kGreater,
                                                        op::kGreaterOrEqual,
                                                        op::kBetween,
                                                        op::kIn,
                                                        op::kInArray,
                                                        op::kIsNull,
                                                        op::kIsTrue,
                                                        op::kIsFalse,
                                                        op::kIsDistinctFrom,
                                                        "DATE",
                                                        "DATE_ADD",
                                                        "DATE_DIFF",
                                                        "DATE_SUB",
                                                        "DATE_TRUNC",
                                                        "DATETIME",
                                                        "DATETIME_ADD",
                                                        "DATETIME_DIFF",
                                                        "DATETIME_SUB",
                                                        "DATETIME_TRUNC",
                                                        "TIMESTAMP",
                                                        "TIMESTAMP_ADD",
                                                        "TIMESTAMP_DIFF",
                                                        "TIMESTAMP_SUB",
                                                        "TIMESTAMP_TRUNC"};
  const std::string& name = call.signature->function->name;
  if (name == op::kExtract) return IsLiteralAmong(*call.args[1], {"DATE", "DATETIME", "YEAR"});
  if (name == "FORMAT_DATE" || name == "FORMAT_DATETIME" || name == "FORMAT_TIMESTAMP")
    return IsLiteralAmong(*call.args[0], {"%F", "%Y-%m-%d", "%Y%m%d"});
  // A choice among conditions, as in IF(@all, TRUE, day = @day), may be settled before the scan.
  return kFunctions.contains(name) || (call.signature->function->has(kLazy) && call.type.is(TypeKind::kBool));
}

// `derived` are the column and the variables that are computed from it.
bool Prunes(const tree::Expr& expr, std::set<tree::ColumnId>& derived) {
  const auto is_derived = [&](const tree::Expr& part) {
    return part.kind == tree::Expr::kColumn && derived.contains(part.column);
  };
  if (is_derived(expr) || !tree::AnyExpr(expr, is_derived)) return true;
  if (expr.kind == tree::Expr::kLet && tree::AnyExpr(*expr.args[0], is_derived)) derived.insert(expr.column);
  const bool is_open = expr.kind == tree::Expr::kCall
                           ? KeepsPruning(expr)
                           : expr.kind == tree::Expr::kLet || expr.kind == tree::Expr::kCast;
  return is_open &&
         std::ranges::all_of(expr.args, [&](const tree::ExprPtr& arg) { return Prunes(*arg, derived); });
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

bool PrunesPartitions(const tree::Expr& condition, tree::ColumnId column) {
  std::set<tree::ColumnId> derived = {column};
  return Prunes(condition, derived);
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
