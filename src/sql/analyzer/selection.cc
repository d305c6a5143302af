#include <algorithm>

#include "sql/analyzer/expressions.h"
#include "sql/analyzer/grouping.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"

// HAVING MAX, HAVING MIN and GROUP BY inside an aggregate call.
namespace nq::sql {

RelationPtr Grouping::OverGroups(RelationPtr input, Calls calls) const {
  input = ApplySelections(std::move(input), calls);
  for (tree::Aggregate& call : calls.list) {
    if (call.call->kind != Expr::kCall) {
      throw QueryError("GROUPING and JavaScript aggregates cannot be used in a multi-level aggregate",
                       call.call->position);
    }
    for (const tree::Computed& key : keys_) call.partition_by.push_back(key.expr);
  }
  return ApplyWindows(std::move(input), std::move(calls.list));
}

RelationPtr Grouping::KeepExtreme(RelationPtr input, const Calls::Selection& selection,
                                  tree::Aggregate& call) const {
  const ExprPtr& key = selection.extreme;
  Calls windows;
  const ExprPtr best =
      AddCall(windows,
              {.call = Builtin(selection.is_max ? "MAX" : "MIN", {key}, scope_, key->position),
               .filter = call.filter},
              scope_);
  const ExprPtr differs = Builtin(op::kIsDistinctFrom, {key, best}, scope_);
  const ExprPtr is_null = Builtin(op::kIsNull, {best}, scope_);
  call.filter =
      AllOf({call.filter, Builtin(op::kNot, {Builtin(op::kOr, {differs, is_null}, scope_)}, scope_)}, scope_);
  return OverGroups(std::move(input), std::move(windows));
}

// Every row gets the aggregates of its inner group, and the first stands for them all.
RelationPtr Grouping::GroupAgain(RelationPtr input, const Calls::Selection& selection,
                                 tree::Aggregate& call) const {
  Grouping groups = *this;
  for (const ExprPtr& key : selection.keys) groups.AddKey(key);
  const auto check = [&](const ExprPtr& expr) {
    if (!expr || tree::AnyExpr(*expr, [](const Expr& part) { return part.query != nullptr; })) return;
    groups.Regroup(expr, "Multi-level aggregate expression");
  };
  check(call.call);
  check(selection.having);
  for (const tree::OrderKey& key : call.order_by) check(key.expr);

  Calls windows = *selection.inner;
  if (call.filter) groups.AddKey(Builtin(op::kIsTrue, {call.filter}, scope_));
  for (tree::Aggregate& inner : windows.list) inner.filter = AllOf({call.filter, inner.filter}, scope_);
  const ExprPtr number = AddCall(windows, {.call = Builtin("ROW_NUMBER", {}, scope_)}, scope_);
  const ExprPtr is_first = Builtin(op::kEqual, {number, tree::Literal(Value::Int64(1))}, scope_);
  call.filter = AllOf({call.filter, is_first, selection.having}, scope_);
  return groups.OverGroups(std::move(input), std::move(windows));
}

RelationPtr Grouping::ApplySelections(RelationPtr input, Calls& calls) const {
  for (const Calls::Selection& selection : calls.selections) {
    tree::Aggregate& call = *std::ranges::find(calls.list, selection.column, &tree::Aggregate::column);
    if (sets_.empty()) {
      input = selection.extreme ? KeepExtreme(std::move(input), selection, call)
                                : GroupAgain(std::move(input), selection, call);
    } else if (selection.extreme && call.call->signature->function->name == "ANY_VALUE") {
      call.call = Builtin(selection.is_max ? "MAX_BY" : "MIN_BY", {call.call->args[0], selection.extreme},
                          scope_, call.call->position);
    } else {
      // Refuses: `HAVING` or `GROUP BY` inside an aggregate over grouping sets, but for `ANY_VALUE` with
      // `HAVING MAX` or `MIN`
      throw Unsupported("HAVING or GROUP BY inside an aggregate over grouping sets", call.call->position);
    }
  }
  return input;
}

}  // namespace nq::sql
