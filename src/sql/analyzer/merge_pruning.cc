#include "sql/analyzer/merge_pruning.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "sql/analyzer/expressions.h"
#include "sql/analyzer/faults.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"

namespace nq::sql {
namespace {

// What one use asks of single columns.
struct Demands {
  void Add(const ExprPtr& condition) {
    if (!condition) return;
    if (condition->kind == Expr::kLiteral) impossible |= condition->value != Value::Bool(true);
    if (condition->kind == Expr::kCall && condition->signature->function->name == op::kAnd) {
      for (const ExprPtr& part : condition->args) Add(part);
      return;
    }
    std::set<tree::ColumnId> variables;
    std::set<tree::ColumnId> read;
    const bool unfit = tree::AnyExpr(*condition, [&](const Expr& part) {
      if (part.kind == Expr::kLet) variables.insert(part.column);
      if (part.kind == Expr::kColumn && !variables.contains(part.column)) read.insert(part.column);
      return part.query || part.is_volatile;
    });
    if (!unfit && read.size() == 1) by_column[*read.begin()].push_back(condition);
  }

  bool impossible = false;
  std::map<tree::ColumnId, std::vector<ExprPtr>> by_column;
};

// Comparisons and logic over columns and constants, which is what filters on partitions mostly are.
bool CannotFail(const Expr& condition) {
  static const std::set<std::string_view> kTotal = {
      op::kAnd,  op::kOr,          op::kNot,     op::kEqual,          op::kNotEqual,
      op::kLess, op::kLessOrEqual, op::kGreater, op::kGreaterOrEqual, op::kBetween,
      op::kIn,   op::kInArray,     op::kIsNull};
  if (condition.constant || condition.kind == Expr::kColumn) return !MayFail(condition);
  return condition.kind == Expr::kCall && kTotal.contains(condition.signature->function->name) &&
         std::ranges::all_of(condition.args, [](const ExprPtr& arg) { return CannotFail(*arg); });
}

ExprPtr Combined(std::string_view op, std::vector<ExprPtr> conditions, const Scope& scope) {
  return conditions.size() == 1 ? conditions[0] : Builtin(op, conditions, scope);
}

}  // namespace

RelationPtr Pruned(RelationPtr target, const std::vector<tree::ColumnId>& columns,
                   const std::vector<Conjunction>& uses, const Scope& scope) {
  std::vector<Demands> possible;
  for (const Conjunction& use : uses) {
    Demands demands;
    for (const ExprPtr& condition : use) demands.Add(condition);
    if (!demands.impossible) possible.push_back(std::move(demands));
  }
  if (possible.empty()) return tree::Filter(std::move(target), tree::Literal(Value::Bool(false)));
  for (const tree::ColumnId column : columns) {
    std::vector<ExprPtr> alternatives;
    for (const Demands& demands : possible) {
      const auto found = demands.by_column.find(column);
      if (found != demands.by_column.end()) alternatives.push_back(Combined(op::kAnd, found->second, scope));
    }
    if (alternatives.size() < possible.size()) continue;
    // A clause's condition is meant for the rows that reach the clause, and could fail on others.
    const ExprPtr needed = Combined(op::kOr, std::move(alternatives), scope);
    target = tree::Filter(std::move(target), needed,
                          CannotFail(*needed) ? Relation::Purpose::kRows : Relation::Purpose::kAccounting);
  }
  return target;
}

}  // namespace nq::sql
