#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// The syntax tree of queries, expressions, types and DML. Nodes own their text, are immutable once parsed,
// and are no deeper than limits::kSqlDepth. An absent part is a null pointer or an empty name.
namespace nq::sql::ast {

struct Expr;
struct Query;
struct FromItem;
using ExprPtr = std::shared_ptr<const Expr>;
using QueryPtr = std::shared_ptr<const Query>;
using FromPtr = std::shared_ptr<const FromItem>;

// Byte offsets in the parsed text.
struct Range {
  std::string_view In(std::string_view text) const { return text.substr(begin, end - begin); }

  size_t begin = 0;
  size_t end = 0;
};

struct Name {
  std::string text;
  Position position;
};

// A dotted name. Dots inside backticks separate parts too: `a.b`.c has three.
struct Path {
  // The name that it gives a table with no alias. Backticks make one identifier of several parts.
  const std::string& implicit_alias() const { return last_quoted.empty() ? parts.back() : last_quoted; }

  std::vector<std::string> parts;
  Position position;
  Range range;
  std::string last_quoted;  // the last identifier, if it is in backticks
};

struct Option {
  Name name;
  ExprPtr value;
};

// A type as written. NOT NULL and OPTIONS are read only in a column's definition.
struct Type {
  std::string name;  // "INT64", "ARRAY", "STRUCT", "RANGE", or whatever the user wrote
  Position position;
  std::vector<Type> parts;              // the element or the fields
  std::string field_name;               // if this is a named field
  std::vector<std::string> parameters;  // digits, or MAX
  std::optional<std::string> collation;
  bool not_null = false;
  std::vector<Option> options;
};

struct OrderItem {
  ExprPtr expr;
  ExprPtr collation;
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct FrameBound {
  enum Kind { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };
  Kind kind = kCurrentRow;
  ExprPtr offset;
  Position position;
};

struct Frame {
  bool is_range = false;
  FrameBound start;
  FrameBound end;
  Position position;
};

struct Window {
  Name base;
  std::vector<ExprPtr> partition_by;
  std::vector<OrderItem> order_by;
  std::optional<Frame> frame;
  Position position;
};

// What a call has beside its arguments.
struct Call {
  Path function;
  std::string spelling;  // of the function's name, for messages
  bool chained = false;  // (x).f(y), whose first argument is x
  bool distinct = false;
  std::optional<bool> ignore_nulls;
  ExprPtr where;
  ExprPtr having;  // HAVING MAX or MIN
  bool having_max = false;
  std::vector<OrderItem> order_by;
  ExprPtr limit;
  std::optional<Window> over;
};

enum class ExprKind {
  kNull,
  kBool,            // text: TRUE or FALSE
  kInteger,         // text: as written, with any minus sign
  kFloat,           // the same
  kString,          // text
  kBytes,           // text
  kTypedLiteral,    // type, text: DATE '2024-01-01'
  kParameter,       // text: the name; or, if that is empty, index: which "?"
  kSystemVariable,  // text: the dotted name
  kName,            // text
  kField,           // operands[0].text
  kSubscript,       // operands[0][text(operands[1])], where text is OFFSET, SAFE_ORDINAL, ... or empty
  kStar,            // in COUNT(*)
  kDefault,         // in DML
  kUnary,           // text: - + ~ NOT
  kBinary,          // text: + - * / || << >> & ^ | = != < <= > >= LIKE, or DISTINCT for IS DISTINCT FROM
  kAnd,             // any number of operands
  kOr,
  kIs,         // text: NULL, TRUE, FALSE or UNKNOWN
  kBetween,    // three operands
  kInList,     // operands[0] against the others; text: IN, LIKE ANY or LIKE ALL
  kInUnnest,   // against the array operands[1]
  kInQuery,    // against the query
  kCase,       // when, then, ..., else; a missing ELSE is NULL
  kCaseValue,  // the same, after the value
  kCast,       // text: CAST or SAFE_CAST; type; the value, then any format and time zone
  kExtract,    // the part, the value, any time zone
  kInterval,   // operands[0]; names: the part, or the two of a range
  kArray,      // any type
  kStruct,     // any type; names, if written with STRUCT
  kScalarQuery,
  kArrayQuery,
  kExists,
  kCall,
  kNamedArgument,  // text => operands[0]
  kLambda,         // names -> operands[0]
  kTableArgument,  // TABLE t, as the query SELECT * FROM t
  kModelArgument,  // MODEL m, whose name is call->function
  kWith,           // names AS operands, then the result
};

struct Expr {
  ExprKind kind = ExprKind::kNull;
  Position position;     // of the first token
  Position op_position;  // of an operator, or the name of a field
  Range range;
  std::string text;
  size_t index = 0;
  bool negated = false;  // NOT LIKE, NOT IN, NOT BETWEEN, IS NOT
  bool parenthesized = false;
  int height = 1;
  std::vector<ExprPtr> operands;
  std::vector<Name> names;
  std::shared_ptr<const Type> type;
  std::shared_ptr<const Call> call;
  QueryPtr query;
};

struct Aliased {
  ExprPtr expr;
  Name alias;
};

struct SelectItem {
  ExprPtr expr;  // null for a bare star
  Name alias;
  bool star = false;
  std::vector<Name> except;
  std::vector<Aliased> replace;
  Position position;
  std::optional<OrderItem> order;  // in AGGREGATE: ASC or DESC
};

struct GroupItem {
  enum Kind {
    kExpr,    // expr
    kList,    // (a, b) or (): `items` group together
    kRollup,  // of items
    kCube,
    kSets,
  };
  Kind kind = kExpr;
  ExprPtr expr;
  Name alias;                      // in AGGREGATE
  std::optional<OrderItem> order;  // the same
  std::vector<GroupItem> items;
  Position position;
};

struct GroupBy {
  bool all = false;
  bool and_order = false;  // GROUP AND ORDER BY
  std::vector<GroupItem> items;
  Position position;
};

struct NamedWindow {
  Name name;
  Window window;
};

struct Select {
  enum Shape { kColumns, kStruct, kValue };
  Position position;
  bool distinct = false;
  Shape shape = kColumns;
  std::vector<SelectItem> items;
  FromPtr from;
  ExprPtr where;
  std::optional<GroupBy> group_by;
  ExprPtr having;
  ExprPtr qualify;
  std::vector<NamedWindow> windows;
};

struct Pivot {
  std::vector<Aliased> aggregates;
  ExprPtr key;
  std::vector<Aliased> values;
};

struct Unpivot {
  struct Group {
    std::vector<Name> columns;
    ExprPtr label;
  };
  bool include_nulls = false;
  std::vector<Name> value_names;
  Name label_name;
  std::vector<Group> groups;
};

struct Sample {
  Name method;
  ExprPtr size;
  bool percent = false;
};

struct Pattern {
  enum Kind { kEmpty, kSymbol, kStart, kEnd, kSequence, kAlternatives, kRepeat };
  Kind kind = kEmpty;
  Name symbol;
  std::vector<Pattern> parts;
  ExprPtr min;  // of a repeat
  ExprPtr max;  // null if unbounded
  bool reluctant = false;
};

struct MatchRecognize {
  std::vector<ExprPtr> partition_by;
  std::vector<OrderItem> order_by;
  std::vector<Aliased> measures;
  bool overlapping = false;  // AFTER MATCH SKIP TO NEXT ROW
  Pattern pattern;
  std::vector<Aliased> definitions;
  std::vector<Option> options;
};

enum class JoinKind { kComma, kCross, kInner, kLeft, kRight, kFull };

struct FromItem {
  enum Kind {
    kPath,      // a table, or an array reached from an earlier item
    kQuery,     // query
    kUnnest,    // expr
    kFunction,  // expr, a call
    kJoin,      // left, right
    // These work on `left`. In a pipe operator `left` is null, and stands for the input.
    kPivot,
    kUnpivot,
    kSample,
    kMatchRecognize,
  };
  Kind kind = kPath;
  Position position;
  Name alias;
  Path path;
  ExprPtr system_time;
  QueryPtr query;
  ExprPtr expr;
  std::optional<Name> offset;  // WITH OFFSET

