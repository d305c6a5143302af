#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "sql/functions/call.h"
#include "sql/lowering/liveness.h"
#include "sql/tree/tree.h"

namespace nq::sql {

using tree::ColumnId;
using tree::Expr;
using tree::ExprPtr;
using tree::Relation;

// One SELECT under construction. Steps join it for as long as SQL's order of clauses lets them; then it is
// wrapped, and becomes the FROM of the next.
struct Block {
  bool is_open() const { return !computes && group_by.empty() && limit.empty(); }
  // Of a block that has just been wrapped.
  std::string alias() const { return from.substr(from.rfind(' ') + 1); }

  std::vector<std::string> ctes;
  bool recursive = false;
  std::string from;
  std::vector<std::string> where;
  std::string group_by;
  std::vector<ColumnId> columns;
  bool computes = false;  // some of `columns` are expressions that exist only in the select list
  // By columns. It travels outwards with the rows, and is written only where something depends on it.
  std::vector<tree::OrderKey> order;
  std::string limit;
};

// Throws if generated SQL has grown past its limit.
void CheckSqlSize(const std::string& sql);
// The same for the depth of subqueries, or of lambdas.
void CheckNesting(int depth);
// Whether the relation surely has no second row.
bool HasAtMostOneRow(const Relation& relation);

// Writes one statement in the engine's SQL. Tables get aliases t1, t2, ... and a column with id 7 is v7.
class Lowerer {
 public:
  Lowerer(const tree::Statement& statement, const Liveness& live);

  std::string WholeQuery(const Relation& output);
  Argument Lower(const Expr& expr);
  void Define(ColumnId column, std::string sql);

 private:
  struct Binding {
    std::string sql;
    int level = 0;
  };
  // Holds one more level of correlation.
  class Nested {
   public:
    Nested(Lowerer& lowerer, bool tracks_offsets);
    ~Nested();
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    Lowerer& lowerer_;
    bool tracked_offsets_;
    int lambdas_;
    bool was_in_branch_;
  };
  // Makes the outer queries' columns that `exprs` read columns of the block, for as long as it lives. The
  // engine cannot bind a lambda that has to do with one, nor the condition of an outer join.
  class Imports {
   public:
    Imports(Lowerer& lowerer, Block& block, const std::vector<ExprPtr>& exprs, bool always = false);
    ~Imports();
    Imports(const Imports&) = delete;
    Imports& operator=(const Imports&) = delete;

   private:
    Lowerer& lowerer_;
    Block& block_;
    std::unordered_map<ColumnId, Binding> outside_;
  };

  // The engine runs a subquery once for all rows that give it the same values, and a variable whose scope
  // holds a subquery is written as one. So the volatile values of such variables in a step's expressions
  // become columns of the block first, for as long as this lives.
  class Draws {
   public:
    Draws(Lowerer& lowerer, Block& block, const Relation& step);
    ~Draws();
    Draws(const Draws&) = delete;
    Draws& operator=(const Draws&) = delete;

   private:
    void Find(const Expr& expr, bool in_branch, std::unordered_set<ColumnId>& variables);

    Lowerer& lowerer_;
    std::vector<ExprPtr> values_;
  };

  // expression.cc
  std::vector<Argument> LowerAll(const std::vector<ExprPtr>& exprs);
  std::string LowerSql(const Expr& expr);
  std::string LowerSubquery(const Expr& expr);
  std::string LowerArrayQuery(const Relation& output);
  // The one element of a scalar subquery's rows.
  static std::string OnlyElement(const Argument& rows);
  std::string InLambda(const std::function<std::string()>& body);

  // let.cc
  std::string LowerLet(const Expr& expr);
  std::string LowerLetsAsList(const Expr& first);

  // condition.cc
  // A BOOL as two conditions that the engine evaluates from left to right, and no further than it must.
  struct Truth {
    std::string value;
    std::string holds;
    std::string fails;
  };
  Truth LowerTruth(const Expr& expr);
  bool IsFallible(const Expr& expr) const;
  // AND or OR, in which an operand keeps those after it from failing; nothing if none can.
  std::optional<std::string> ShortCircuit(const Expr& expr);
  // FALSE may stand for NULL in these.
  std::string Condition(const Expr& expr);
  void AddFilter(Block& block, const ExprPtr& condition);
  std::string InQueryAsExists(const Expr& in);

  // correlation.cc
  bool IsOuter(ColumnId column) const;
  bool IsCorrelated(const Relation& relation) const;
  bool NeedsImports(const Expr& expr);
  // The expressions that the relation itself evaluates.
  std::vector<ExprPtr> LiveExprs(const Relation& relation) const;
  // Adds an expression to the select list of a block that is open.
  void Compute(Block& block, ColumnId column, const ExprPtr& expr);

  // block.cc
  // The kOutput's columns, or those that are `wanted`, under the names c0, c1, ... of their places.
  std::string Select(const Relation& output, const std::vector<bool>* wanted = nullptr);
  std::string NewAlias() { return "t" + std::to_string(++aliases_); }
  ColumnId NewColumn();
  // Adds an expression to the select list.
  void Add(Block& block, ColumnId column, std::string sql);
  std::string Render(const Block& block, const std::vector<std::string>& items, bool ordered);
  std::vector<SortKey> SortKeys(const std::vector<tree::OrderKey>& keys);
  // With `sorts`, the order is applied inside, and forgotten.
  void Wrap(Block& block, bool sorts = false);
  // Wraps the block unless a WHERE or a select list can still be added.
  void Reopen(Block& block);
  // The same, for a step that loses the order but may show its effect.
  void ReopenSorted(Block& block);
  // A block over a FROM item whose columns are c0, c1, ...
  Block Scan(const std::string& source, const std::vector<ColumnId>& columns);

