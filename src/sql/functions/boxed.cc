#include "sql/functions/boxed.h"

#include "sql/functions/cached.h"
#include "sql/functions/declare.h"
#include "sql/functions/zone_argument.h"

namespace nq::sql {
namespace {

void Spend(Rows& run, const Value& value) {
  if (value.is_null()) return;
  const Type& type = value.type();
  if (type.is(kString) || type.is(kBytes) || type.is(kJson)) run.Spend(value.string().size());
  if (!type.is(kArray) && !type.is(kStruct)) return;
  run.Spend(0, value.items().size() * sizeof(engine::ListEntry));
  for (const Value& item : value.items()) Spend(run, item);
}

}  // namespace

Lowering Boxed(std::string_view name, const Type& result,
               Value (*row_function)(std::span<const Value> arguments, const TimeZone& zone),
               bool is_volatile) {
  // The arguments follow the STRUCT of their types and the time zone.
  const auto body = [row_function](Rows& run) {
    if (run.row == run.rows) return;
    const Type types = Cached<Type::Deserialize>(run.arguments[0].Get<std::string_view>(run.row));
    const TimeZone zone = ZoneNamed(run.arguments[1].Get<std::string_view>(run.row));
    std::vector<Value> values(types.fields().size());
    for (; run.row < run.rows; ++run.row) {
      ThreadContext::CheckCancelled();
      for (size_t i = 0; i < values.size(); ++i) {
        values[i] = run.arguments[i + 2].GetValue(run.row, types.fields()[i].type);
      }
      const Value value = row_function(values, zone);
      Spend(run, value);
      run.result.SetValue(run.row, value);
    }
  };
  const Kernel kernel(name, {kString, kString, std::nullopt}, result, body, /*variadic=*/true, is_volatile);
  return [kernel](const Call& call) {
    std::vector<StructField> types;
    types.reserve(call.size());
    for (const Argument& argument : call.arguments) types.push_back({"", argument.type});
    std::vector<std::string> inputs = SqlOf(call.arguments);
    inputs.insert(inputs.begin(), {Argument::Constant(Value::String(Type::Struct(types).Serialize())).sql,
                                   Argument::Constant(Value::String(call.context.time_zone)).sql});
    return kernel(inputs, call.safe);
  };
}

}  // namespace nq::sql
