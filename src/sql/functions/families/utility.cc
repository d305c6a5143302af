// ERROR, TYPEOF, SESSION_USER, random values and the PARSE_ functions for decimals.
#include <fmt/format.h>

#include "base/text.h"
#include "engine/sql_text.h"
#include "platform/chance.h"
#include "sql/functions/decimal_math.h"
#include "sql/functions/declare.h"

namespace nq::sql::utility_family {
namespace {

std::string Uuid() {
  const uint64_t high = RandomBits();
  const uint64_t low = RandomBits();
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
  Scalar("RAND", Fails::kNever).With(kVolatile).Takes({}, kFloat64).Runs([] {
    return static_cast<double>(RandomBits() >> 11) * 0x1p-53;
  });
});

const Family security("security", [] {
  Scalar("SESSION_USER", Fails::kNever).With(kStable).Takes({}, kString).LowersSafely([](const Call& call) {
    const std::string& member = call.context.caller.member;
    return Argument::Constant(
               Value::String(member.empty() ? "anonymous@localhost" : member.substr(member.find(':') + 1)))
        .sql;
  });
});

const Family utility("utility", [] {
  Scalar("GENERATE_UUID", Fails::kNever).With(kVolatile).Takes({}, kString).Runs(Uuid);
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
