#include "sql/rewrite/guards.h"

#include <algorithm>
#include <unordered_set>
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/rewrite/predicates.h"
#include "sql/rewrite/risk.h"
#include "sql/tree/free_columns.h"

namespace nq::sql {
namespace {

using tree::Expr;
using tree::ExprPtr;

bool FailsOnData(const Expr& expr) { return OwnRisk(expr) == Risk::kAny; }

// Whether the call evaluates its argument `index`, which is not the first.
ExprPtr IsReached(const Expr& call, size_t index, const Context& context) {
  const std::vector<ExprPtr>& args = call.args;
  std::vector<ExprPtr> tests;
  if (IsCallOf(call, "COALESCE") || IsCallOf(call, "IFNULL")) {
    for (size_t i = 0; i < index; ++i) tests.push_back(TypedCall(op::kIsNull, {args[i]}, context));
  } else {
    const bool by_value = IsCallOf(call, op::kCaseValue);
    for (size_t i = by_value ? 1 : 0; i < index; i += 2) {
      const ExprPtr condition = by_value ? TypedCall(op::kEqual, {args[0], args[i]}, context) : args[i];
      const ExprPtr holds = TypedCall(op::kIsTrue, {condition}, context);
      tests.push_back(i + 1 == index ? holds : TypedCall(op::kNot, {holds}, context));
    }
  }
  return tests.empty() ? nullptr : Connect(op::kAnd, std::move(tests), context);
}

ExprPtr Holding(tree::RelationPtr relation) {
  const auto holder = tree::MakeExpr(Expr::kExists, TypeKind::kBool, {});
  holder->query = std::move(relation);
  return holder;
}

void Guard(const Expr& subquery, const ExprPtr& test, const Context& context) {
  // A test of other columns would have the subquery run once for each of their values.
  if (!std::ranges::includes(tree::FreeColumns(*subquery.query), tree::FreeColumns(*test))) return;
  tree::Rewrite(Holding(subquery.query), [&](const ExprPtr& part) -> ExprPtr {
    if (!FailsOnData(*part)) return nullptr;
    return TypedCall("IF", {test, part, tree::Literal(Value::Null(part->type), part->position)}, context);
  });
}

void FindFallibleSubqueries(const ExprPtr& expr, std::vector<ExprPtr>& found) {
  if (expr->query && tree::AnyExpr(*expr->query, FailsOnData)) found.push_back(expr);
  for (const ExprPtr& arg : expr->args) FindFallibleSubqueries(arg, found);
}

void GuardArguments(const Expr& call, const Context& context) {
  constexpr size_t kGuardedArguments = 100;  // each test repeats all before it
  for (size_t i = 1; i < std::min(call.args.size(), kGuardedArguments); ++i) {
    std::vector<ExprPtr> subqueries;
    FindFallibleSubqueries(call.args[i], subqueries);
    const ExprPtr test = subqueries.empty() ? nullptr : IsReached(call, i, context);
    if (!test || test->is_volatile) continue;
    // A subquery of the test would run in every branch too.
    const auto is_fallible_query = [](const Expr& part) { return part.query && MayFail(part); };
    if (tree::AnyExpr(*test, is_fallible_query)) continue;
    for (const ExprPtr& subquery : subqueries) Guard(*subquery, test, context);
  }
}

}  // namespace

void GuardBranches(const ExprPtr& root, const Context& context) {
  std::vector<ExprPtr> calls;
  std::unordered_set<const Expr*> seen;
  tree::Rewrite(root, [&](const ExprPtr& part) -> ExprPtr {
    if (part->kind != Expr::kCall || !part->signature->function->has(kLazy)) return nullptr;
    if (!seen.insert(part.get()).second) return part;
    calls.push_back(part);
    return nullptr;
  });
  // From the inside out, so that an outer test also guards the inner tests.
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) GuardArguments(**call, context);
}

void GuardBranches(const tree::RelationPtr& root, const Context& context) {
  GuardBranches(Holding(root), context);
}

}  // namespace nq::sql
