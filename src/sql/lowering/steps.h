#pragma once

#include <optional>
#include "sql/lowering/block.h"

// The steps of lowering, which call each other as the tree nests.
namespace nq::sql::lowering {

// expression.cc
Argument Lower(const Site& at, const Expr& expr);
std::vector<Argument> LowerAll(const Site& at, const std::vector<ExprPtr>& exprs);
// The one element of a scalar subquery's rows.
std::string OnlyElement(const Argument& rows);
std::string LowerArrayQuery(const Site& outside, const Relation& output);

// struct_membership.cc
std::string LowerStructInQuery(const Site& at, const Expr& in);
// The same as a hash join alone, in which FALSE stands for NULL.
std::string InQueryAsExists(const Site& outside, const Expr& in);

// condition.cc
bool IsFallible(const Site& at, const Expr& expr);
// AND or OR, in which an operand keeps those after it from failing; nothing if none can.
std::optional<std::string> ShortCircuit(const Site& at, const Expr& expr);
// FALSE may stand for NULL in these two.
std::string Condition(const Site& at, const Expr& expr);
void AddFilter(const Site& at, Block& block, const ExprPtr& condition);

// relation.cc
Block Lower(const Site& at, const Relation& relation);
// Whether the relation surely has no second row.
bool HasAtMostOneRow(const Relation& relation);
void InheritTraits(const Site& at, const Relation& output, const Relation& reader);

// with.cc
std::string WholeQuery(Draft& draft, const Relation& output);
Block LowerWith(const Site& outside, const Relation& relation);
Block ScanCte(const Site& at, const Relation& relation);
// Makes the block a table that the engine plans apart and computes once. Requires `at.with`.
std::string Materialize(const Site& at, Block& block);
// An aggregation or a window.
Block LowerStacked(const Site& at, const Relation& relation);

// join.cc
Block LowerJoin(const Site& at, const Relation& join);
void AddUnnest(const Site& at, Block& block, const Relation& unnest, bool keeps_empty,
               const ExprPtr& condition);

// aggregate.cc
std::vector<tree::Aggregate> MaterializeCalls(const Site& at, Block& block, const Relation& relation);
std::string LowerAggregateCall(const Site& at, const tree::Aggregate& aggregate,
                               std::optional<Window> window);
void AddAggregate(const Site& at, Block& block, const Relation& relation);

// window.cc
void AddWindow(const Site& at, Block& block, const Relation& relation);

}  // namespace nq::sql::lowering
