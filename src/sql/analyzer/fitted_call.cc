#include "sql/analyzer/fitted_call.h"

#include <algorithm>

#include "sql/analyzer/expressions.h"
#include "sql/functions/function.h"

namespace nq::sql {
namespace {

std::string ApplyingName(const Function& function) { return '$' + function.name; }

// Those that the steps above the relation can read.
std::vector<ColumnId> ColumnsOut(const Relation& relation) {
  std::vector<ColumnId> columns = relation.columns;
  const bool hides_inputs = relation.kind == Relation::kAggregate || relation.kind == Relation::kOutput ||
                            relation.kind == Relation::kSet;
  for (const RelationPtr& input : relation.inputs) {
    if (!hides_inputs) std::ranges::copy(ColumnsOut(*input), std::back_inserter(columns));
  }
  for (const tree::Computed& computed : relation.computed) columns.push_back(computed.column);
  for (const tree::Aggregate& aggregate : relation.aggregates) columns.push_back(aggregate.column);
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return columns;
}

// The input becomes a WITH table, which is read once for the statistics and once for its rows.
RelationPtr JoinStatistics(RelationPtr input, std::vector<tree::Aggregate> calls, const Scope& scope) {
  const RelationPtr rows = tree::MakeRelation(Relation::kCte);
  rows->cte = scope.analysis->cte_count++;
  rows->columns = ColumnsOut(*input);
  const auto values = std::make_shared<Relation>(*rows);
  for (ColumnId& column : values->columns) column = scope.analysis->NewColumn();
  std::vector<tree::Computed> computed;
  for (tree::Aggregate& call : calls) {
    const auto reading = std::make_shared<Expr>(*call.call);
    computed.push_back({scope.analysis->NewColumn(), reading->args[0]});
    rows->columns.push_back(computed.back().column);
    values->columns.push_back(scope.analysis->NewColumn());
    reading->args[0] = tree::Reference(values->columns.back(), reading->args[0]->type);
    call.call = reading;
  }
  const RelationPtr table =
      tree::MakeRelation(Relation::kOutput, tree::Compute(std::move(input), std::move(computed)));
  table->columns = rows->columns;
  RelationPtr with = tree::MakeRelation(
      Relation::kWith,
      tree::Join(tree::JoinKind::kInner, rows, AggregateAll(values, std::move(calls)), nullptr));
  with->ctes = {{.id = rows->cte, .query = table, .is_computed_once = true}};
  return with;
}

}  // namespace

bool IsFitted(const Function& function) {
  return function.kind == FunctionKind::kAnalytic && FindFunction(ApplyingName(function)) != nullptr;
}

ExprPtr ResolveFittedCall(const ExprPtr& call, const ast::Window& window, const Scope& scope) {
  const Function& function = *call->signature->function;
  if (!window.base.text.empty() || !window.partition_by.empty() || !window.order_by.empty() || window.frame)
    throw QueryError("The OVER clause of " + function.name + " must be empty", window.position);
  for (size_t i = 1; i < call->args.size(); ++i) {
    if (const std::optional<Value> setting = LiteralValue(*call->args[i]); setting && setting->is_null()) {
      throw QueryError("Only the first argument of " + function.name + " can be NULL", call->position)
          .With(Error::Code::kNullArgument);
    }
  }
  const auto fit = std::make_shared<Expr>(*call);
  const Type& value = call->args[0]->type;
  fit->type = value.is(TypeKind::kArray) ? value : Type::Array(value);
  const ExprPtr statistics = scope.NewColumn(fit->type);
  scope.clause.windows->list.push_back({.column = statistics->column, .call = fit});
  std::vector<ExprPtr> arguments = call->args;
  arguments.insert(arguments.begin() + 1, statistics);
  return Builtin(ApplyingName(function), arguments, scope, call->position);
}

RelationPtr AggregateAll(RelationPtr input, std::vector<tree::Aggregate> calls) {
  RelationPtr relation = tree::MakeRelation(Relation::kAggregate, std::move(input));
  relation->aggregates = std::move(calls);
  return relation;
}

RelationPtr ApplyAnalytics(RelationPtr input, std::vector<tree::Aggregate> calls, const Scope& scope) {
  const auto fitted = std::ranges::stable_partition(calls, [](const tree::Aggregate& call) {
    return call.call->signature == nullptr || !IsFitted(*call.call->signature->function);
  });
  if (!fitted.empty()) input = JoinStatistics(std::move(input), {fitted.begin(), fitted.end()}, scope);
  calls.erase(fitted.begin(), fitted.end());
  return ApplyWindows(std::move(input), std::move(calls));
}

}  // namespace nq::sql
