#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/analyzer/scope.h"
#include "sql/functions/operand.h"

// The analysis of expressions, by the file that holds each part.
namespace nq::sql {

struct Function;

// expression.cc
// `hint` is the type that the context wants; it only guides untyped array and struct constructors.
ExprPtr ResolveExpr(const ast::Expr& expr, const Scope& scope, const Type* hint = nullptr);
// The same, and it must be a BOOL.
ExprPtr ResolveCondition(const ast::Expr& expr, const Scope& scope);
ExprPtr ResolveField(const ExprPtr& object, const std::string& name, Position position, const Scope& scope);
// The index of a struct's field. Throws if it is missing or ambiguous.
size_t FieldIndex(const Type& type, const std::string& name, Position position);
// The name that a selected expression has with no alias; often empty.
std::string ImplicitAlias(const ast::Expr& expr);

// constructors.cc
ExprPtr ResolveLiteral(const ast::Expr& expr, const Scope& scope);
ExprPtr ResolveArray(const ast::Expr& expr, const Scope& scope, const Type* hint);
ExprPtr ResolveStruct(const ast::Expr& expr, const Scope& scope, const Type* hint);
// Of elements that have the type already.
std::shared_ptr<Expr> MakeArray(const Type& element, std::vector<ExprPtr> elements, Position position);
// Of the columns that are not pseudo-columns.
std::shared_ptr<Expr> MakeStruct(const std::vector<NamedColumn>& fields, Position position);
Type ArrayOf(const Type& element, Position position);

// conversion.cc
Operand OperandOf(const Expr& expr);
std::string TypeName(const Expr& expr);
bool Coerces(const Expr& expr, const Type& to);
std::optional<Type> CommonType(const std::vector<ExprPtr>& exprs);
// Requires Coerces.
ExprPtr Coerce(const ExprPtr& expr, const Type& to, const Scope& scope);
// The same for a query's column, which converts as freely as its source.
ExprPtr Coerce(const NamedColumn& column, const Type& to, const Scope& scope);
inline const ExprPtr& Origin(const NamedColumn& column) {
  return column.source ? column.source : column.value;
}
ExprPtr ResolveCast(const ast::Expr& expr, const Scope& scope);
// The same expression, which no longer converts as a literal does.
ExprPtr Typed(const ExprPtr& expr);
// Nothing if the expression is not constant, or is so only once a routine is called.
std::optional<Value> ConstantValue(const ExprPtr& expr, const Scope& scope);
// A constant of the type. `what` names it in messages. While a routine is only checked, it may be nothing.
std::optional<Value> ResolveConstant(const ast::Expr& expr, const Type& type, std::string_view what,
                                     const Scope& scope);
// The number after LIMIT or OFFSET.
int64_t ResolveCount(const ast::Expr& expr, std::string_view what, const Scope& scope);

// call.cc
ExprPtr ResolveCall(const ast::Expr& expr, const Scope& scope);
// A built-in function or operator, by its name in the registry.
ExprPtr Builtin(std::string_view name, const std::vector<ExprPtr>& args, const Scope& scope,
                Position position = {});
// The date part that the expression spells; or else the expression.
ExprPtr ResolveKeyword(const ast::Expr& expr, const Scope& scope);
ExprPtr Keyword(const ast::Name& word);
// `names` has those of the named arguments, in their places, or is empty.
std::shared_ptr<Expr> BindCall(const Function& function, const std::vector<ExprPtr>& args,
                               const std::vector<std::string>& names, const Scope& scope, Position position);
std::shared_ptr<Expr> BindWrittenCall(const Function& function, const ast::Expr& expr, const Scope& scope);
// The conjunction of those that are not null; null if there are none.
ExprPtr AllOf(std::vector<ExprPtr> conditions, const Scope& scope);
// `body` with its argument evaluated once.
ExprPtr Bind(const ExprPtr& value, const Scope& scope, const std::function<ExprPtr(const ExprPtr&)>& body);

// aggregate_call.cc
ExprPtr ResolveAggregateCall(const Function& function, const ast::Expr& expr, bool safe, const Scope& scope);
// Adds the call, unless the same is there, and returns its result.
ExprPtr AddCall(Calls& calls, tree::Aggregate call, const Scope& scope);
// `key` is the item's expression, resolved.
tree::OrderKey MakeOrderKey(const ast::OrderItem& item, ExprPtr key, const Scope& scope);
std::vector<tree::OrderKey> ResolveOrderKeys(const std::vector<ast::OrderItem>& items, const Scope& scope);
std::vector<ExprPtr> ResolvePartitionKeys(const std::vector<ast::ExprPtr>& keys, const Scope& scope);
RelationPtr ApplyWindows(RelationPtr input, std::vector<tree::Aggregate> calls);

// subquery.cc
ExprPtr ResolveSubquery(const ast::Expr& expr, const Scope& scope);
ExprPtr ResolveInQuery(const ast::Expr& expr, const Scope& scope);

// routine.cc
ExprPtr CallRoutine(const Routine& routine, const ast::Expr& expr, bool safe, const Scope& scope);
// A call of one that has a lowering in place of a body, with arguments of its types.
std::shared_ptr<Expr> ExternalCall(const Routine& routine, std::vector<ExprPtr> args, Position position,
                                   const Scope& scope);

// expanded_call.cc: what stands for a call whose signature is_expanded.
ExprPtr Expand(const Expr& call, const Scope& scope);

// types.cc: whether the collation is the case-insensitive one. Throws unless it is that or the default.
bool IsCaseInsensitive(std::string_view collation, Position position);

}  // namespace nq::sql
