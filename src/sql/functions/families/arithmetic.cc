// + - * /, DIV, MOD and their SAFE_ forms.
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"

namespace nq::sql::arithmetic_family {
namespace {

template <char kOperator>
std::optional<int64_t> Compute(int64_t a, int64_t b) {
  int64_t result = 0;
  const bool overflow = kOperator == '+'   ? __builtin_add_overflow(a, b, &result)
                        : kOperator == '-' ? __builtin_sub_overflow(a, b, &result)
                                           : __builtin_mul_overflow(a, b, &result);
  return overflow ? std::nullopt : std::optional(result);
}

template <char kOperator>
std::optional<double> Compute(double a, double b) {
  const double result = kOperator == '+'   ? a + b
                        : kOperator == '-' ? a - b
                        : kOperator == '*' ? a * b
                                           : a / b;
  if (!std::isfinite(result) && std::isfinite(a) && std::isfinite(b)) return std::nullopt;
  return result;
}

template <char kOperator, typename D>
std::optional<D> Compute(const D& a, const D& b) {
  if constexpr (kOperator == '+') return Add(a, b);
  if constexpr (kOperator == '-') return Subtract(a, b);
  if constexpr (kOperator == '*') return Multiply(a, b);
  return Divide(a, b);
}

template <typename T>
[[gnu::cold, gnu::noinline]] std::nullopt_t Fault(Fail fail, T a, char symbol, T b) {
  if (fail.safe()) return std::nullopt;
  if (symbol == '/' && b == T()) return fail("division by zero: {} / {}", Show(a), Show(b));
  return fail("{} overflow: {} {} {}", kNameOf<T>, Show(a), symbol, Show(b));
}

// The engine's own arithmetic, where it agrees.
std::optional<std::string> NativeForm(char symbol, const Call& call) {
  const std::optional<Value>& divisor = call.arguments[1].value;
  const bool cannot_fail = symbol == '/' && call.result.is(kFloat64) && divisor && !divisor->is_null() &&
                           std::fabs(divisor->float64()) >= 1;
  if (!cannot_fail && !call.result.is(kInt64)) return std::nullopt;
  if (cannot_fail) return fmt::format("({} / {})", call.sql(0), call.sql(1));
  // By name, as the engine moves an operator's constant across a comparison, and so loses its overflow.
  return Apply(symbol == '+' ? "add" : symbol == '-' ? "subtract" : "multiply", SqlOf(call.arguments));
}

template <char kOperator, typename T>
void DeclareOperation(std::string_view name, std::string_view safe_name) {
  constexpr TypeKind kKind = kKindOf<T>;
  const Kernel kernel(fmt::format("{}_{}", name, KindName(kKind)), {kKind, kKind}, kKind,
                      EachRow([](Fail fail, T a, T b) -> std::optional<T> {
                        if (kOperator != '/' || b != T()) {
                          if (std::optional<T> result = Compute<kOperator>(a, b)) return result;
                        }
                        return Fault(fail, a, kOperator, b);
                      }));
  Scalar(name, kOperator == '/' ? Fails::kByDivisor : Fails::kPastRange)
      .Takes({kKind, kKind}, kKind)
      .LowersSafely([kernel](const Call& call) {
        std::optional<std::string> native = NativeForm(kOperator, call);
        return native ? *std::move(native) : kernel(SqlOf(call.arguments));
      });
  Scalar(safe_name, Fails::kNever).Takes({kKind, kKind}, kKind).LowersSafely([kernel](const Call& call) {
    return kernel(SqlOf(call.arguments), true);
  });
}

template <char kOperator>
void DeclareOperator(std::string_view name, std::string_view safe_name) {
  Scalar(name).Displayed(fmt::format("operator {}", kOperator));
  if constexpr (kOperator != '/') DeclareOperation<kOperator, int64_t>(name, safe_name);
  DeclareOperation<kOperator, double>(name, safe_name);
  DeclareOperation<kOperator, Numeric>(name, safe_name);
  DeclareOperation<kOperator, BigNumeric>(name, safe_name);
}

void DeclareNegations() {
  const Kernel whole("negate", {kInt64}, kInt64, EachRow([](Fail fail, int64_t x) -> std::optional<int64_t> {
                       if (x == std::numeric_limits<int64_t>::min()) return fail("int64 overflow: -({})", x);
                       return -x;
                     }));
  const Kernel big("negate", {kBigNumeric}, kBigNumeric,
                   EachRow([](Fail fail, const BigNumeric& x) -> std::optional<BigNumeric> {
                     if (const auto negated = Subtract(BigNumeric(), x)) return negated;
                     return fail("BIGNUMERIC overflow: -({})", Show(x));
                   }));
  for (const TypeKind kind : {kInt64, kFloat64, kNumeric, kBigNumeric}) {
    Scalar(op::kUnaryPlus, Fails::kNever).Displayed("operator +").Takes({kind}, kind).Native("$1");
    for (const bool safe : {false, true}) {
      Scalar(safe ? "SAFE_NEGATE" : op::kNegate, safe ? Fails::kNever : Fails::kPastRange)
          .Takes({kind}, kind)
          .LowersSafely([=](const Call& call) {
            if (kind == kFloat64 || kind == kNumeric) return "(- " + call.sql(0) + ')';
            return (kind == kInt64 ? whole : big)({call.sql(0)}, safe);
          });
    }
  }
  Scalar(op::kNegate).Displayed("operator -");
}

// The engine's operator serves for a constant divisor that can cause neither fault.
void DeclareWholeDivision(std::string_view name, std::string_view symbol, KernelBody body) {
  const Kernel kernel(name, {kInt64, kInt64}, kInt64, std::move(body));
  Scalar(name, Fails::kByDivisor).Takes({kInt64, kInt64}, kInt64).LowersSafely([=](const Call& call) {
    const std::optional<Value>& divisor = call.arguments[1].value;
    if (!divisor || divisor->is_null() || divisor->int64() <= 0)
      return kernel(SqlOf(call.arguments), call.safe);
    return fmt::format("({} {} {})", call.sql(0), symbol, call.sql(1));
  });
}

template <typename D>
void DeclareDecimalDivision() {
  constexpr TypeKind kKind = kKindOf<D>;
  Scalar("DIV", Fails::kByDivisor)
      .Takes({kKind, kKind}, kKind)
      .Runs([](Fail fail, const D& a, const D& b) -> std::optional<D> {
        if (b != D()) {
          if (const auto quotient = WholeQuotient(a, b)) return quotient;
        }
        return Fault(fail, a, '/', b);
      });
  Scalar("MOD", Fails::kByDivisor)
      .Takes({kKind, kKind}, kKind)
      .Runs([](Fail fail, const D& a, const D& b) -> std::optional<D> {
        if (b == D()) return fail("division by zero: MOD({}, 0)", Show(a));
        return Remainder(a, b);
      });
}

void Declare() {
  DeclareOperator<'+'>(op::kAdd, "SAFE_ADD");
  DeclareOperator<'-'>(op::kSubtract, "SAFE_SUBTRACT");
  DeclareOperator<'*'>(op::kMultiply, "SAFE_MULTIPLY");
  DeclareOperator<'/'>(op::kDivide, "SAFE_DIVIDE");
  DeclareNegations();
  Scalar("IEEE_DIVIDE", Fails::kNever).Takes({kFloat64, kFloat64}, kFloat64).Runs([](double a, double b) {
    return a / b;
  });

  DeclareWholeDivision("DIV", "//", EachRow([](Fail fail, int64_t a, int64_t b) -> std::optional<int64_t> {
                         if (b == 0 || (b == -1 && a == std::numeric_limits<int64_t>::min())) {
                           return Fault(fail, a, '/', b);
                         }
                         return a / b;
                       }));
  DeclareWholeDivision("MOD", "%", EachRow([](Fail fail, int64_t a, int64_t b) -> std::optional<int64_t> {
                         if (b == 0) return fail("division by zero: MOD({}, 0)", a);
                         return b == -1 ? 0 : a % b;
                       }));
  DeclareDecimalDivision<Numeric>();
  DeclareDecimalDivision<BigNumeric>();
}

const Family family("mathematical", Declare);

}  // namespace
}  // namespace nq::sql::arithmetic_family
