#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sql/analyzer/analyzer.h"
#include "sql/parser/ast.h"
#include "sql/probes/trail.h"
#include "sql/tree/tree.h"

// What names mean at each place in a statement.
namespace nq::sql {

using tree::ColumnId;
using tree::Expr;
using tree::ExprPtr;
using tree::Relation;
using tree::RelationPtr;

struct NamedColumn {
  std::string name;  // may be empty
  ExprPtr value;
  bool pseudo = false;  // `*` skips it
  ExprPtr source;       // the literal or constructor that it was selected as, which converts more freely
};

class NameList;

// A table's alias. That of a value table stands for `value`, and any other for a row of `columns`.
struct RangeVariable {
  std::string name;
  std::shared_ptr<const NameList> columns;
  ExprPtr value;
};

// The columns of a table or of a FROM clause, and the aliases in it. Names match in any case.
class NameList {
 public:
  void Add(NamedColumn column);
  // Throws if the alias is taken.
  void AddRange(RangeVariable range, Position position);
  void AddRanges(const NameList& other, Position position);

  const std::vector<NamedColumn>& columns() const { return columns_; }
  const std::vector<RangeVariable>& ranges() const { return ranges_; }
  // The indexes of the columns of that name.
  const std::vector<size_t>& Find(std::string_view name) const;
  const RangeVariable* FindRange(std::string_view name) const;

 private:
  std::vector<NamedColumn> columns_;
  std::vector<RangeVariable> ranges_;
  std::unordered_map<std::string, std::vector<size_t>> index_;
};

// A relation while clauses still work on it.
struct NamedRows {
  RelationPtr relation;
  NameList names;
  ExprPtr value;              // of a value table, the whole row; `names` then has its fields, if any
  ColumnId first_column = 0;  // columns with lower ids belong to enclosing queries
  bool ordered = false;
  ExprPtr source;  // of `value`, as in NamedColumn
};

// A finished query: `relation` is a kOutput of exactly `columns`, whose values are column references.
struct Output {
  RelationPtr relation;
  std::vector<NamedColumn> columns;
  bool value_table = false;
  bool ordered = false;
};

// The state of one statement's analysis.
struct Analysis {
  explicit Analysis(const Environment& environment)
      : environment(environment), trail(Trail::Of(environment.context)) {}
  ColumnId NewColumn() { return column_count++; }
  std::shared_ptr<const tree::Statement> Snapshot() const;

  const Environment& environment;
  Trail& trail;
  std::vector<ExprPtr> choices;      // those whose arms are counted
  const Routine* defined = nullptr;  // the one that is being checked, whose body is in the running text
  ColumnId column_count = 0;
  int cte_count = 0;
  int depth = 0;
  int view_depth = 0;
  int call_depth = 0;
  int subquery_depth = 0;  // of those in expressions
  size_t expanded_bytes = 0;
  std::unordered_map<ColumnId, std::string> indexed_distances;  // the types of the columns' vector indexes
  std::unordered_map<ColumnId, ExprPtr> arguments;  // the constant ones of the functions being expanded
  std::unordered_map<std::string, const Value*> parameters;  // by lower-case name, once one is asked for
};

// Holds one level of nesting, which views and functions add to that of the text.
class Descent {
 public:
  Descent(Analysis& analysis, Position position);
  ~Descent() { --analysis_.depth; }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;

 private:
  Analysis& analysis_;
};

// The aggregate or window calls that a query's clauses have made so far.
struct Calls {
  // How the rows of a group are narrowed for the aggregate `column`. With HAVING MAX or MIN it sees those
  // where `extreme` is greatest or least. With a GROUP BY of its own it sees one row for each value of
  // `keys`.
  struct Selection {
    ColumnId column;
    ExprPtr extreme;
    bool is_max = false;
    std::vector<ExprPtr> keys;
    std::shared_ptr<Calls> inner;  // the aggregates over the rows of one such value
    ExprPtr having;
  };
  // Whether the expression uses the result of one of them.
  bool UsedBy(const Expr& expr) const;

  std::vector<tree::Aggregate> list;  // in the order of their columns
  std::vector<Selection> selections;
  std::unordered_multimap<size_t, size_t> shareable;  // places in `list`, by the Fingerprint of the call
  const std::vector<ast::NamedWindow>* named_windows = nullptr;
};

struct Scope;
namespace ast {
struct Query;
}

// The clause that an expression is in.
struct Clause {
  std::string_view name;        // for messages: "WHERE clause"
  Calls* aggregates = nullptr;  // null where they are not allowed
  Calls* windows = nullptr;
  // Gets the first try at each part of an expression, and returns null to pass. For MATCH_RECOGNIZE.
  const std::function<ExprPtr(const ast::Expr&, const Scope&)>* intercept = nullptr;
};

// A table of a WITH clause, or a table argument.
struct NamedQuery {
  int id = 0;
  std::vector<StructField> columns;
  bool value_table = false;
  int references = 0;
  // Under RECURSIVE, run before each use: analyses the table if that is still to do, or refuses the use.
  std::function<void(Position)> prepare;
  // If set, each use analyses this text again and stands in its place. It sees `earlier`, and then `outside`.
  const ast::Query* text = nullptr;
  std::shared_ptr<std::map<std::string, NamedQuery>> earlier;
  const Scope* outside = nullptr;
};
using NamedQueries = std::map<std::string, NamedQuery>;  // by lower-case name

// One link in a chain of scopes, each of which lives on the stack and outlives those inside it.
struct Scope {
  Scope With(const NameList& inner) const;
  Scope With(NamedQueries& inner) const;
  // This same link, in another clause.
  Scope In(Clause other) const;
  const Context& context() const { return analysis->environment.context; }
  ExprPtr NewColumn(Type type) const { return tree::Reference(analysis->NewColumn(), std::move(type)); }

  // What a name stands for. Both are null if it is unknown; throws if it is ambiguous.
  struct Target {
    ExprPtr value;
    const RangeVariable* range = nullptr;
  };
  Target Find(std::string_view name, Position position) const;
  NamedQuery* FindQuery(std::string_view name) const;
  [[noreturn]] void Unrecognized(std::string_view name, Position position) const;

  Analysis* analysis = nullptr;
  NameResolver* resolver = nullptr;
  SourcePtr source;  // of the text that is being analysed
  const Scope* outer = nullptr;
  const NameList* names = nullptr;
  NamedQueries* queries = nullptr;
  bool holds_arguments = false;  // `names` are a routine's
  bool hides_columns = false;    // of the outer links; a WITH table cannot see them
  Clause clause;
};

// "; Did you mean x?" if one of the candidates is spelled nearly like the name; otherwise empty.
std::string Suggestion(std::string_view name, const std::vector<std::string>& candidates);

// The one column of that name, or null. Throws if several differ.
ExprPtr FindColumn(const NameList& names, std::string_view name, Position position);

}  // namespace nq::sql
