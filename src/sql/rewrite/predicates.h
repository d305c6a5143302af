#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sql/tree/tree.h"

// The analysis of conditions that filters, MERGE, partition pruning and sources' filters share.
namespace nq::sql {

bool IsCallOf(const tree::Expr& expr, std::string_view function);

// The parts that AND joins, from left to right. A null condition has none.
std::vector<tree::ExprPtr> Conjuncts(const tree::ExprPtr& condition);

// Whether one of those parts is a literal other than TRUE.
bool NeverHolds(const tree::ExprPtr& condition);

// The one column that the condition reads. Nothing if it reads none or several, calls JavaScript, has a
// subquery or is volatile: it then says nothing of a column's values alone.
std::optional<tree::ColumnId> OnlyColumn(const tree::Expr& condition);

// Whether BigQuery leaves out partitions by a condition on their column alone. It does so only if the column
// stands bare, or inside certain functions of time.
bool PrunesPartitions(const tree::Expr& condition, tree::ColumnId column);

// A call of a built-in function whose arguments need no coercion.
tree::ExprPtr TypedCall(std::string_view function, std::vector<tree::ExprPtr> arguments,
                        const Context& context);

// The one condition itself, or a call of op::kAnd or op::kOr on several.
tree::ExprPtr Connect(std::string_view connective, std::vector<tree::ExprPtr> conditions,
                      const Context& context);

}  // namespace nq::sql
