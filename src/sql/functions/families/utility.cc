// ERROR, TYPEOF, SESSION_USER, random values and the PARSE_ functions for decimals.
#include <fmt/format.h>

#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"
#include "sql/functions/session_user.h"
#include "sql/probes/dice.h"

namespace nq::sql::utility_family {
namespace {

// A kernel of no arguments, which finds its request's dice once for all the rows.
template <auto kDraw>
void DrawEach(Rows& run) {
  Dice& dice = Dice::Current();
  for (size_t row = 0; row < run.rows; ++row) Write(run.result, row, kDraw(dice));
}

double Fraction(Dice& dice) { return static_cast<double>(dice.Draw() >> 11) * 0x1p-53; }

std::string Uuid(Dice& dice) {
  const uint64_t high = dice.Draw();
  const uint64_t low = dice.Draw();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFF,
                     0x8000 | low >> 50, low & 0xFFFF'FFFF'FFFF);
}

// The form that CAST reads, from one that may have commas in its whole part and a sign, set off by spaces or
// not, at either end.
std::optional<std::string> PlainDecimal(std::string_view text) {
  const auto is_sign = [](char c) { return c == '+' || c == '-'; };
  text = TrimSpace(text);
  std::string plain = "+";
  if (!text.empty() && is_sign(text.front())) {
    plain[0] = text.front();
    text = TrimSpace(text.substr(1));
  } else if (!text.empty() && is_sign(text.back())) {
    plain[0] = text.back();
    text = TrimSpace(text.substr(0, text.size() - 1));
  }
  const size_t whole = text.find_first_not_of("0123456789,");
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != ',' || i >= whole) plain += text[i];
  }
  if (plain.size() == 1) return std::nullopt;
  return plain;
}

template <typename D>
void DeclareParser(const char* name, std::optional<D> (*parse)(std::string_view, ExtraDigits)) {
  Scalar(name).Takes({kString}, kKindOf<D>).Runs([=](Fail fail, std::string_view text) -> std::optional<D> {
    const std::optional<std::string> plain = PlainDecimal(text);
    if (const std::optional<D> value = plain ? parse(*plain, ExtraDigits::kRound) : std::nullopt)
      return value;
    return fail("Invalid input to {}: \"{}\"", name, text);
  });
}

const Family conversion("conversion", [] {
  DeclareParser("PARSE_NUMERIC", ParseNumeric);
  DeclareParser("PARSE_BIGNUMERIC", ParseBigNumeric);
});

const Family debugging("debugging", [] {
  Scalar("ERROR").Takes({kString}, kInt64).Lowers([](const Call& call) {
    return Raise(call.sql(0), call.result);
  });
});

const Family mathematical("mathematical", [] {
  Scalar("RAND", Fails::kNever).With(kVolatile).Takes({}, kFloat64).RunsVectors(DrawEach<Fraction>);
});

const Family security("security", [] {
  Scalar("SESSION_USER", Fails::kNever).With(kStable).Takes({}, kString).LowersSafely([](const Call& call) {
    return Argument::Constant(Value::String(SessionUser(call.context))).sql;
  });
});

const Family utility("utility", [] {
  Scalar("GENERATE_UUID", Fails::kNever).With(kVolatile).Takes({}, kString).RunsVectors(DrawEach<Uuid>);
  Scalar("TYPEOF", Fails::kNever)
      .Takes({kAny}, kString)
      .When([](std::span<const Operand> operands) { return operands[0].form == Operand::Form::kUntypedNull; })
      .Hidden()
      .Native("'NULL'")
      .Takes({kAny}, kString)
      .LowersSafely([](const Call& call) { return engine::StringSql(call.type(0).ToString()); });
});

}  // namespace
}  // namespace nq::sql::utility_family
