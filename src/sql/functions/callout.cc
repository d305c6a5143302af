#include "sql/functions/callout.h"

#include "sql/functions/declare.h"
#include "sql/functions/numbered.h"
#include "sql/functions/packing.h"

namespace nq::sql {
namespace {

void RunCallout(Rows& run) {
  const auto callout = Numbered<Callout>(run.arguments[0].Get<int64_t>(0));
  std::vector<Callout::Arguments> rows(run.rows);
  for (size_t row = 0; row < run.rows; ++row) {
    for (size_t i = 0; i < callout->parameters.size(); ++i)
      rows[row].push_back(run.arguments[i + 1].GetValue(row, callout->parameters[i]));
  }
  for (const Value& result : callout->answer(rows)) {
    const std::optional<std::string> packed = PackValue(result);
    internal::Spend(run, packed);
    Write(run.result, run.row++, packed);
  }
}

const Kernel kCallout("callout", {kInt64, std::nullopt}, kBytes, RunCallout, /*variadic=*/true,
                      /*is_volatile=*/true);

}  // namespace

std::function<std::string(const std::vector<std::string>&)> LoweringOf(
    const std::shared_ptr<Callout>& callout, const Context& context) {
  return [number = Argument::Constant(Value::Int64(NumberFor(context, callout))).sql,
          result = callout->result](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), number);
    return UnpackSql(kCallout(arguments), result);
  };
}

}  // namespace nq::sql