  JoinKind join = JoinKind::kInner;
  FromPtr left;
  FromPtr right;
  ExprPtr on;
  std::vector<Name> using_columns;

  std::shared_ptr<const Pivot> pivot;
  std::shared_ptr<const Unpivot> unpivot;
  std::shared_ptr<const Sample> sample;
  std::shared_ptr<const MatchRecognize> match;
};

struct SetOperator {
  enum Kind { kUnion, kIntersect, kExcept };
  // How columns pair up: by position, or by name, where each mode keeps other names.
  enum Matching { kByPosition, kStrict, kInner, kLeft, kFull };
  std::string Spelling() const;  // "UNION ALL"

  Kind kind = kUnion;
  bool distinct = false;
  Matching matching = kByPosition;
  bool by_name = false;  // spelled BY NAME, not CORRESPONDING
  std::vector<Name> columns;
  Position position;
};

struct Cte {
  Name name;
  QueryPtr query;
};

struct With {
  bool recursive = false;
  std::vector<Cte> tables;
};

struct Limit {
  ExprPtr count;
  ExprPtr offset;
};

struct Pipe {
  enum Kind {
    kSelect,     // select
    kExtend,     // select.items and windows
    kAggregate,  // select.items and group_by
    kSet,        // select.items, each with its alias
    kDrop,       // names
    kRename,     // names: old, new, old, new
    kAs,         // names[0]
    kWhere,      // select.where
    kDistinct,
    kOrderBy,
    kLimit,
    kFrom,  // a join, PIVOT, UNPIVOT, TABLESAMPLE or MATCH_RECOGNIZE
    kCall,  // from, a table function
    kSetOperation,
    kWith,
  };
  Kind kind = kSelect;
  Position position;
  Select select;
  std::vector<Name> names;
  std::vector<OrderItem> order_by;
  Limit limit;
  FromPtr from;
  SetOperator set_operator;
  std::vector<QueryPtr> inputs;
  With with;
};

struct Query {
  enum Kind {
    kSelect,
    kFrom,          // FROM with no SELECT: select.from
    kSetOperation,  // two or more inputs
    kNested,        // one input, in parentheses
  };
  Kind kind = kSelect;
  Position position;
  Range range;
  With with;
  Select select;
  SetOperator set_operator;
  std::vector<QueryPtr> inputs;
  std::vector<OrderItem> order_by;
  Limit limit;
  std::vector<Pipe> pipes;
};

struct Assignment {
  ExprPtr target;  // a name, or a field of one
  ExprPtr value;   // may be kDefault
};

struct ValuesRow {
  std::vector<ExprPtr> values;  // each may be kDefault
  Position position;
};

struct MergeClause {
  enum When { kMatched, kNotMatchedByTarget, kNotMatchedBySource };
  enum Action { kInsert, kUpdate, kDelete };
  When when = kMatched;
  Action action = kDelete;
  ExprPtr condition;
  std::vector<Assignment> assignments;
  std::vector<Name> columns;
  std::optional<ValuesRow> row;  // nothing for INSERT ROW
  Position position;
};

struct Dml {
  enum Kind { kInsert, kUpdate, kDelete, kMerge };
  Kind kind = kInsert;
  Position position;
  Path target;
  Name alias;
  std::vector<Name> columns;    // INSERT
  std::vector<ValuesRow> rows;  // INSERT ... VALUES
  QueryPtr query;               // INSERT ... SELECT
  std::vector<Assignment> assignments;
  FromPtr from;   // UPDATE ... FROM, MERGE ... USING
  ExprPtr where;  // or the ON of a MERGE
  std::vector<MergeClause> clauses;
};

struct ExportData {
  Position position;
  std::optional<Path> connection;
  std::vector<Option> options;
  QueryPtr query;
};

}  // namespace nq::sql::ast
