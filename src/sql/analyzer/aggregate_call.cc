#include <algorithm>
#include <cmath>

#include "base/notices.h"
#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/fitted_call.h"
#include "sql/analyzer/grouping.h"
#include "sql/functions/coercion.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/tree/fingerprint.h"
#include "types/text_form.h"

namespace nq::sql {
namespace {

using Bound = tree::Frame::Bound;

// The window with all that it inherits by name. It may name the first `visible` of the WINDOW clause.
ast::Window Inherit(ast::Window window, const std::vector<ast::NamedWindow>* named, size_t visible) {
  if (window.base.text.empty()) return window;
  size_t index = 0;
  while (index < visible && !EqualsIgnoreCase((*named)[index].name.text, window.base.text)) ++index;
  if (index == visible)
    throw QueryError("Unrecognized window alias " + window.base.text, window.base.position);
  ast::Window base = Inherit((*named)[index].window, named, index);
  if (!window.partition_by.empty()) {
    throw QueryError("PARTITION BY is not allowed when there is a window reference",
                     window.partition_by[0]->position);
  }
  if (!window.order_by.empty()) {
    if (!base.order_by.empty() || base.frame) {
      throw QueryError(std::string("Cannot have an ORDER BY clause when the referenced window has ") +
                           (base.frame ? "a window frame clause" : "an ORDER BY"),
                       window.order_by[0].expr->position);
    }
    base.order_by = std::move(window.order_by);
  }
  if (window.frame) {
    if (base.frame) {
      throw QueryError("Cannot have a window frame clause when the referenced window has one",
                       window.frame->position);
    }
    base.frame = std::move(window.frame);
  }
  base.position = window.position;
  return base;
}

Bound ResolveBound(const ast::FrameBound& bound, const Type& type, const Scope& scope) {
  Bound result{static_cast<Bound::Kind>(bound.kind)};
  if (!bound.offset) return result;
  const std::optional<Value> offset =
      ResolveConstant(*bound.offset, type, "Window framing expression", scope);
  if (!offset) return {};
  if (offset->is_null())
    throw QueryError("Window framing expression cannot be NULL", bound.position)
        .With(Error::Code::kNullArgument);
  const std::string text = ToText(*offset);
  if (text == "nan" || (text.starts_with('-') && text != "-0")) {
    throw QueryError("Window frame offset for PRECEDING or FOLLOWING must be non-negative, but was " + text,
                     bound.position);
  }
  result.offset = *offset;
  return result;
}

bool IsWhole(const ast::Frame& frame) {
  return frame.start.kind == ast::FrameBound::kUnboundedPreceding &&
         frame.end.kind == ast::FrameBound::kUnboundedFollowing;
}

tree::Frame ResolveFrame(const ast::Frame& frame, const std::vector<tree::OrderKey>& order,
                         const Scope& scope) {
  if (frame.start.kind == ast::FrameBound::kUnboundedFollowing) {
    throw QueryError("Starting window framing expression cannot be UNBOUNDED FOLLOWING",
                     frame.start.position);
  }
  if (frame.end.kind == ast::FrameBound::kUnboundedPreceding) {
    throw QueryError("Ending window framing expression cannot be UNBOUNDED PRECEDING", frame.end.position);
  }
  if (frame.start.kind > frame.end.kind) {
    throw QueryError("Starting window framing expression cannot come after the ending one", frame.position);
  }
  Type offset_type = TypeKind::kInt64;
  if (frame.is_range && !IsWhole(frame) && order.empty()) {
    throw QueryError("A RANGE-based window without an ORDER BY clause must be UNBOUNDED on both ends",
                     frame.position);
  }
  if (frame.is_range && (frame.start.offset || frame.end.offset)) {
    if (order.size() > 1) {
      throw QueryError(
          "A RANGE-based window with OFFSET PRECEDING or OFFSET FOLLOWING boundaries must have exactly one "
          "ORDER BY key",
          frame.position);
    }
    offset_type = order[0].expr->type;
    if (!offset_type.is_number()) {
      throw QueryError(
          "ORDER BY key must be numeric in a RANGE-based window with OFFSET PRECEDING or OFFSET FOLLOWING "
          "boundaries, but has type " +
              offset_type.ToString(),
          order[0].expr->position);
    }
  }
  return {frame.is_range, ResolveBound(frame.start, offset_type, scope),
          ResolveBound(frame.end, offset_type, scope)};
}

// BigQuery can put NULLs last in an ascending order, or first in a descending one, only in some places.
void CheckNullOrder(const std::vector<tree::OrderKey>& keys, const std::string& place) {
  for (const tree::OrderKey& key : keys) {
    if (key.nulls_first != key.descending) continue;
    throw QueryError((key.descending ? "NULLS FIRST not supported with descending sort order in "
                                     : "NULLS LAST not supported with ascending sort order in ") +
                         place + ".",
                     key.expr->position);
  }
}

void ResolveWindow(const Function& function, const ast::Expr& expr, const Scope& scope,
                   tree::Aggregate& call) {
  const std::vector<ast::NamedWindow>* named = scope.clause.windows->named_windows;
  const ast::Window window = Inherit(*expr.call->over, named, named ? named->size() : 0);
  const std::string suffix = " for analytic function " + AsciiLower(function.name);
  if (function.has(kNeedsWindowOrder) && window.order_by.empty()) {
    throw QueryError("Window ORDER BY is required" + suffix, window.position);
  }
  if (function.has(kNoWindowOrder) && !window.order_by.empty()) {
    throw QueryError("Window ORDER BY is not allowed" + suffix, window.position);
  }
  if (function.has(kNoWindowFrame) && window.frame) {
    throw QueryError("Window framing clause is not allowed" + suffix, window.frame->position);
  }
  if (call.distinct && !window.order_by.empty()) {
    throw QueryError("Window ORDER BY is not allowed if DISTINCT is specified", window.position);
  }
  if (call.distinct && window.frame && !IsWhole(*window.frame)) {
    throw QueryError("Window framing clause is not allowed if DISTINCT is specified", window.frame->position);
  }
  Clause clause{"PARTITION BY", scope.clause.aggregates};
  call.partition_by = ResolvePartitionKeys(window.partition_by, scope.In(clause));
  clause.name = "Window ORDER BY";
  call.window_order = ResolveOrderKeys(window.order_by, scope.In(clause));
  if (window.frame) call.frame = ResolveFrame(*window.frame, call.window_order, scope);
  if (window.frame ? window.frame->is_range && !IsWhole(*window.frame)
                   : function.kind != FunctionKind::kAnalytic)
    CheckNullOrder(call.window_order, "RANGE clauses of analytic functions");
}

void CheckModifiers(const Function& function, const std::string& name, const ast::Expr& expr) {
  const ast::Call& call = *expr.call;
  const auto refuse = [&](const std::string& modifier) {
    return QueryError(
        (call.over ? "Analytic function " : "Aggregate function ") + name + " does not support " + modifier,
        expr.position);
  };
  if (call.distinct && function.name == op::kCountStar)
    throw QueryError("COUNT(*) cannot be used with DISTINCT", expr.position);
  if (call.distinct && !function.has(kDistinct)) throw refuse("DISTINCT in arguments");
  if (call.ignore_nulls && !function.has(kNullHandling)) {
    throw QueryError(std::string("IGNORE NULLS and RESPECT NULLS are not allowed for ") +
                         (call.over ? "analytic" : "aggregate") + " function " + AsciiLower(name),
                     expr.position);
  }
  if (call.over && function.has(kOrderBy) && call.distinct) throw refuse("DISTINCT in arguments");
  if (call.over && function.name == "ARRAY_AGG" && call.ignore_nulls)
    throw refuse("IGNORE NULLS or RESPECT NULLS");
  if (expr.query && call.over) throw refuse("GROUP BY in arguments");
  if (!call.order_by.empty() && (call.over || !function.has(kOrderBy))) throw refuse("ORDER BY in arguments");
  if (call.limit && (call.over || !function.has(kLimit))) throw refuse("LIMIT in arguments");
  if (call.having && call.over) throw refuse("HAVING MAX and HAVING MIN");
  if (call.where && function.kind == FunctionKind::kAnalytic) throw refuse("WHERE in arguments");
  if (call.over && function.has(kNoOver)) {
    throw QueryError("Aggregate function " + name + " does not support an OVER clause", expr.position);
  }
  if (!call.over && function.kind == FunctionKind::kAnalytic) {
    throw QueryError("Analytic function " + name + " cannot be called without an OVER clause", expr.position);
  }
}

void CheckDistinct(const tree::Aggregate& call) {
  const std::vector<ExprPtr>& args = call.call->args;
  if (!args.empty() && args[0]->type.is(TypeKind::kArray))
    NotifyOfLikelyRefusal("an aggregate function with DISTINCT over an ARRAY");
  if (!args.empty() && (!SupportsGrouping(args[0]->type) || args[0]->type.is(TypeKind::kStruct))) {
    throw QueryError("Aggregate functions with DISTINCT cannot be used with arguments of type " +
                         std::string(KindName(args[0]->type.kind())),
                     call.call->position);
  }
  for (const tree::OrderKey& key : call.order_by) {
    if (std::any_of(args.begin(), args.end(), [&](const ExprPtr& arg) { return SameExpr(*arg, *key.expr); }))
      continue;
    throw QueryError(
        "An aggregate function that has both DISTINCT and ORDER BY arguments can only ORDER BY "
        "expressions that are arguments to the function",
        key.expr->position);
  }
}

// An alias can bring in a call that was made elsewhere, so this looks at the result, not at the text.
void CheckNesting(tree::Aggregate& call, bool is_window, const Clause& clause) {
  tree::ForEachExpr(call, [&](const ExprPtr& part) {
    if (clause.windows && clause.windows->UsedBy(*part)) {
      throw QueryError(is_window ? "Analytic function cannot be an argument of another analytic function"
                                 : "Analytic functions cannot be arguments to aggregate functions",
                       part->position);
    }
    if (!is_window && clause.aggregates->UsedBy(*part)) {
      throw QueryError("Aggregations of aggregations are not allowed", part->position);
    }
  });
}

bool SameKeys(const std::vector<tree::OrderKey>& a, const std::vector<tree::OrderKey>& b) {
  return std::equal(
      a.begin(), a.end(), b.begin(), b.end(), [](const tree::OrderKey& x, const tree::OrderKey& y) {
        return x.descending == y.descending && x.nulls_first == y.nulls_first && SameExpr(*x.expr, *y.expr);
      });
}

bool SameCall(const tree::Aggregate& a, const tree::Aggregate& b) {
  return a.filter == b.filter && !a.frame && !b.frame && a.distinct == b.distinct &&
         a.ignore_nulls == b.ignore_nulls && a.limit == b.limit && SameExpr(*a.call, *b.call) &&
         SameKeys(a.order_by, b.order_by) && SameKeys(a.window_order, b.window_order) &&
         std::equal(a.partition_by.begin(), a.partition_by.end(), b.partition_by.begin(),
                    b.partition_by.end(),
                    [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

void ResolveInnerGroups(const ast::Select& clauses, const Scope& scope, Calls::Selection& selection) {
  for (const ast::GroupItem& item : clauses.group_by->items) {
    if (item.expr->kind <= ast::ExprKind::kTypedLiteral)
      throw QueryError("GROUP BY modifiers cannot specify ordinals or literal values", item.position);
    selection.keys.push_back(ResolveExpr(*item.expr, scope.In({"GROUP BY modifier"})));
    CheckGroupable(*selection.keys.back(), item.position);
  }
  if (clauses.having)
    selection.having =
        ResolveCondition(*clauses.having, scope.In({"HAVING modifier", selection.inner.get()}));
}

ExprPtr AppendCall(Calls& calls, tree::Aggregate call, const Scope& scope) {
  ExprPtr result = scope.NewColumn(call.call->type);
  call.column = result->column;
  calls.list.push_back(std::move(call));
  return result;
}

}  // namespace

ExprPtr AddCall(Calls& calls, tree::Aggregate call, const Scope& scope) {
  const size_t fingerprint = tree::Fingerprint(*call.call);
  for (auto [entry, end] = calls.shareable.equal_range(fingerprint); entry != end; ++entry) {
    const tree::Aggregate& other = calls.list[entry->second];
    if (SameCall(call, other)) return tree::Reference(other.column, call.call->type);
  }
  calls.shareable.emplace(fingerprint, calls.list.size());
  return AppendCall(calls, std::move(call), scope);
}

tree::OrderKey MakeOrderKey(const ast::OrderItem& item, ExprPtr key, const Scope& scope) {
  if (item.collation) {
    if (!key->type.is(TypeKind::kString)) {
      throw QueryError(
          "COLLATE can only be applied to columns of type STRING, but was applied to " + TypeName(*key),
          item.collation->position);
    }
    key = Builtin("COLLATE", {key, ResolveExpr(*item.collation, scope)}, scope, item.collation->position);
  }
  if (!SupportsOrdering(key->type)) {
    throw QueryError("ORDER BY does not support expressions of type " + TypeName(*key), item.expr->position);
  }
  return {std::move(key), item.descending, item.nulls_first};
}

std::vector<tree::OrderKey> ResolveOrderKeys(const std::vector<ast::OrderItem>& items, const Scope& scope) {
  std::vector<tree::OrderKey> keys;
  keys.reserve(items.size());
  for (const ast::OrderItem& item : items)
    keys.push_back(MakeOrderKey(item, ResolveExpr(*item.expr, scope), scope));
  return keys;
}

std::vector<ExprPtr> ResolvePartitionKeys(const std::vector<ast::ExprPtr>& keys, const Scope& scope) {
  std::vector<ExprPtr> resolved;
  for (const ast::ExprPtr& key : keys) {
    resolved.push_back(ResolveExpr(*key, scope));
    if (SupportsPartitioning(resolved.back()->type)) continue;
    throw QueryError("Partitioning by expressions of type " +
                         std::string(KindName(resolved.back()->type.kind())) + " is not allowed",
                     key->position);
  }
  return resolved;
}

RelationPtr ApplyWindows(RelationPtr input, std::vector<tree::Aggregate> calls) {
  if (calls.empty()) return input;
  RelationPtr relation = tree::MakeRelation(Relation::kWindow, std::move(input));
  relation->aggregates = std::move(calls);
  return relation;
}

ExprPtr ResolveAggregateCall(const Function& function, const ast::Expr& expr, bool safe, const Scope& scope) {
  const ast::Call& written = *expr.call;
  const bool count_star = function.name == op::kCountStar;
  const std::string name = count_star ? "COUNT(*)" : function.name;
  CheckModifiers(function, name, expr);
  Calls* calls = written.over ? scope.clause.windows : scope.clause.aggregates;
  if (!calls) {
    throw QueryError((written.over ? "Analytic function" : "Aggregate function " + name) +
                         " not allowed in " + std::string(scope.clause.name),
                     expr.position);
  }
  Calls::Selection selection{.is_max = written.having_max};
  Scope arguments = scope;
  if (expr.query) {
    selection.inner = std::make_shared<Calls>();
    arguments.clause.aggregates = selection.inner.get();
    ResolveInnerGroups(expr.query->select, arguments, selection);
  }
  auto bound = count_star ? BindCall(function, {}, {}, scope, expr.position)
                          : BindWrittenCall(function, expr, arguments);
  bound->safe = safe;
  tree::Aggregate call{
      .call = std::move(bound), .distinct = written.distinct, .ignore_nulls = written.ignore_nulls};
  if (IsFitted(function)) {
    CheckNesting(call, /*is_window=*/true, scope.clause);
    return ResolveFittedCall(call.call, *written.over, scope);
  }
  call.order_by = ResolveOrderKeys(written.order_by, arguments);
  CheckNullOrder(call.order_by, "aggregate functions");
  if (written.limit) call.limit = ResolveCount(*written.limit, "LIMIT", scope);
  if (written.where) call.filter = ResolveCondition(*written.where, scope.In({"WHERE modifier"}));
  if (written.over) ResolveWindow(function, expr, scope, call);
  if (call.distinct) CheckDistinct(call);
  CheckNesting(call, written.over.has_value(), scope.clause);
  if (!written.having && !expr.query) return AddCall(*calls, std::move(call), scope);
  if (written.having) selection.extreme = ResolveExpr(*written.having, scope.In({"HAVING modifier"}));
  ExprPtr result = AppendCall(*calls, std::move(call), scope);
  selection.column = result->column;
  calls->selections.push_back(std::move(selection));
  return result;
}

}  // namespace nq::sql
