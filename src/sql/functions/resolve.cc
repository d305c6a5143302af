#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "sql/functions/coercion.h"
#include "sql/functions/function.h"
#include "sql/functions/signature_text.h"

namespace nq::sql {
namespace {

using enum TypeKind;
using Count = Parameter::Count;
using Form = Operand::Form;
using Shape = Parameter::Shape;

// More than an untyped NULL costs, so that a signature of fixed types wins it.
constexpr int kAnyTypeCost = 2;

std::string Arguments(size_t count) { return fmt::format("{} argument{}", count, count == 1 ? "" : "s"); }

bool IsUntyped(const Operand& operand) {
  return operand.form == Form::kUntypedNull || operand.form == Form::kUntypedArray;
}

// Tries one signature on a call's arguments.
class Match {
 public:
  Match(const Signature& signature, std::span<const Operand> operands)
      : signature_(&signature), operands_(operands) {
    matched_ = Place() && Infer(Shape::kT) && Infer(Shape::kU) && Coerce() && Applies();
  }

  bool matched() const { return matched_; }
  int64_t cost() const { return cost_; }
  // Empty for a signature that messages leave out.
  const std::string& mismatch() const { return mismatch_; }
  Resolution Finish(Position position, const Context& context) const;

 private:
  struct Slot {
    const Parameter* parameter;
    std::optional<size_t> operand;
    Type type;
  };

  bool Mismatch(std::string reason) {
    mismatch_ = std::move(reason);
    return false;
  }
  bool Place();
  bool PlaceNamed(size_t operand);
  bool Infer(Shape variable);
  bool Coerce();
  bool Applies() const;
  Type Instantiate(const Parameter& parameter) const;

