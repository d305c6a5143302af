// Roots, powers, logarithms, trigonometry and rounding.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"
#include "sql/functions/extended_float.h"

namespace nq::sql::math_family {
namespace {

// A finite argument with no finite answer is an error.
void DeclareFloat(const char* name, double (*function)(double)) {
  Scalar(name).Takes({kFloat64}, kFloat64).Runs([=](Fail fail, double x) -> std::optional<double> {
    const double result = function(x);
    if (std::isfinite(result) || !std::isfinite(x)) return result;
    const bool overflow = std::isinf(result) && std::fabs(x) > 1;
    return fail("Floating point {} in function: {}({})", overflow ? "overflow" : "error", name, Show(x));
  });
}

void DeclareFloat(const char* name, double (*function)(double, double)) {
  Scalar(name)
      .Takes({kFloat64, kFloat64}, kFloat64)
      .Runs([=](Fail fail, double x, double y) -> std::optional<double> {
        const double result = function(x, y);
        if (std::isfinite(result) || !std::isfinite(x) || !std::isfinite(y)) return result;
        const bool overflow = std::isinf(result) && x != 0 && y != 1;
        return fail("Floating point {} in function: {}({}, {})", overflow ? "overflow" : "error", name,
                    Show(x), Show(y));
      });
}

// The C library's may be a unit off, even for an exact cube. One of Newton's steps mends that.
double CubeRoot(double x) {
  const double near = std::cbrt(x);
  if (near == 0 || !std::isfinite(near)) return near;
  const ExtendedFloat root = near;
  return static_cast<double>(root - (root - x / (root * root)) / 3);
}

void DeclareFloatFunctions() {
  using Unary = double (*)(double);
  const std::pair<const char*, Unary> functions[] = {
      {"SIN", std::sin},
      {"COS", std::cos},
      {"TAN", std::tan},
      {"ASIN", std::asin},
      {"ACOS", std::acos},
      {"ATAN", std::atan},
      {"SINH", std::sinh},
      {"COSH", std::cosh},
      {"TANH", std::tanh},
      {"ASINH", std::asinh},
      {"ACOSH", std::acosh},
      {"ATANH", std::atanh},
      {"EXP", std::exp},
      {"LN", std::log},
      {"LOG", std::log},
      {"LOG10", std::log10},
      {"CBRT", CubeRoot},
      {"CSC", [](double x) { return 1 / std::sin(x); }},
      {"SEC", [](double x) { return 1 / std::cos(x); }},
      {"COT", [](double x) { return 1 / std::tan(x); }},
      {"CSCH", [](double x) { return 1 / std::sinh(x); }},
      {"SECH", [](double x) { return 1 / std::cosh(x); }},
      {"COTH", [](double x) { return 1 / std::tanh(x); }},
  };
  for (const auto& [name, function] : functions) DeclareFloat(name, function);
  DeclareFloat("ATAN2", +[](double x, double y) { return std::atan2(x, y); });
  DeclareFloat("POW", +[](double x, double y) { return std::pow(x, y); });
  DeclareFloat(
      "LOG", +[](double x, double base) {
        const bool undefined = base <= 0 || std::isinf(base) || x <= 0;
        return undefined ? std::numeric_limits<double>::quiet_NaN() : std::log(x) / std::log(base);
      });
  Scalar("SQRT").Takes({kFloat64}, kFloat64).Runs([](Fail fail, double x) -> std::optional<double> {
    if (x < 0) return fail("Argument to SQRT cannot be negative: {}", Show(x));
    return std::sqrt(x);
  });
  Scalar("IS_INF", Fails::kNever).Takes({kFloat64}, kBool).Native("isinf($1)");
  Scalar("IS_NAN", Fails::kNever).Takes({kFloat64}, kBool).Native("isnan($1)");
}

constexpr int64_t kBeyondEveryDouble = 350;  // digits

// A power of ten is exact where its inverse is not, and 3.0 must not be cut to 2.99.
double RoundExtended(double x, int64_t digits, bool truncates) {
  using Powers = std::array<ExtendedFloat, kBeyondEveryDouble + 1>;
  static const Powers powers = [] {
    Powers all;
    boost::multiprecision::cpp_bin_float_100 power = 1;
    for (ExtendedFloat& entry : all) entry = static_cast<ExtendedFloat>(std::exchange(power, power * 10));
    return all;
  }();
  const ExtendedFloat& power = powers[std::abs(std::max(digits, -kBeyondEveryDouble))];
  const ExtendedFloat scaled = digits < 0 ? x / power : x * power;
  const ExtendedFloat whole = truncates ? trunc(scaled) : round(scaled);
  return std::copysign(static_cast<double>(digits < 0 ? whole * power : whole / power), x);
}

// The same in doubles; nothing if their last bits could change the answer.
std::optional<double> RoundQuickly(double x, int64_t digits, bool truncates) {
  constexpr std::array<double, 13> kPowers = {1e0, 1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                              1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
  if (digits < 0 || digits >= std::ssize(kPowers)) return std::nullopt;
  const double power = kPowers[digits];
  const double scaled = x * power;
  const double whole = truncates ? std::trunc(scaled) : std::round(scaled);
  const double edge = truncates ? std::round(scaled) : std::floor(scaled) + 0.5;
  if (!(std::fabs(scaled - edge) > std::fabs(scaled) * 0x1p-50)) return std::nullopt;
  // A quotient that is nearly halfway between two doubles may round otherwise when it is rounded twice.
  const double quotient = whole / power;
  const double excess = std::fma(-quotient, power, whole) / power;
  return quotient + excess * 1.01 == quotient ? std::optional(quotient) : std::nullopt;
}

void DeclareFloatRounding(const char* name, const char* native, bool truncates) {
  Scalar(name, Fails::kNever).Takes({kFloat64}, kFloat64).Native(native);
  Scalar(name, Fails::kPastRange)
      .Takes({kFloat64, kInt64}, kFloat64)
      .Runs([=](Fail fail, double x, int64_t digits) -> std::optional<double> {
        if (digits > kBeyondEveryDouble || x == 0 || !std::isfinite(x)) return x;
        if (const std::optional<double> quick = RoundQuickly(x, digits, truncates)) return quick;
        const double result = RoundExtended(x, digits, truncates);
        if (std::isfinite(result)) return result;
        return fail("Floating point overflow in function: {}({}, {})", name, Show(x), digits);
      });
}

template <typename D>
std::optional<D> InRange(Fail fail, std::optional<D> result, const char* function, const D& x) {
  if (!result) return fail("{} overflow: {}({})", kNameOf<D>, function, Show(x));
  return result;
}

std::optional<RoundTo> RoundingMode(std::string_view name) {
  if (EqualsIgnoreCase(name, "ROUND_HALF_AWAY_FROM_ZERO")) return RoundTo::kNearestAway;
  if (EqualsIgnoreCase(name, "ROUND_HALF_EVEN")) return RoundTo::kNearestEven;
  return std::nullopt;
}

void CheckRoundingMode(std::span<const Operand> operands, Position /*position*/) {
  const std::optional<Value>& mode = operands[2].value;
  if (mode && !mode->is_null() && !RoundingMode(mode->string())) {
    throw QueryError("Could not cast literal \"" + mode->string() + "\" to type ROUNDING_MODE",
                     operands[2].position);
  }
}

template <typename D>
void DeclareDecimalRounding() {
  constexpr TypeKind kKind = kKindOf<D>;
  for (const auto& [name, mode] : {std::pair("ROUND", RoundTo::kNearestAway), {"TRUNC", RoundTo::kZero}}) {
    Scalar(name, Fails::kPastRange)
        .Takes({kKind, Optional(kInt64, Value::Int64(0))}, kKind)
        .Runs([name, mode](Fail fail, const D& x, int64_t digits) {
          return InRange(fail, Round(x, digits, mode), name, x);
        });
  }
  for (const auto& [name, mode] : {std::pair("CEIL", RoundTo::kCeiling), {"FLOOR", RoundTo::kFloor}}) {
    Scalar(name, Fails::kPastRange).Takes({kKind}, kKind).Runs([name, mode](Fail fail, const D& x) {
      return InRange(fail, Round(x, 0, mode), name, x);
    });
  }
  Scalar("ROUND")
      .Takes({kKind, kInt64, Parameter(kString).Named("rounding_mode")}, kKind)
      .Checks(CheckRoundingMode)
      .Runs([](Fail fail, const D& x, int64_t digits, std::string_view name) -> std::optional<D> {
        const std::optional<RoundTo> mode = RoundingMode(name);
        if (!mode) return fail("Invalid rounding mode: {}", name);
        return InRange(fail, Round(x, digits, *mode), "ROUND", x);
      });
}

template <typename D>
void DeclareDecimalFunctions() {
  constexpr TypeKind kKind = kKindOf<D>;
  struct Unary {
    const char* name;
    int least_sign;
    std::optional<D> (*compute)(const D&);
  };
  const Unary functions[] = {
      {"EXP", -1, Exp<D>},
      {"LN", 1, Ln<D>},
      {"LOG", 1, Ln<D>},
      {"LOG10", 1, [](const D& x) { return Log(x, *FromDouble<D>(10)); }},
      {"SQRT", 0, [](const D& x) { return Root(x, 2); }},
      {"CBRT", -1, [](const D& x) { return Root(x, 3); }},
      {"SIGN", -1, [](const D& x) { return FromDouble<D>(SignOf(x)); }},
      {"ABS", -1, [](const D& x) { return x < D() ? Subtract(D(), x) : x; }},
  };
  for (const Unary& function : functions) {
    Scalar(function.name).Takes({kKind}, kKind).Runs([function](Fail fail, const D& x) -> std::optional<D> {
      if (SignOf(x) >= function.least_sign) return InRange(fail, function.compute(x), function.name, x);
      return fail("{0} is undefined for {1} value: {0}({2})", function.name,
                  function.least_sign == 0 ? "negative" : "zero or negative", Show(x));
    });
  }
  Scalar("LOG")
      .Takes({kKind, kKind}, kKind)
      .Runs([](Fail fail, const D& x, const D& base) -> std::optional<D> {
        if (x <= D() || base <= D() || base == FromDouble<D>(1)) {
          return fail("LOG is undefined for zero or negative value, or when base equals 1: LOG({}, {})",
                      Show(x), Show(base));
        }
        if (const auto result = Log(x, base)) return result;
        return fail("{} overflow: LOG({}, {})", kNameOf<D>, Show(x), Show(base));
      });
  Scalar("POW").Takes({kKind, kKind}, kKind).Runs([](Fail fail, const D& x, const D& y) -> std::optional<D> {
    if (x == D() && y < D()) return fail("division by zero: POW(0, {})", Show(y));
    if (x < D() && Round(y, 0, RoundTo::kZero) != y) {
      return fail("Negative {} value cannot be raised to a fractional power: POW({}, {})",
                  KindName(kKindOf<D>), Show(x), Show(y));
    }
    if (const auto result = Power(x, y)) return result;
    return fail("{} overflow: POW({}, {})", kNameOf<D>, Show(x), Show(y));
  });
}

void Declare() {
  Scalar("ABS", Fails::kPastRange)
      .Takes({kInt64}, kInt64)
      .Runs([](Fail fail, int64_t x) -> std::optional<int64_t> {
        if (x == std::numeric_limits<int64_t>::min()) return fail("int64 overflow: ABS({})", x);
        return std::abs(x);
      });
  Scalar("ABS", Fails::kPastRange).Takes({kFloat64}, kFloat64).Native("abs($1)");
  Scalar("SIGN", Fails::kNever).Takes({kInt64}, kInt64).Native("CAST(sign($1) AS BIGINT)");
  Scalar("SIGN", Fails::kNever).Takes({kFloat64}, kFloat64).Runs([](double x) {
    return std::isnan(x) ? x : SignOf(x);
  });
  Scalar("CEIL", Fails::kNever).Takes({kFloat64}, kFloat64).Native("ceil($1)");
  Scalar("FLOOR", Fails::kNever).Takes({kFloat64}, kFloat64).Native("floor($1)");
  DeclareFloatRounding("ROUND", "round($1)", /*truncates=*/false);
  DeclareFloatRounding("TRUNC", "trunc($1)", /*truncates=*/true);
  DeclareFloatFunctions();
  DeclareDecimalRounding<Numeric>();
  DeclareDecimalRounding<BigNumeric>();
  DeclareDecimalFunctions<Numeric>();
  DeclareDecimalFunctions<BigNumeric>();
  Scalar("CEIL").Alias("CEILING");
  Scalar("POW").Alias("POWER");
}

const Family family("mathematical", Declare);

}  // namespace
}  // namespace nq::sql::math_family
