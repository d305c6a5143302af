#include <algorithm>

#include "base/text.h"
#include "sql/functions/expressions.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/lowering/correlation.h"
#include "sql/lowering/join_keys.h"
#include "sql/lowering/list.h"
#include "sql/lowering/steps.h"
#include "sql/rewrite/predicates.h"
#include "sql/rewrite/risk.h"

namespace nq::sql::lowering {
namespace {

// ShortCircuit writes its operands twice, which must not go on doubling as calls nest.
constexpr size_t kRepeatedBytes = 20'000;
// Each operand of ShortCircuitOnce nests the call one level deeper.
constexpr size_t kChainedOperands = 100;
// The engine searches an OR of ANDs for common parts, in quadratic time.
constexpr size_t kSearchedAlternatives = 100;

// The engine reorders conditions unless it knows that one can fail. It does not know that of a kernel, but
// does of a narrowing cast.
std::string KeepInPlace(const std::string& condition) {
  return "CAST(CAST(" + condition + " AS TINYINT) AS BOOLEAN)";
}

// A result past its range is rare, and keeping a comparison of two sides in place would cost a join its plan.
bool MayOverflow(const Expr& condition) {
  const auto varies = [](const ExprPtr& arg) { return !arg->constant; };
  const bool is_logic =
      IsCallOf(condition, op::kAnd) || IsCallOf(condition, op::kOr) || IsCallOf(condition, op::kNot);
  return (is_logic || std::ranges::count_if(condition.args, varies) < 2) &&
         tree::AnyExpr(condition,
                       [](const Expr& part) { return !part.constant && OwnRisk(part) == Risk::kRange; });
}

// Whether an operand after the first can fail, so that those before it may be its guard.
bool NeedsShortCircuit(const Expr& expr) {
  return (IsCallOf(expr, op::kAnd) || IsCallOf(expr, op::kOr)) &&
         std::any_of(expr.args.begin() + 1, expr.args.end(),
                     [](const ExprPtr& arg) { return MayFail(*arg, Risk::kRange); });
}

// AND or OR, with each operand written and evaluated once.
std::string ShortCircuitOnce(const Site& at, const Expr& expr) {
  const char* pattern = IsCallOf(expr, op::kAnd) ? "(CASE WHEN $1 IS FALSE THEN FALSE ELSE $1 AND $2 END)"
                                                 : "(CASE WHEN $1 THEN TRUE ELSE $1 OR $2 END)";
  Argument so_far = Lower(at, *expr.args[0]);
  for (const ExprPtr& operand : std::span(expr.args).subspan(1)) {
    const std::string next = Lower(at.Lambda(), *operand).sql;
    so_far = {
        Let({so_far},
            [&](const std::vector<Argument>& bound) { return Substitute(pattern, {bound[0].sql, next}); }),
        TypeKind::kBool};
  }
  return so_far.sql;
}

// A BOOL as two conditions that the engine evaluates from left to right, and no further than it must.
struct Truth {
  std::string value;
  std::string holds;
  std::string fails;
};

Truth LowerTruth(const Site& at, const Expr& expr) {
  if (IsCallOf(expr, op::kNot)) {
    Truth truth = LowerTruth(at, *expr.args[0]);
    return {"(NOT " + truth.value + ')', std::move(truth.fails), std::move(truth.holds)};
  }
  const bool is_and = IsCallOf(expr, op::kAnd);
  if (!is_and && !IsCallOf(expr, op::kOr)) {
    const std::string sql = Lower(at, expr).sql;
    const std::string value =
        FitsLambda(at, expr) && (IsFallible(at, expr) || MayOverflow(expr)) ? KeepInPlace(sql) : sql;
    return {value, value, "(NOT " + value + ')'};
  }
  Truth whole;
  for (const ExprPtr& arg : expr.args) {
    const Truth part = LowerTruth(at, *arg);
    const bool first = whole.value.empty();
    whole.value += (first ? "(" : is_and ? " AND " : " OR ") + part.value;
    whole.holds += (first ? "(" : is_and ? " AND " : " OR ") + part.holds;
    whole.fails += (first ? "(" : is_and ? " OR " : " AND ") + part.fails;
  }
  return {whole.value + ')', whole.holds + ')', whole.fails + ')'};
}

}  // namespace

bool IsFallible(const Site& at, const Expr& expr) {
  const auto is_fallible = [&](const Expr& part) {
    return part.kind == Expr::kColumn && at.draft.fallible.contains(part.column);
  };
  return MayFail(expr) || (!at.draft.fallible.empty() && tree::AnyExpr(expr, is_fallible));
}

// The engine stops early only in a WHERE or a WHEN.
std::optional<std::string> ShortCircuit(const Site& at, const Expr& expr) {
  if (!NeedsShortCircuit(expr)) return std::nullopt;
  if (!FitsLambda(at, expr)) return LowerTruth(at, expr).value;
  if (expr.is_volatile && expr.args.size() <= kChainedOperands) return ShortCircuitOnce(at, expr);
  const Truth truth = LowerTruth(at, expr);
  if (expr.is_volatile || truth.value.size() > kRepeatedBytes) return truth.value;
  return "(CASE WHEN " + truth.holds + " THEN TRUE WHEN " + truth.fails + " THEN FALSE END)";
}

std::string Condition(const Site& at, const Expr& expr) {
  if (at.draft.hoisted.contains(&expr)) return Lower(at, expr).sql;
  if (at.draft.folded_keys.contains(&expr)) return "(CASE WHEN " + Lower(at, expr).sql + " THEN TRUE END)";
  if (const Expr* equality = NullSafeEquality(expr);
      equality != nullptr && !IsFallible(at, expr) && !MayOverflow(expr)) {
    const std::vector<Argument> sides = ShareCollation(LowerAll(at, equality->args));
    return '(' + GroupingKey(sides[0]) + " IS NOT DISTINCT FROM " + GroupingKey(sides[1]) + ')';
  }
  if (IsCallOf(expr, op::kAnd)) {
    std::vector<std::string> conjuncts;
    conjuncts.reserve(expr.args.size());
    for (const ExprPtr& arg : expr.args) conjuncts.push_back(Condition(at, *arg));
    return '(' + Join(conjuncts, " AND ") + ')';
  }
  if (IsCallOf(expr, op::kOr) && expr.args.size() > kSearchedAlternatives &&
      IsCallOf(*expr.args[0], op::kAnd)) {
    std::string sql = "(CASE";
    for (const ExprPtr& arg : expr.args) sql += " WHEN " + Condition(at, *arg) + " THEN TRUE";
    return sql + " END)";
  }
  if (IsCallOf(expr, op::kEqual) && expr.args[0]->type.Equivalent(expr.args[1]->type)) {
    const std::vector<Argument> sides = ShareCollation(LowerAll(at, expr.args));
    const std::string equal = Equal(sides[0], sides[1], /*null_is_false=*/true);
    const bool may_join = !expr.args[0]->constant && !expr.args[1]->constant;
    return !may_join && (IsFallible(at, expr) || MayOverflow(expr)) ? KeepInPlace(equal) : equal;
  }
  if (expr.kind == Expr::kInQuery && expr.args[0]->type.is(TypeKind::kStruct) && !PrefersList(at, expr) &&
      !expr.is_volatile) {
    return InQueryAsExists(at, expr);
  }
  return IsFallible(at, expr) || MayOverflow(expr) ? LowerTruth(at, expr).holds : Lower(at, expr).sql;
}

void AddFilter(const Site& at, Block& block, const ExprPtr& condition) {
  Reopen(at, block);
  const std::vector<ExprPtr> conjuncts = Conjuncts(condition);
  // Those before the first that needs imports stay below them.
  auto next = conjuncts.begin();
  for (; next != conjuncts.end() && !NeedsImports(at, **next); ++next)
    block.where.push_back(Condition(at, **next));
  const Imports imports(at, block, {next, conjuncts.end()});
  for (; next != conjuncts.end(); ++next) block.where.push_back(Condition(at, **next));
}

}  // namespace nq::sql::lowering