  const Signature* signature_;
  std::span<const Operand> operands_;
  std::vector<Slot> slots_;
  Type t_;
  Type u_;
  int64_t cost_ = 0;
  bool matched_ = false;
  std::string mismatch_;
};

// Pairs the operands with parameters.
bool Match::Place() {
  const std::vector<Parameter>& parameters = signature_->parameters;
  const auto count = [&](Count kind) {
    return static_cast<size_t>(std::count_if(parameters.begin(), parameters.end(),
                                             [&](const Parameter& p) { return p.count == kind; }));
  };
  const size_t required = count(Count::kRequired);
  const size_t group = count(Count::kRepeated);
  const size_t given = operands_.size();
  if (given < required) {
    return Mismatch(
        fmt::format("Signature requires at least {}, found {}", Arguments(required), Arguments(given)));
  }
  if (group == 0 && given > parameters.size()) {
    return Mismatch(fmt::format("Signature accepts at most {}, found {}", Arguments(parameters.size()),
                                Arguments(given)));
  }
  size_t positional = 0;
  while (positional < given && operands_[positional].name.empty()) ++positional;

  const size_t repeats = group == 0 || positional < required ? 0 : (positional - required) / group;
  for (size_t i = 0; i < parameters.size();) {
    const bool repeated = parameters[i].count == Count::kRepeated;
    const size_t width = repeated ? group : 1;
    for (size_t n = 0; n < (repeated ? repeats * group : 1); ++n)
      slots_.push_back({&parameters[i + n % width]});
    i += width;
  }
  if (positional > slots_.size()) {
    return Mismatch(
        fmt::format("Wrong number of repeated arguments provided. Expected a multiple of {} but got {}",
                    group, Arguments(positional - required)));
  }
  for (size_t i = 0; i < positional; ++i) {
    if (slots_[i].parameter->named_only) {
      return Mismatch(
          fmt::format("Positional argument at {} is invalid because argument `{}` can only be "
                      "referred to by name",
                      i + 1, slots_[i].parameter->name));
    }
    slots_[i].operand = i;
  }
  for (size_t i = positional; i < given; ++i) {
    if (!PlaceNamed(i)) return false;
  }
  for (const Slot& slot : slots_) {
    if (!slot.operand && slot.parameter->count == Count::kRequired) {
      return Mismatch(fmt::format("Required argument `{}` is not provided", slot.parameter->name));
    }
  }
  return true;
}

bool Match::PlaceNamed(size_t operand) {
  const std::string& name = operands_[operand].name;
  if (name.empty()) return Mismatch("Positional arguments cannot follow named arguments");
  for (Slot& slot : slots_) {
    if (!EqualsIgnoreCase(slot.parameter->name, name)) continue;
    if (slot.operand) return Mismatch(fmt::format("Named argument `{}` is provided more than once", name));
    slot.operand = operand;
    return true;
  }
  return Mismatch(fmt::format("Named argument `{}` does not exist in signature", name));
}

// An array's or a range's elements do not coerce, so one that is given settles T.
bool Match::Infer(Shape variable) {
  std::vector<Operand> plain;
  std::optional<Type> settled;
  bool in_range = false;
  for (const Slot& slot : slots_) {
    if (!slot.operand) continue;
    const Operand& operand = operands_[*slot.operand];
    const Shape shape = slot.parameter->shape;
    if (shape == variable) plain.push_back(operand);
    if (variable != Shape::kT || (shape != Shape::kArrayOfT && shape != Shape::kRangeOfT)) continue;
    in_range |= shape == Shape::kRangeOfT;
    if (IsUntyped(operand)) continue;
    if (!operand.type.is(shape == Shape::kArrayOfT ? kArray : kRange)) {
      return Mismatch(fmt::format("Argument {}: expected {} type but found {}", *slot.operand + 1,
                                  shape == Shape::kArrayOfT ? "array" : "range", DescribeType(operand)));
    }
    settled = settled ? MergeCollation(*settled, operand.type.element()) : operand.type.element();
  }
  if (settled) {
    for (const Operand& operand : plain) settled = MergeCollation(*settled, operand.type);
  } else if (in_range && std::all_of(plain.begin(), plain.end(), IsUntyped)) {
    settled = kDate;
  } else {
    settled = Supertype(plain);
  }
  if (!settled) {
    std::set<std::string> names;
    for (const Operand& operand : plain) names.insert(DescribeType(operand));
    return Mismatch(fmt::format(
        "Unable to find common supertype for templated argument <{0}>\n      Input types for <{0}>: {{{1}}}",
        variable == Shape::kT ? "T1" : "T2", Join({names.begin(), names.end()}, ", ")));
  }
  if (in_range && !settled->is(kDate) && !settled->is(kDatetime) && !settled->is(kTimestamp)) {
    return Mismatch(fmt::format("RANGE<{}> is not a type", settled->ToString()));
  }
  (variable == Shape::kT ? t_ : u_) = *std::move(settled);
  return true;
}

Type Match::Instantiate(const Parameter& parameter) const {
  switch (parameter.shape) {
    case Shape::kT:
      return t_;
    case Shape::kU:
      return u_;
    case Shape::kArrayOfT:
      return Type::Array(t_);
    case Shape::kRangeOfT:
      return Type::Range(t_);
    case Shape::kAnyArray:
      return Type::Array(kInt64);
    default:
      return parameter.type;
  }
}

bool Match::Coerce() {
  for (Slot& slot : slots_) {
    const Parameter& parameter = *slot.parameter;
    slot.type = Instantiate(parameter);
    if (!slot.operand) continue;
    const Operand& operand = operands_[*slot.operand];
    std::optional<int> cost;
    if (parameter.shape == Shape::kKeyword || operand.form == Form::kKeyword) {
      if (parameter.shape == Shape::kKeyword && operand.form == Form::kKeyword) cost = 0;
    } else if (parameter.shape == Shape::kAny ||
               (parameter.shape == Shape::kAnyArray && operand.type.is(kArray))) {
      slot.type = operand.type;
      cost = kAnyTypeCost;
    } else if (!parameter.exact || IsUntyped(operand) || operand.type.Equivalent(slot.type)) {
      cost = CoercionCost(operand, slot.type);
      slot.type = MergeCollation(slot.type, operand.type);
    }
    if (!cost) {
      return Mismatch(fmt::format("Argument {}: Unable to coerce type {} to expected type {}",
                                  *slot.operand + 1, DescribeType(operand),
                                  parameter.shape == Shape::kKeyword || parameter.shape == Shape::kAnyArray
                                      ? ParameterText(parameter)
                                      : slot.type.ToString()));
    }
    cost_ += *cost;
  }
  return true;
}

// A signature over decimals needs an argument that is one: SQRT(4) and 1 / 2 are FLOAT64.
bool Match::Applies() const {
  for (const TypeKind decimal : {kNumeric, kBigNumeric}) {
    bool wanted = false;
    bool given = false;
    for (const Slot& slot : slots_) {
      if (!slot.operand || slot.parameter->shape != Shape::kFixed || !slot.type.is(decimal)) continue;
      wanted = true;
      given |= operands_[*slot.operand].type.is(decimal);
    }
    if (wanted && !given) return false;
  }
  return !signature_->applies || signature_->applies(operands_);
}

Type KeepCollation(const Type& result, const std::vector<Type>& arguments) {
  if (std::none_of(arguments.begin(), arguments.end(), HasCollation)) return result;
  const Type text = Type::CaseInsensitiveString();
  return MergeCollation(result, result.is(kArray) ? Type::Array(text) : text);
}

Resolution Match::Finish(Position position, const Context& context) const {
  const Function& function = *signature_->function;
  const auto is_passed = [](const Slot& slot) {
    return slot.operand || slot.parameter->default_value || slot.parameter->defaults_to_time_zone;
  };
  const auto end = std::find_if(slots_.rbegin(), slots_.rend(), is_passed).base();

  Resolution resolution{signature_};
  std::vector<Type> types;
  std::vector<Operand> ordered;
  for (auto slot = slots_.begin(); slot != end; ++slot) {
    const Parameter& parameter = *slot->parameter;
    Value value = parameter.defaults_to_time_zone ? Value::String(context.time_zone)
                                                  : parameter.default_value.value_or(Value::Null(slot->type));
    if (slot->operand) {
      const Operand& operand = operands_[*slot->operand];
      if (parameter.constant && !operand.constant && !operand.value && !IsUntyped(operand) &&
          operand.form != Form::kParameter) {
        throw QueryError(fmt::format("Argument {} to {} must be a literal or query parameter",
                                     *slot->operand + 1, function.name),
                         operand.position);
      }
    }
    if (signature_->check)
      ordered.push_back(slot->operand ? operands_[*slot->operand] : Operand::Literal(value));
    types.push_back(slot->type);
    resolution.arguments.push_back({slot->operand, slot->type, std::move(value)});
  }
  if (signature_->check) signature_->check(ordered, position);
  resolution.result =
      signature_->compute_result ? signature_->compute_result(types) : Instantiate(signature_->result);
  if (function.has(kKeepsCollation)) resolution.result = KeepCollation(resolution.result, types);
  return resolution;
}

std::string NoMatch(const Function& function, std::span<const Operand> operands) {
  std::vector<std::string> types;
  for (const Operand& operand : operands) {
    types.push_back((operand.name.empty() ? "" : operand.name + " => ") + DescribeType(operand));
  }
  std::string message = "No matching signature for " + function.display;
  if (types.empty()) {
    message += " with no arguments";
  } else {
    message += function.display.starts_with("operator") ? " for argument types: " : "\n  Argument types: ";
    message += Join(types, ", ");
  }
  for (const Signature& signature : function.signatures) {
    const Match match(signature, operands);
    if (signature.hidden || match.mismatch().empty()) continue;
    message += fmt::format("\n  Signature: {}\n    {}", SignatureText(signature), match.mismatch());
  }
  return message;
}

}  // namespace

Resolution Resolve(const Function& function, std::span<const Operand> operands, Position position,
                   const Context& context) {
  if (!function.refusal.empty()) {
    // Refuses: the functions that [Functions](functions.md) marks as refused
    throw Unsupported(fmt::format("{}, which {},", function.name, function.refusal), position);
  }
  std::optional<Match> best;
  for (const Signature& signature : function.signatures) {
    Match match(signature, operands);
    if (match.matched() && (!best || match.cost() < best->cost())) best = std::move(match);
    if (best && best->cost() == 0) break;
  }
  if (!best) throw QueryError(NoMatch(function, operands), position);
  return best->Finish(position, context);
}

}  // namespace nq::sql
