// FORMAT, and CAST of a number with a FORMAT.
#include "sql/functions/boxed.h"
#include "sql/functions/cached.h"
#include "sql/functions/declare.h"
#include "sql/functions/printf/printf.h"
#include "sql/functions/text/number_format.h"

namespace nq::sql::format_family {
namespace {

Value Format(std::span<const Value> arguments, const TimeZone& zone) {
  if (arguments[0].is_null()) return Value::Null(kString);
  auto text = Cached<PrintfPattern::Compile>(arguments[0].string()).Apply(arguments.subspan(1), zone);
  return text ? Value::String(std::move(*text)) : Value::Null(kString);
}

void CheckLiteralPattern(std::span<const Operand> operands, Position position) {
  if (operands[0].form != Operand::Form::kLiteral || operands[0].value->is_null()) return;
  std::vector<std::optional<Type>> types;
  for (const Operand& operand : operands.subspan(1)) {
    types.push_back(operand.form == Operand::Form::kUntypedNull ? std::nullopt : std::optional(operand.type));
  }
  try {
    PrintfPattern::Compile(operands[0].value->string()).CheckTypes(types);
  } catch (const Error& error) {
    throw QueryError(error.message, position);
  }
}

Value CastNumber(std::span<const Value> arguments, const TimeZone& /*zone*/) {
  if (arguments[0].is_null() || arguments[1].is_null()) return Value::Null(kString);
  return Value::String(Cached<NumberFormatModel::Compile>(arguments[1].string()).Write(arguments[0]));
}

void Declare() {
  Scalar("FORMAT")
      .Takes({kString, Repeated(kAny)}, kString)
      .Checks(CheckLiteralPattern)
      .LowersSafely(Boxed("format", kString, Format));
  Declaration cast = Scalar(op::kCastFormat);
  for (const TypeKind number : {kInt64, kFloat64, kNumeric, kBigNumeric})
    cast.Takes({number, kString, kString}, kString);
  cast.LowersSafely(Boxed("formatted_number", kString, CastNumber));
}

const Family family("string", Declare);

}  // namespace
}  // namespace nq::sql::format_family
