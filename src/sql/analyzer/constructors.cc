#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

using ast::ExprKind;
using Form = Expr::Form;

Value TypedLiteral(const ast::Expr& expr, const Scope& scope) {
  const Type type = ResolveType(*expr.type);
  try {
    return FromText(type, expr.text, TimeZone::Named(scope.context().time_zone));
  } catch (const Error& error) {
    const bool detailed = type.is(TypeKind::kJson) || type.is(TypeKind::kRange);
    const bool decimal = type.is_number();
    throw QueryError("Invalid " + std::string(KindName(type.kind())) + " literal" +
                         (detailed  ? ": " + error.message
                          : decimal ? ": \"" + expr.text + '"'
                                    : ""),
                     expr.position);
  }
}

Value LiteralOf(const ast::Expr& expr, const Scope& scope) {
  switch (expr.kind) {
    case ExprKind::kBool:
      return Value::Bool(expr.text == "TRUE");
    case ExprKind::kInteger:
      if (const auto value = ParseInt64(expr.text)) return Value::Int64(*value);
      throw QueryError("Invalid integer literal: " + expr.text, expr.position);
    case ExprKind::kFloat:
      if (const auto value = ParseFloat64(expr.text)) return Value::Float64(*value);
      throw QueryError("Invalid floating point literal: " + expr.text, expr.position);
    case ExprKind::kString:
      return Value::String(expr.text);
    case ExprKind::kBytes:
      return {TypeKind::kBytes, expr.text};
    case ExprKind::kTypedLiteral:
      return TypedLiteral(expr, scope);
    default:
      return Value::Null(TypeKind::kInt64);
  }
}

Type ElementType(const std::vector<ExprPtr>& elements, const Type* hint, Position position) {
  const auto fits = [&](const ExprPtr& element) {
    return element->form != Form::kTyped && Coerces(*element, *hint);
  };
  if (hint && std::all_of(elements.begin(), elements.end(), fits)) return *hint;
  if (elements.empty()) return TypeKind::kInt64;
  if (const std::optional<Type> common = CommonType(elements)) return *common;
  std::set<std::string> names;
  for (const ExprPtr& element : elements) names.insert(TypeName(*element));
  throw QueryError("Array elements of types {" + Join({names.begin(), names.end()}, ", ") +
                       "} do not have a common supertype",
                   position);
}

}  // namespace

ExprPtr ResolveLiteral(const ast::Expr& expr, const Scope& scope) {
  auto literal = tree::Literal(LiteralOf(expr, scope), expr.position);
  literal->form = expr.kind == ExprKind::kNull ? Form::kUntypedNull : Form::kLiteral;
  if (expr.kind == ExprKind::kFloat) literal->text = expr.text;
  return literal;
}

Type ArrayOf(const Type& element, Position position) {
  if (!element.is(TypeKind::kArray)) return Type::Array(element);
  throw QueryError("Cannot construct array with element type " + element.ToString() +
                       " because nested arrays are not supported",
                   position);
}

std::shared_ptr<Expr> MakeArray(const Type& element, std::vector<ExprPtr> elements, Position position) {
  Type type = ArrayOf(element, position);
  std::vector<Value> values;
  for (const ExprPtr& item : elements) {
    std::optional<Value> value = LiteralValue(*item);
    if (!value) return tree::MakeExpr(Expr::kArray, std::move(type), std::move(elements), position);
    values.push_back(std::move(*value));
  }
  return tree::Literal(Value(std::move(type), std::move(values)), position);
}

std::shared_ptr<Expr> MakeStruct(const std::vector<NamedColumn>& fields, Position position) {
  std::vector<StructField> types;
  std::vector<ExprPtr> values;
  for (const NamedColumn& field : fields) {
    if (field.pseudo) continue;
    types.push_back({field.name, field.value->type});
    values.push_back(field.value);
  }
  return tree::MakeExpr(Expr::kStruct, Type::Struct(std::move(types)), std::move(values), position);
}

ExprPtr ResolveArray(const ast::Expr& expr, const Scope& scope, const Type* hint) {
  const std::optional<Type> stated = expr.type ? std::optional(ResolveType(*expr.type)) : std::nullopt;
  if (stated) hint = &*stated;
  const Type* wanted = hint && hint->is(TypeKind::kArray) ? &hint->element() : nullptr;
  std::vector<ExprPtr> elements;
  for (const ast::ExprPtr& operand : expr.operands) elements.push_back(ResolveExpr(*operand, scope, wanted));
  const Type element = stated ? stated->element() : ElementType(elements, wanted, expr.position);
  const bool untyped = !wanted && elements.empty();
  bool flexible = !stated;
  for (ExprPtr& item : elements) {
    if (!Coerces(*item, element)) {
      throw QueryError("Array element type " + TypeName(*item) + " does not coerce to " + element.ToString(),
                       item->position);
    }
    flexible &= item->form != Form::kTyped;
    item = Coerce(item, element, scope);
  }
  auto array = MakeArray(element, std::move(elements), expr.position);
  if (flexible && array->kind == Expr::kLiteral) array->form = untyped ? Form::kUntypedArray : Form::kLiteral;
  return array;
}

ExprPtr ResolveStruct(const ast::Expr& expr, const Scope& scope, const Type* hint) {
  const std::optional<Type> stated = expr.type ? std::optional(ResolveType(*expr.type)) : std::nullopt;
  if (stated) hint = &*stated;
  const size_t count = expr.operands.size();
  const bool guided = hint && hint->is(TypeKind::kStruct) && hint->fields().size() == count;
  if (stated && !guided) {
    throw QueryError("STRUCT type has " + std::to_string(stated->fields().size()) +
                         " fields but constructor call has " + std::to_string(count) + " fields",
                     expr.position);
  }
  std::vector<NamedColumn> fields;
  for (size_t i = 0; i < count; ++i) {
    const ast::Expr& operand = *expr.operands[i];
    NamedColumn field{.value = ResolveExpr(operand, scope, guided ? &hint->fields()[i].type : nullptr)};
    if (stated) {
      const StructField& declared = stated->fields()[i];
      if (!expr.names[i].text.empty()) {
        throw QueryError("STRUCT constructors cannot specify both an explicit type and field names with AS",
                         expr.names[i].position);
      }
      if (!Coerces(*field.value, declared.type)) {
        throw QueryError("Struct field " + std::to_string(i + 1) + " has type " + TypeName(*field.value) +
                             " which does not coerce to " + declared.type.ToString(),
                         operand.position);
      }
      field = {declared.name, Coerce(field.value, declared.type, scope)};
    } else if (!expr.names.empty()) {
      field.name = expr.names[i].text.empty() ? ImplicitAlias(operand) : expr.names[i].text;
    }
    fields.push_back(std::move(field));
  }
  auto result = MakeStruct(fields, expr.position);
  if (!stated) result->form = Form::kStruct;
  return result;
}

}  // namespace nq::sql
