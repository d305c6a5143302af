// Functions that cut, pad or respell a STRING or BYTES.
#include <algorithm>
#include <unordered_map>

#include "base/limits.h"
#include "sql/functions/declare.h"
#include "sql/functions/text/unicode.h"
#include "sql/functions/text/units.h"

namespace nq::sql::string_editing_family {
namespace {

using Text = std::string_view;
using MaybeText = std::optional<Text>;
using MaybeString = std::optional<std::string>;

template <typename Unit>
MaybeText Substring(Fail fail, Text text, int64_t position, int64_t length) {
  if (length < 0) return fail("Third argument in SUBSTR() cannot be negative");
  if (position > 0) text.remove_prefix(Unit::Prefix(text, position - 1));
  if (position < 0) text.remove_prefix(text.size() - Unit::Suffix(text, -static_cast<uint64_t>(position)));
  return text.substr(0, Unit::Prefix(text, length));
}

template <typename Unit>
MaybeText Left(Fail fail, Text text, int64_t length) {
  if (length < 0) return fail("Second argument in LEFT() cannot be negative");
  return text.substr(0, Unit::Prefix(text, length));
}

template <typename Unit>
MaybeText Right(Fail fail, Text text, int64_t length) {
  if (length < 0) return fail("Second argument in RIGHT() cannot be negative");
  return text.substr(text.size() - Unit::Suffix(text, length));
}

enum Side { kLeft = 1, kRight = 2, kBoth = kLeft | kRight };

template <typename Unit, Side kSide>
Text Trim(Text text, Text set) {
  while ((kSide & kLeft) != 0 && !text.empty()) {
    const Text first = text.substr(0, Unit::Prefix(text, 1));
    if (set.find(first) == Text::npos) break;
    ThreadContext::CheckCancelled();
    text.remove_prefix(first.size());
  }
  while ((kSide & kRight) != 0 && !text.empty()) {
    const Text last = text.substr(text.size() - Unit::Suffix(text, 1));
    if (set.find(last) == Text::npos) break;
    ThreadContext::CheckCancelled();
    text.remove_suffix(last.size());
  }
  return text;
}

// Every character with Unicode's White_Space property.
constexpr Text kWhitespace =
    " \t\n\v\f\r\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028"
    "\u2029"
    "\u202f\u205f\u3000";

std::string Copies(Text text, size_t count) {
  std::string out;
  out.reserve(text.size() * count);
  for (size_t i = 0; i < count && !text.empty(); ++i) out += text;
  return out;
}

bool FitsPadded(size_t bytes, int64_t count) { return Int128{count} * bytes <= Int128{limits::kPaddedBytes}; }

MaybeString Repeat(Fail fail, Text text, int64_t count) {
  if (count < 0) return fail("Second argument (repeat count) for REPEAT cannot be negative");
  if (!FitsPadded(text.size(), count)) return fail("Output of REPEAT exceeds max allowed output size of 1MB");
  return Copies(text, count);
}

template <typename Unit, Side kSide>
MaybeString Pad(Fail fail, Text text, int64_t length, Text pattern) {
  if (length < 0) return fail("Second argument (output size) for LPAD/RPAD cannot be negative");
  if (pattern.empty()) return fail("Third argument (pad pattern) for LPAD/RPAD cannot be empty");
  if (!FitsPadded(1, length)) return fail("Output of LPAD/RPAD exceeds max allowed output size of 1MB");
  const int64_t missing = length - static_cast<int64_t>(Unit::Length(text));
  if (missing <= 0) return std::string(text.substr(0, Unit::Prefix(text, length)));
  const size_t period = Unit::Length(pattern);
  std::string out = Copies(pattern, missing / period);
  out += pattern.substr(0, Unit::Prefix(pattern, missing % period));
  out.insert(kSide == kLeft ? out.size() : 0, text);
  return out;
}

template <typename Unit>
std::string Reverse(Text text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const size_t start = text.size() - Unit::Suffix(text, 1);
    out += text.substr(start);
    text = text.substr(0, start);
  }
  return out;
}

template <typename Unit>
MaybeString Translate(Fail fail, Text text, Text sources, Text targets) {
  std::unordered_map<char32_t, Text> replacements;
  while (!sources.empty()) {
    const Text target = targets.substr(0, Unit::Prefix(targets, 1));
    targets.remove_prefix(target.size());
    if (!replacements.emplace(Unit::Take(sources), target).second) {
      return fail("Duplicate character in TRANSLATE source characters");
    }
  }
  std::string out;
  while (!text.empty()) {
    const char32_t unit = Unit::Take(text);
    if (const auto found = replacements.find(unit); found != replacements.end()) {
      out += found->second;
    } else {
      Unit::Append(unit, out);
    }
  }
  return out;
}

template <bool kFoldCase>
std::string NormalForm(Text text, MaybeText form) {
  return Normalize(text, form.value_or("NFC"), kFoldCase);
}

void CheckNormalForm(std::span<const Operand> operands, Position /*position*/) {
  if (operands.size() > 1 && !IsNormalForm(operands[1].value->string())) {
    throw QueryError("Argument is not a valid NORMALIZE mode: " + operands[1].value->string(),
                     operands[1].position);
  }
}

void CheckCollation(std::span<const Operand> operands, Position position) {
  const auto& name = operands[1].value;
  if (!name || name->is_null())
    throw QueryError("The second argument of COLLATE() must be a string literal", position);
  if (name->string() != "und:ci" && !name->string().empty()) {
    throw QueryError("Collation '" + name->string() + "' in collate function is not supported.", position);
  }
}

decltype(Signature::applies) NamesCollation(bool wanted) {
  return [wanted](std::span<const Operand> operands) {
    return (operands.size() == 2 && operands[1].value == Value::String("und:ci")) == wanted;
  };
}

template <typename Unit>
void DeclareFor(TypeKind type) {
  const auto function = [](Text name) { return Scalar(name, Fails::kBySettings).With(kKeepsCollation); };
  const Parameter padding = Optional(type, Value(type, std::string(" ")));
  const Parameter trimmed = type == kString ? Optional(type, Value(type, std::string(kWhitespace))) : type;
  for (const Text name : {"SUBSTR", "SUBSTRING"}) {
    function(name)
        .Takes({type, kInt64, Optional(kInt64, Value::Int64(INT64_MAX))}, type)
        .Runs(Substring<Unit>);
  }
  function("LEFT").Takes({type, kInt64}, type).Runs(Left<Unit>);
  function("RIGHT").Takes({type, kInt64}, type).Runs(Right<Unit>);
  function("TRIM").Takes({type, trimmed}, type).Runs(Trim<Unit, kBoth>);
  function("LTRIM").Takes({type, trimmed}, type).Runs(Trim<Unit, kLeft>);
  function("RTRIM").Takes({type, trimmed}, type).Runs(Trim<Unit, kRight>);
  function("LPAD").Takes({type, kInt64, padding}, type).Runs(Pad<Unit, kLeft>);
  function("RPAD").Takes({type, kInt64, padding}, type).Runs(Pad<Unit, kRight>);
  function("REPEAT").Takes({type, kInt64}, type).Runs(Repeat);
  function("REVERSE").Takes({type}, type).Runs(Reverse<Unit>);
  function("LOWER").Takes({type}, type).Runs(type == kString ? Lower : AsciiLower);
  function("UPPER").Takes({type}, type).Runs(type == kString ? Upper : AsciiUpper);
  Scalar("TRANSLATE", Fails::kBySettings).Takes({type, type, type}, type).Runs(Translate<Unit>);
}

void Declare() {
  DeclareFor<Characters>(kString);
  DeclareFor<Bytes>(kBytes);

  const Value delimiters = Value::String(" \t\n\v\f\r[](){}/|\\<>!?@\"^#$&~_,.:;*%+-");
  Scalar("INITCAP", Fails::kBySettings)
      .With(kKeepsCollation)
      .Takes({kString, Optional(kString, delimiters)}, kString)
      .Runs(Capitalize);
  const std::vector<Parameter> normalized = {kString, Optional(Keyword("NORMALIZE_MODE"))};
  Scalar("NORMALIZE", Fails::kBySettings)
      .With(kKeepsCollation)
      .Takes(normalized, kString)
      .Checks(CheckNormalForm)
      .Runs(NormalForm<false>);
  Scalar("NORMALIZE_AND_CASEFOLD", Fails::kBySettings)
      .With(kKeepsCollation)
      .Takes(normalized, kString)
      .Checks(CheckNormalForm)
      .Runs(NormalForm<true>);

  Scalar("COLLATE", Fails::kBySettings)
      .Takes({kString, kString}, Type::CaseInsensitiveString())
      .When(NamesCollation(true))
      .Takes({kString, kString}, kString)
      .When(NamesCollation(false))
      .Checks(CheckCollation)
      .Native("$1");
}

const Family family("string", Declare);

}  // namespace
}  // namespace nq::sql::string_editing_family