  // relation.cc
  Block Lower(const Relation& relation);
  std::string ValuesSql(const std::vector<std::vector<ExprPtr>>& rows);
  void InheritFaults(const Relation& output, const Relation& reader);
  Block LowerOutput(const Relation& relation);
  void AddComputed(Block& block, const Relation& relation);
  Block LowerSet(const Relation& relation);

  // with.cc
  struct WithClause {
    std::vector<std::string> tables;
    int stack = 0;  // the tallest among them
  };
  struct CteState {
    const Relation* query = nullptr;
    int stack = 0;
  };
  Block ScanCte(const Relation& relation);
  // An aggregation or a window.
  Block LowerStacked(const Relation& relation);
  Block LowerWith(const Relation& relation);
  std::string RecursiveSql(const tree::Cte& cte);

  // join.cc
  Block LowerJoin(const Relation& join);
  void AddUnnest(Block& block, const Relation& unnest, bool keeps_empty, const ExprPtr& condition);
  void MakeJoinable(Block& block);
  void FindHoisted(const ExprPtr& expr, std::vector<ExprPtr>& subqueries) const;
  bool JoinOutwardly(Block& left, tree::JoinKind kind, Block right, const ExprPtr& condition);
  Block JoinLaterally(Block left, tree::JoinKind kind, const Relation& second, const ExprPtr& condition);
  Block LowerCorrelatedFullJoin(const Relation& join);
  Block Combine(Block left, tree::JoinKind kind, Block right, const std::string& condition);

  // aggregate.cc
  ExprPtr Materialize(Block& block, const ExprPtr& expr, std::unordered_map<std::string, ColumnId>& done);
  std::vector<tree::Aggregate> MaterializeCalls(Block& block, const Relation& relation);
  std::string LowerAggregateCall(const tree::Aggregate& aggregate, std::optional<Window> window);
  bool NeedsPhantomRow(const Relation& relation) const;
  ColumnId AddPhantomRow(Block& block, std::vector<tree::Aggregate>& calls);
  void AddAggregate(Block& block, const Relation& relation);

  // window.cc
  struct RankedFrame {
    ColumnId rank;
    ColumnId start;  // distances from the row's rank
    ColumnId end;
  };
  RankedFrame RankFrame(Block& block, const tree::Aggregate& call);
  Window MakeWindow(const tree::Aggregate& call, const std::optional<RankedFrame>& ranked);
  void AddWindow(Block& block, const Relation& relation);

  // list.cc: subqueries over UNNEST as list functions, which the engine runs many times faster.
  struct List {
    std::string sql;
    std::vector<ColumnId> columns;  // an element is the one column, or else a struct of them
  };
  // Whether the expression is written with no subquery, so that it can stand in a lambda.
  bool FitsLambda(const Expr& expr) const;
  bool IsList(const Relation& relation, bool source_in_lambda) const;
  bool PrefersList(const Expr& subquery) const;
  std::string LowerListQuery(const Expr& subquery);
  List LowerList(const Relation& relation, std::optional<ColumnId> only = std::nullopt);
  List ListOfUnnest(const Relation& unnest);
  List ListOfJoin(const Relation& join);
  List ListOfUnion(const Relation& relation);
  std::string Project(const List& list, ColumnId column);
  static std::string Slice(const std::string& list, int64_t offset, int64_t count);
  List SortList(List list, const std::vector<tree::OrderKey>& keys);
  // `function`(list, lambda), in whose body the list's columns are defined.
  std::string OverList(
      std::string_view function, const List& list,
      const std::function<std::string(const std::string& element, const std::string& index)>& body,
      bool indexed = false);
  std::string Pack(const std::vector<ColumnId>& columns) const;
  void Unpack(const std::vector<ColumnId>& columns, const std::string& element);

  // list_aggregate.cc
  // The aggregate over the list $1 of its argument; empty if the engine has none with the same meaning.
  std::string ListAggregate(const tree::Aggregate& aggregate) const;
  bool FitsList(const tree::Aggregate& aggregate) const;
  std::string AggregateList(const tree::Aggregate& aggregate, List rows);
  // One packed row of the relation's live columns, from the rows of one group.
  std::string AggregateRow(const Relation& relation, const List& group, const std::string& first);
  List ListOfAggregate(const Relation& relation);

  const Context& context_;
  const Liveness& live_;
  std::vector<Binding> columns_;
  std::unordered_map<const Expr*, ColumnId> hoisted_;  // computed below the join or step that they are in
  std::unordered_set<ColumnId> fallible_;  // computed by what may fail, which the engine moves into filters
  std::unordered_map<int, CteState> ctes_;
  WithClause* with_ = nullptr;  // the innermost
  int stack_ = 0;               // the most aggregations on top of each other in what has been lowered
  const Relation* scalar_aggregate_ = nullptr;  // the engine joins this one rightly by itself
  int aliases_ = 0;
  int level_ = 0;
  int lambdas_ = 0;              // around the expression, within its own query
  bool in_branch_ = false;       // of IF and its like, which may not be taken
  bool tracks_offsets_ = false;  // inside ARRAY(subquery), where rows from UNNEST keep their order
};

}  // namespace nq::sql
