#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/context.h"
#include "base/error.h"
#include "sql/probes/source.h"
#include "types/value.h"

namespace nq::sql {
struct Signature;
}

// The typed tree: names are gone and every conversion is explicit. A column has an id that is unique in its
// statement, so a reference means the same at any depth, and correlation needs no marking.
namespace nq::sql::tree {

struct Expr;
struct Relation;
using ExprPtr = std::shared_ptr<const Expr>;
using RelationPtr = std::shared_ptr<Relation>;
using ColumnId = int;

struct Statement {
  Context context;
  ColumnId column_count = 0;
};

// A call of a user's function. Each use of it is analysed anew, into columns of its own.
struct RoutineCall {
  std::string name;
  std::vector<ExprPtr> arguments;
};

struct Expr {
  enum Kind {
    kLiteral,  // value
    kColumn,   // column
    kCall,     // signature
    kCast,     // the value, then any format and time zone
    kArray,
    kStruct,
    kField,  // index
    kScalarQuery,
    kArrayQuery,
    kExists,
    kInQuery,   // args[0] IN query; `signature` is that of IN UNNEST
    kLet,       // args[1], in which `column` is args[0], evaluated once
    kExternal,  // lower
    kGrouping,  // GROUPING() of the key `index`; only as an aggregate
  };
  // How freely the expression converts to other types.
  enum class Form { kTyped, kLiteral, kParameter, kUntypedNull, kUntypedArray, kKeyword, kStruct };

  Kind kind = kLiteral;
  Type type;
  Position position;
  Place place;     // of a call or a cast, for its errors
  int choice = 0;  // the Trail's number for a CASE or an IF whose arms are counted
  Form form = Form::kTyped;
  bool constant = false;  // the same for every row
  bool is_volatile = false;
  bool safe = false;
  bool may_fail = false;   // of a kExternal that is no aggregate
  bool calls_out = false;  // of a kExternal: it is a remote function or an AI function
  ColumnId column = -1;
  size_t index = 0;
  std::string text;  // of a column or field, what messages call it; of a FLOAT64 literal, its digits
  Value value;
  std::vector<ExprPtr> args;
  const Signature* signature = nullptr;
  RelationPtr query;                          // a kOutput
  std::shared_ptr<const RoutineCall> origin;  // of which this is the result, if any
  std::function<std::string(const std::vector<std::string>&)> lower;
};

struct Computed {
  ColumnId column = -1;
  ExprPtr expr;
};

struct OrderKey {
  ExprPtr expr;
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct Frame {
  struct Bound {
    enum Kind { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };
    Kind kind = kCurrentRow;
    Value offset;  // INT64 for ROWS, and of the key's type for RANGE
  };
  bool is_range = false;
  Bound start;
  Bound end;
};

// A call of an aggregate or window function.
struct Aggregate {
  ColumnId column = -1;
  ExprPtr call;
  bool distinct = false;
  std::optional<bool> ignore_nulls;
  std::vector<OrderKey> order_by;
  std::optional<int64_t> limit;
  ExprPtr filter;
  // Of a window:
  std::vector<ExprPtr> partition_by;
  std::vector<OrderKey> window_order;
  std::optional<Frame> frame;
};

struct Cte {
  int id = 0;
  RelationPtr query;              // a kOutput
  RelationPtr step;               // if recursive: the same, and it may read this table
  bool is_computed_once = false;  // so that all its readers see the same rows
};

enum class JoinKind { kInner, kLeft, kRight, kFull };
enum class SetKind { kUnionAll, kIntersect, kExcept };

// One step of a query. Unless it says otherwise, it has one input and passes that input's columns on.
struct Relation {
  enum Kind {
    // These have no input, and make `columns`.
    kSingleRow,
    kTable,   // table_name, table_sql
    kValues,  // rows
    kCte,     // cte
    kUnnest,  // expr; the element and its offset

