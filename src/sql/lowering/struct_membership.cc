#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/lowering/correlation.h"
#include "sql/lowering/join_keys.h"
#include "sql/lowering/steps.h"
#include "sql/rewrite/predicates.h"
#include "sql/rewrite/risk.h"
#include "sql/tree/free_columns.h"

// A STRUCT IN a subquery, which the engine would search row by row.
namespace nq::sql::lowering {
namespace {

ExprPtr HasNullField(const Site& at, const ExprPtr& value) {
  auto test = tree::MakeExpr(Expr::kExternal, TypeKind::kBool, FieldEqualities(at, value, value));
  test->lower = [](const std::vector<std::string>& equalities) {
    return '(' + Join(equalities, ") IS NULL OR (") + ") IS NULL";
  };
  return test;
}

std::string Search(const Site& at, const Expr& in, const Relation& members) {
  const Argument value = Lower(at, *in.args[0]);
  return LowerCall(*in.signature,
                   {at.context(), {value, {LowerArrayQuery(at, members), Type::Array(value.type)}}, in.type});
}

}  // namespace

std::string InQueryAsExists(const Site& outside, const Expr& in) {
  const Site at = outside.Subquery(/*keeps_order=*/false);
  const ExprPtr equal = Connect(
      op::kAnd, FieldEqualities(at, in.args[0], tree::Reference(in.query->columns[0], in.args[0]->type)),
      at.context());
  Block block = Lower(at, *in.query);
  IsCorrelated(at, *in.query) ? AddFilter(at, block, equal) : AddCorrelatedFilter(at, block, equal);
  return "EXISTS (" + Render(at, block, {}, /*ordered=*/false) + ')';
}

// Where no member is equal, only a NULL field can make the answer NULL. So a value without one searches only
// the members that have one.
std::string LowerStructInQuery(const Site& at, const Expr& in) {
  const ExprPtr& value = in.args[0];
  if (in.is_volatile || (at.in_branch && MayFail(*value, Risk::kRange)) ||
      !tree::FreeColumns(*in.query).empty() ||
      tree::AnyExpr(*value, [](const Expr& part) { return part.query != nullptr; }))
    return Search(at, in, *in.query);
  Relation with_nulls = *in.query;
  with_nulls.inputs = {
      tree::Filter(in.query, HasNullField(at, tree::Reference(in.query->columns[0], value->type)))};
  const std::string is_found = InQueryAsExists(at, in);
  const std::string has_null = Lower(at, *HasNullField(at, value)).sql;
  const std::string among_all = Search(at, in, *in.query);
  return fmt::format("(CASE WHEN {} THEN TRUE WHEN {} THEN {} ELSE {} END)", is_found, has_null, among_all,
                     Search(at, in, with_nulls));
}

}  // namespace nq::sql::lowering
