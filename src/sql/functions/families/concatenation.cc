// CONCAT, ARRAY_CONCAT and ||.
#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/coercion.h"
#include "sql/functions/declare.h"
#include "sql/functions/expressions.h"
#include "sql/functions/operator_names.h"

namespace nq::sql::concatenation_family {
namespace {

using Arguments = std::vector<Argument>;

void JoinParts(Rows& run) {
  std::string joined;
  for (; run.row < run.rows; ++run.row) {
    if (std::ranges::any_of(run.arguments, [&](const auto& part) { return part.IsNull(run.row); })) {
      run.result.SetNull(run.row);
      continue;
    }
    size_t size = 0;
    for (const engine::VectorReader& part : run.arguments) size += part.Get<std::string_view>(run.row).size();
    run.Spend(size);
    joined.clear();
    for (const engine::VectorReader& part : run.arguments) joined += part.Get<std::string_view>(run.row);
    run.result.Set(run.row, joined);
  }
}

const Kernel kJoinText("concat", {kString, kString}, kString, JoinParts, /*variadic=*/true);
const Kernel kJoinBytes("concat", {kBytes, kBytes}, kBytes, JoinParts, /*variadic=*/true);

// The engine's operator has no limit, so it serves only where the result cannot double.
bool StaysSmall(const Arguments& parts) {
  constexpr size_t kFewParts = 8;
  return parts.size() <= kFewParts &&
         std::ranges::count_if(parts, [](const Argument& part) { return !part.value; }) <= 1;
}

std::string NativeJoin(const std::vector<std::string>& parts) { return '(' + Join(parts, " || ") + ')'; }

std::string JoinText(const Call& call) {
  std::vector<std::string> parts;
  parts.reserve(call.size());
  for (const Argument& part : call.arguments) {
    parts.push_back(part.type.is(call.result.kind()) ? part.sql : LowerCast(part, kString, call.context));
  }
  if (StaysSmall(call.arguments)) return NativeJoin(parts);
  return (call.result.is(kString) ? kJoinText : kJoinBytes)(parts, call.safe);
}

std::string JoinArrays(const Call& call) {
  if (StaysSmall(call.arguments)) return NativeJoin(SqlOf(call.arguments));
  const std::string message = fmt::format("Cannot concatenate arrays into one of more than {} elements",
                                          limits::kGeneratedArrayElements);
  return Let(call.arguments, [&](const Arguments& arrays) {
    return fmt::format("(CASE WHEN len({}) > {} THEN {} ELSE {} END)", Join(SqlOf(arrays), ") + len("),
                       limits::kGeneratedArrayElements, Raise(engine::StringSql(message), call.result),
                       NativeJoin(SqlOf(arrays)));
  });
}

bool AllSpellAsText(std::span<const Operand> operands) {
  return std::ranges::all_of(
      operands, [](const Operand& operand) { return !operand.type.is(kBytes) && CanCast(operand, kString); });
}

void DeclareForText() {
  Parameter spellable = kAny;
  spellable.label = "STRING";
  Scalar("CONCAT", Fails::kNever)
      .With(kKeepsCollation)
      .Takes({spellable, Repeated(spellable)}, kString)
      .When(AllSpellAsText)
      .Takes({kBytes, Repeated(kBytes)}, kBytes)
      .Lowers(JoinText);
  Scalar(op::kConcat, Fails::kNever)
      .Displayed("operator ||")
      .With(kKeepsCollation)
      .Takes({kString, kString}, kString)
      .Takes({kBytes, kBytes}, kBytes)
      .Lowers(JoinText)
      .Takes({kArrayOfT, kArrayOfT}, kArrayOfT)
      .Lowers(JoinArrays)
      .Takes({kAny, kAny}, kString)
      .When(AllSpellAsText)
      .Hidden()
      .Lowers(JoinText);
}

const Family strings("string", DeclareForText);
const Family arrays("array", [] {
  Scalar("ARRAY_CONCAT", Fails::kNever).Takes({kArrayOfT, Repeated(kArrayOfT)}, kArrayOfT).Lowers(JoinArrays);
});

}  // namespace
}  // namespace nq::sql::concatenation_family
