#include "sql/rewrite/risk.h"

#include <algorithm>
#include "sql/functions/function.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

using tree::Expr;

Risk RiskOfCall(const Expr& call) {
  if (call.signature->function->kind != FunctionKind::kScalar) return Risk::kNone;
  const std::span<const tree::ExprPtr> settings = std::span(call.args).subspan(call.args.empty() ? 0 : 1);
  switch (call.signature->fails) {
    case Fails::kNever:
      return Risk::kNone;
    case Fails::kBySettings:
      return std::ranges::all_of(settings, &Expr::constant) ? Risk::kNone : Risk::kAny;
    case Fails::kPastRange: {
      const auto varies = [](const tree::ExprPtr& arg) {
        return arg->type.is(TypeKind::kString) && !arg->constant;
      };
      return std::ranges::any_of(settings, varies) ? Risk::kAny : Risk::kRange;
    }
    case Fails::kByDivisor: {
      const Expr& divisor = *settings[0];
      const bool is_safe =
          divisor.kind == Expr::kLiteral &&
          (divisor.value.is_null() || (ToText(divisor.value) != "0" && ToText(divisor.value) != "-0"));
      return is_safe ? Risk::kRange : Risk::kAny;
    }
    default:
      return Risk::kAny;
  }
}

Risk RiskOfCast(const Type& from, const Type& to) {
  using enum TypeKind;
  if (from.is(kArray)) return RiskOfCast(from.element(), to.element());
  if (from.is(kStruct)) {
    Risk risk = Risk::kNone;
    for (size_t i = 0; i < from.fields().size(); ++i)
      risk = std::max(risk, RiskOfCast(from.fields()[i].type, to.fields()[i].type));
    return risk;
  }
  if (from.kind() == to.kind() || to.is(kBytes) || from.is(kBool)) return Risk::kNone;
  if (from.is(kString) || from.is(kBytes) || (from.is(kFloat64) && to.is_number())) return Risk::kAny;
  const bool narrows = (from.is(kBigNumeric) && to.is(kNumeric)) || to.is(kInt64);
  return narrows ? Risk::kRange : Risk::kNone;
}

}  // namespace

Risk OwnRisk(const Expr& expr) {
  if (expr.safe) return Risk::kNone;
  if (expr.kind == Expr::kCall) return RiskOfCall(expr);
  if (expr.kind == Expr::kCast)
    return expr.args.size() > 1 ? Risk::kAny : RiskOfCast(expr.args[0]->type, expr.type);
  return expr.may_fail ? Risk::kAny : Risk::kNone;
}

bool MayFail(const Expr& expr, Risk least) {
  return tree::AnyExpr(expr, [least](const Expr& part) { return OwnRisk(part) >= least; });
}

}  // namespace nq::sql
