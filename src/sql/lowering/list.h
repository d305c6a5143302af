#pragma once

#include <functional>
#include <optional>

#include "sql/lowering/site.h"

// Subqueries over UNNEST as list functions, which the engine runs many times faster.
namespace nq::sql::lowering {

struct List {
  std::string sql;
  std::vector<ColumnId> columns;  // an element is the one column, or else a struct of them
};

// Whether the expression is written with no subquery, so that it can stand in a lambda.
bool FitsLambda(const Site& at, const Expr& expr);
bool PrefersList(const Site& at, const Expr& subquery);
std::string LowerListQuery(const Site& at, const Expr& subquery);
List LowerList(const Site& at, const Relation& relation, std::optional<ColumnId> only = std::nullopt);

List SortList(const Site& at, List list, const std::vector<tree::OrderKey>& keys);
std::string Slice(const std::string& list, int64_t offset, int64_t count);

using LambdaBody =
    std::function<std::string(const Site& at, const std::string& element, const std::string& index)>;
// `function`(list, lambda), in whose body the list's columns are defined.
std::string OverList(const Site& at, std::string_view function, const List& list, const LambdaBody& body,
                     bool indexed = false);
std::string Pack(const Site& at, const std::vector<ColumnId>& columns);
void Unpack(const Site& at, const std::vector<ColumnId>& columns, const std::string& element);

// list_join.cc
List ListOfJoin(const Site& at, const Relation& join);

// list_aggregate.cc
bool FitsList(const Site& at, const tree::Aggregate& aggregate);
List ListOfAggregate(const Site& at, const Relation& relation);

}  // namespace nq::sql::lowering