    kFilter,     // expr
    kCompute,    // adds `computed`, which do not see each other
    kWindow,     // adds `aggregates`
    kAggregate,  // has only `computed`, its keys, and `aggregates`
    kSort,       // order, by columns
    kLimit,
    kOutput,  // keeps `columns`, in that order; one may be repeated
    kWith,    // ctes, each of which may read those before it
    kJoin,    // two inputs and any expr; the right may read the left if `lateral`
    kSet,     // makes `columns` from inputs that are kOutputs; only UNION ALL keeps duplicates
  };

  // What a kFilter is for.
  enum class Purpose {
    kRows,
    kPolicy,      // nothing above it may be computed from a row that it hides, as an error would show the row
    kAccounting,  // only says which partitions are read; it is not run, and the steps above do its work
  };

  Kind kind = kSingleRow;
  Purpose purpose = Purpose::kRows;
  std::vector<RelationPtr> inputs;
  std::vector<ColumnId> columns;
  ExprPtr expr;
  std::vector<Computed> computed;
  std::vector<Aggregate> aggregates;
  std::vector<std::vector<size_t>> grouping_sets;  // indexes of keys; empty for a plain GROUP BY
  std::vector<OrderKey> order;
  int64_t limit = 0;
  int64_t offset = 0;
  JoinKind join = JoinKind::kInner;
  bool lateral = false;
  SetKind set = SetKind::kUnionAll;
  std::vector<std::vector<ExprPtr>> rows;
  std::vector<Cte> ctes;
  int cte = 0;
  std::string table_name;
  std::string table_sql;
  bool is_sampled = false;  // of a kTable
  Type element;             // of a subquery's kOutput: the type of its first column
};

// Expressions. These work out `constant` and `is_volatile` from the arguments.
std::shared_ptr<Expr> MakeExpr(Expr::Kind kind, Type type, std::vector<ExprPtr> args, Position position = {});
std::shared_ptr<Expr> Literal(Value value, Position position = {});
std::shared_ptr<Expr> Reference(ColumnId column, Type type);
std::shared_ptr<Expr> FieldAt(ExprPtr whole, size_t index);
// The value of a literal, or of a struct of them.
std::optional<Value> LiteralValue(const Expr& expr);
// Whether both surely give the same value for every row.
bool SameExpr(const Expr& a, const Expr& b);
// Whether one may stand for the other as a key. Like calls of a user's function may, whatever its body.
bool SameKey(const Expr& a, const Expr& b);

// Relations. Filter and Compute give back the input if there is nothing to do.
RelationPtr MakeRelation(Relation::Kind kind, RelationPtr input = nullptr);
RelationPtr Filter(RelationPtr input, ExprPtr condition,
                   Relation::Purpose purpose = Relation::Purpose::kRows);
RelationPtr Compute(RelationPtr input, std::vector<Computed> computed);
RelationPtr Join(JoinKind kind, RelationPtr left, RelationPtr right, ExprPtr condition, bool lateral = false);

// Calls `visit` on each expression that the aggregate, or the relation itself, holds.
void ForEachExpr(Aggregate& aggregate, const std::function<void(ExprPtr&)>& visit);
void ForEachExpr(Relation& relation, const std::function<void(ExprPtr&)>& visit);
// Whether `test` holds for any expression at any depth, subqueries included.
bool AnyExpr(const Expr& expr, const std::function<bool(const Expr&)>& test);
bool AnyExpr(Relation& relation, const std::function<bool(const Expr&)>& test);
// Calls `visit` on the relation and on each below it, in its WITH tables and subqueries too. A WITH table
// comes before its uses.
void ForEachRelation(Relation& relation, const std::function<void(Relation&)>& visit);
// Calls `visit` on each subquery of the expression that is not inside another.
void ForEachSubquery(const Expr& expr, const std::function<void(const Expr&)>& visit);
// Whether the expression reads a column with an id in [first, end).
bool Reads(const Expr& expr, ColumnId first, ColumnId end);
// Replaces, from the top down, each part for which `replace` is not null. Subqueries are changed in place.
ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);

}  // namespace nq::sql::tree
