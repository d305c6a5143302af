#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "sql/analyzer/scope.h"

// The analysis of queries, by the file that holds each part.
namespace nq::sql {

// rows.cc
// Adds columns to a relation, for the expressions that are not columns of it already.
class Projection {
 public:
  Projection(const Scope& scope, ColumnId first_column) : scope_(scope), first_column_(first_column) {}
  ExprPtr Add(const ExprPtr& expr);
  // Keeps the name, and remembers a literal as the source.
  NamedColumn Add(const NamedColumn& column);
  // The same, but a column that is given again is copied, as PIVOT and grouping sets must tell the two apart.
  NamedColumn AddDistinct(const NamedColumn& column);
  // Computes the `f(x)` of `f(x).*` once, and makes the columns fields of that.
  void ShareWholes(std::vector<NamedColumn>& columns);
  RelationPtr Over(RelationPtr input) { return tree::Compute(std::move(input), std::move(computed_)); }

 private:
  const Scope& scope_;
  ColumnId first_column_;
  std::vector<tree::Computed> computed_;
  std::unordered_set<ColumnId> given_;
};

// `columns` may be any expressions over the relation.
Output MakeOutput(RelationPtr relation, const std::vector<NamedColumn>& columns, ColumnId first_column,
                  const Scope& scope);
// What `SELECT *` would give, but a value table stays one.
Output Close(const NamedRows& rows, const Scope& scope);
// The inverse. The alias may be empty.
NamedRows Open(const Output& output, const ast::Name& alias, ColumnId first_column);
// A value table of structs as a table of their fields; any other as it is.
Output SpreadFields(const Output& output, const Scope& scope);
// Converts the columns, which must coerce, to the types.
Output Convert(const Output& output, const std::vector<Type>& types, const Scope& scope);
// Gives the relation new columns of the types, and returns them.
std::vector<NamedColumn> MakeColumns(Relation& relation, const std::vector<StructField>& fields,
                                     const Scope& scope);
std::vector<StructField> FieldsOf(const std::vector<NamedColumn>& columns);
std::vector<NamedColumn> VisibleColumns(const NameList& names);
NameList NamesOf(const std::vector<NamedColumn>& columns);
// The rows of an ARRAY: the relation, its element, and its offset.
struct Unnested {
  RelationPtr relation;
  ExprPtr element;
  ExprPtr offset;
};
Unnested Unnest(const ExprPtr& array, const Scope& scope);
// Sorts by any expressions over the rows.
void Sort(NamedRows& rows, std::vector<tree::OrderKey> keys, const Scope& scope);

// query.cc
Output ResolveQuery(const ast::Query& query, const Scope& scope);
// The same for a subquery, or a table of WITH.
Output ResolveNestedQuery(const ast::Query& query, const Scope& scope);
// What is left of the query without its WITH clause.
NamedRows ResolveQueryBody(const ast::Query& query, const Scope& scope);
// The item of a select list, from 0, that an integer in GROUP BY or ORDER BY stands for.
std::optional<size_t> Ordinal(const ast::Expr& expr, size_t count, std::string_view clause);
void ApplyOrderBy(NamedRows& rows, const std::vector<ast::OrderItem>& items, const Scope& scope);
void ApplyLimit(NamedRows& rows, const ast::Limit& limit, const Scope& scope);

// with.cc
// Analyses the tables, and `body` in a scope that has them.
NamedRows ResolveWith(const ast::With& with, const Scope& scope,
                      const std::function<NamedRows(const Scope&)>& body);
Output ReadNamedQuery(NamedQuery& query, Position position, const Scope& scope);
NamedQuery DeclareQuery(const Output& output, const Scope& scope);

// select.cc
struct SelectedColumn : NamedColumn {
  Position position;
  bool from_star = false;
};
// Expands the stars. `scope` has the names of `input`.
std::vector<SelectedColumn> ResolveSelectList(const std::vector<ast::SelectItem>& items,
                                              const NameList& input, const Scope& scope);
// The clauses after FROM. In a pipe, the select list may not aggregate.
NamedRows ResolveSelect(const ast::Select& select, NamedRows input,
                        const std::vector<ast::OrderItem>& order_by, bool in_pipe, const Scope& scope);

// from.cc
NamedRows ResolveFrom(const ast::FromItem& item, const Scope& scope);
// An item whose `left` has been analysed: a join, PIVOT, UNPIVOT, TABLESAMPLE or MATCH_RECOGNIZE.
NamedRows ResolveOperator(const ast::FromItem& item, NamedRows input, const Scope& scope);
NamedRows ScanTable(const TableSource& table, const ast::Name& alias, const Scope& scope);

// join.cc
NamedRows ResolveJoin(const ast::FromItem& join, NamedRows left, const Scope& scope);
// The names of both sides.
NameList Combine(NameList left, const NameList& right, Position position);

// set_operation.cc
Output ResolveSetOperation(const ast::SetOperator& op, std::vector<Output> inputs,
                           const std::vector<Position>& positions, const Scope& scope);

// pipe.cc: the operators from `first` on.
NamedRows ResolvePipes(const std::vector<ast::Pipe>& pipes, size_t first, NamedRows rows, const Scope& scope);

// pivot.cc and match_recognize.cc
Output ResolvePivot(const ast::FromItem& item, const NamedRows& input, const Scope& scope);
Output ResolveUnpivot(const ast::FromItem& item, const NamedRows& input, const Scope& scope);
Output ResolveMatchRecognize(const ast::FromItem& item, const NamedRows& input, const Scope& scope);

// table_function.cc. `piped` is the first table argument of a CALL operator, or null.
NamedRows ResolveTableFunction(const ast::FromItem& item, const Output* piped, const Scope& scope);

// routine.cc
// An argument of a table function: a table or an expression.
struct TableArgument {
  std::string name;
  Position position;
  std::optional<Output> table;
  ExprPtr value;
};
// Puts named arguments in the places of their parameters; one that is left out is null.
std::vector<const TableArgument*> ArrangeArguments(const std::vector<TableArgument>& arguments,
                                                   const std::vector<std::string>& parameters,
                                                   size_t required, const std::string& function,
                                                   Position position);
Output CallTableRoutine(const Routine& routine, const std::vector<TableArgument>& arguments,
                        Position position, const Scope& scope);
Output ExpandView(const TableSource& view, Position position, const Scope& scope);
// The scope of SQL that the catalog holds, which sees nothing of the statement.
Scope StoredScope(const std::shared_ptr<NameResolver>& names, const Scope& scope);

// model_call.cc: a table function whose first argument is a MODEL.
Output CallModel(const ast::FromItem& item, const Output* piped, const Scope& scope);

// time_series.cc
Output RangeSessionize(const std::vector<TableArgument>& arguments, Position position, const Scope& scope);
Output GapFill(const std::vector<TableArgument>& arguments, Position position, const Scope& scope);

// vector_search.cc
Output VectorSearch(const std::vector<TableArgument>& arguments, Position position, const Scope& scope);

// assignment.cc: converts the columns as INSERT does, and gives them the fields' names.
Output AssignColumns(const Output& output, const Schema& target, Position position, const Scope& scope);

// analyzer.cc
Scope RootScope(Analysis& analysis);
Query FinishQuery(const Output& output, const Analysis& analysis);

}  // namespace nq::sql
