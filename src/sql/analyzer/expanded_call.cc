#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"

// The built-in functions whose types depend on the values of their arguments.
namespace nq::sql {
namespace {

// ML.FEATURE_CROSS joins texts, and ML.POLYNOMIAL_EXPAND multiplies numbers.
class Combinations {
 public:
  Combinations(const Expr& call, const Scope& scope)
      : call_(call),
        scope_(scope),
        name_(call.signature->function->name),
        multiplies_(name_ == "ML.POLYNOMIAL_EXPAND") {
    constexpr size_t kMostFeatures = 10;
    constexpr int64_t kHighestDegree = 4;
    const size_t least = multiplies_ ? 1 : 2;
    const Type& features = call.args[0]->type;
    if (!features.is(TypeKind::kStruct) || features.fields().size() < least ||
        features.fields().size() > kMostFeatures)
      throw Fault(fmt::format("takes a STRUCT of {} to {} features", least, kMostFeatures));
    std::set<std::string> names;
    for (const auto& [name, type] : features.fields()) {
      if (name.empty() || !names.insert(AsciiLower(name)).second)
        throw Fault("needs a name of its own for each feature");
      if (multiplies_ ? !type.is_number() : !type.is(TypeKind::kString))
        throw Fault(fmt::format("takes {}, and {} is of type {}", multiplies_ ? "numbers" : "STRINGs", name,
                                type.ToString()));
    }
    const std::optional<Value> degree = LiteralValue(*call.args[1]);
    if (!degree || degree->is_null() || std::cmp_less(degree->int64(), least) ||
        degree->int64() > kHighestDegree)
      throw Fault(fmt::format("takes a constant degree from {} to {}", least, kHighestDegree));
    degree_ = degree->int64();
  }

  ExprPtr Of(const ExprPtr& features) const {
    std::vector<NamedColumn> fields;
    Extend({}, 0, 1, features, fields);
    return Typed(MakeStruct(fields, call_.position));
  }

 private:
  Error Fault(const std::string& rule) const { return QueryError(name_ + ' ' + rule, call_.position); }

  void Extend(const NamedColumn& start, size_t first, int64_t degree, const ExprPtr& features,
              std::vector<NamedColumn>& fields) const {
    for (size_t i = first; degree <= degree_ && i < features->type.fields().size(); ++i) {
      NamedColumn next{features->type.fields()[i].name, tree::FieldAt(features, i)};
      if (multiplies_) next.value = Coerce(next.value, TypeKind::kFloat64, scope_);
      if (start.value) {
        next.name = start.name + '_' + next.name;
        next.value =
            multiplies_
                ? Builtin(op::kMultiply, {start.value, next.value}, scope_, call_.position)
                : Builtin("CONCAT", {start.value, tree::Literal(Value::String("_")), next.value}, scope_);
      }
      if (multiplies_ || start.value) fields.push_back(next);
      Extend(next, multiplies_ ? i : i + 1, degree + 1, features, fields);
    }
  }

  const Expr& call_;
  const Scope& scope_;
  const std::string name_;
  const bool multiplies_;
  int64_t degree_ = 0;
};

ExprPtr ExpandAiCall(const Expr& call, const Scope& scope) {
  AiCall asked{.function = call.signature->function->name, .position = call.position};
  std::vector<ExprPtr> inputs;
  for (size_t i = 0; i < call.args.size(); ++i) {
    const Parameter& parameter = call.signature->parameters[i];
    const ExprPtr& arg = call.args[i];
    const bool is_required = parameter.count == Parameter::Count::kRequired;
    if (!parameter.constant && is_required) {
      inputs.push_back(arg->form == Expr::Form::kUntypedNull ? Coerce(arg, TypeKind::kString, scope) : arg);
      asked.inputs.push_back(inputs.back()->type);
    } else if (const std::optional<Value> value = LiteralValue(*arg);
               value && (is_required || !value->is_null())) {
      asked.settings.emplace_back(parameter.name, *value);
    }
  }
  return ExternalCall(scope.resolver->PlanAiCall(asked), std::move(inputs), call.position, scope);
}

}  // namespace

ExprPtr Expand(const Expr& call, const Scope& scope) {
  if (call.signature->function->name.starts_with("AI.")) return ExpandAiCall(call, scope);
  const Combinations combinations(call, scope);
  return Bind(call.args[0], scope, [&](const ExprPtr& features) { return combinations.Of(features); });
}

}  // namespace nq::sql
