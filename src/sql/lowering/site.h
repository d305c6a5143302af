#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/error.h"
#include "sql/probes/dice.h"
#include "sql/rewrite/liveness.h"
#include "sql/tree/tree.h"

namespace nq::sql::lowering {

using tree::ColumnId;
using tree::Expr;
using tree::ExprPtr;
using tree::Relation;

// How the SQL that is being written names a column, and at which depth of subqueries it was made.
struct Binding {
  std::string sql;
  int level = 0;
};

// A WITH clause under construction.
struct WithClause {
  std::vector<std::string> tables;
  int stack = 0;  // the tallest among them
};

// What has been learned while writing one statement. Tables get aliases t1, t2, ... and column 7 is v7.
struct Draft {
  struct WithTable {
    const Relation* query = nullptr;
    int stack = 0;
  };
  // The array of an UNNEST in a subquery, as a column of a stored copy of the outer rows, which are numbered.
  struct StoredArray {
    std::string table;
    ColumnId array = 0;
    ColumnId number = 0;
  };

  Draft(const tree::Statement& statement, const Liveness& live)
      : context(statement.context),
        live(live),
        shuffles(Dice::Of(context).shuffles()),
        columns(statement.column_count) {}

  const Context& context;
  const Liveness& live;
  const bool shuffles;  // every order that BigQuery does not promise
  std::vector<Binding> columns;
  std::unordered_map<const Expr*, ColumnId> hoisted;  // computed below the join or step that they are in
  std::unordered_set<ColumnId> fallible;  // computed by what may fail, which the engine moves into filters
  std::unordered_map<ColumnId, size_t>
      weights;  // the nodes that the engine would put in a filter in a column's place
  std::unordered_map<const Relation*, StoredArray> stored_arrays;
  std::unordered_map<const Relation*, std::vector<ExprPtr>>
      tests_above;  // of an inner join, by the joins and the filter over it
  std::unordered_map<int, WithTable> ctes;
  std::unordered_map<ColumnId, std::vector<ColumnId>> picked_fields;  // of an aggregate, as columns beside it
  std::unordered_set<const Expr*>
      folded_keys;  // equalities that a spatial join has used, and must not become a hash join
  int stack = 0;    // the most aggregations on top of each other in what has been written
  int aliases = 0;
  size_t steps = 0;
  size_t step_columns = 0;
  int joins = 0;                // in what has been written, and is planned as one
  bool has_outer_join = false;  // in what has been written
};

// Where in the statement a piece of SQL will stand. A step hands its parts a changed copy, so nothing has to
// be set and put back.
struct Site {
  // These two throw past the limit of nesting.
  Site Subquery(bool keeps_order) const;
  Site Lambda() const;
  Site Branch() const;

  const Context& context() const { return draft.context; }
  bool IsLive(ColumnId column) const { return draft.live[column]; }
  const std::string& sql(ColumnId column) const { return draft.columns[column].sql; }
  void Define(ColumnId column, std::string sql) const { draft.columns[column] = {std::move(sql), level}; }
  ColumnId NewColumn() const;
  std::string NewAlias() const { return "t" + std::to_string(++draft.aliases); }

  Draft& draft;
  WithClause* with = nullptr;                  // the innermost
  const Relation* scalar_aggregate = nullptr;  // the engine joins this one rightly by itself
  int level = 0;                               // of subqueries
  int lambdas = 0;                             // around the expression, within its own query
  bool in_branch = false;                      // of IF and its like, which may not be taken
  bool keeps_order = false;                    // inside ARRAY(subquery), where rows from UNNEST keep theirs
};

Error TooComplex(size_t limit, std::string_view of_what);
// These throw if generated SQL has grown past its limits.
void CheckSqlSize(const std::string& sql);
void CountStep(Draft& draft, size_t columns);

}  // namespace nq::sql::lowering
