#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sql/parser/ast.h"

// The syntax tree of statements and scripts. What the catalog keeps as text comes with its text.
namespace nq::sql::ast {

struct Statement;
using Statements = std::vector<Statement>;

enum class Object {
  kSchema,
  kTable,
  kView,
  kMaterializedView,
  kExternalTable,
  kSnapshotTable,
  kConnection,
  kModel,
  kFunction,
  kTableFunction,
  kProcedure,
  kRowAccessPolicy,
  kSearchIndex,
  kVectorIndex,
};
// As in SQL: "MATERIALIZED VIEW".
std::string_view Spelling(Object object);

// What every CREATE starts with.
struct Create {
  Object object = Object::kTable;
  Path name;
  bool or_replace = false;
  bool temporary = false;
  bool if_not_exists = false;
};

struct Column {
  Name name;
  Type type;  // with NOT NULL and OPTIONS; in a view's column list, OPTIONS alone
  std::string default_text;
};

struct Key {
  Name name;
  std::vector<Name> columns;
  std::optional<Path> references;  // nothing for a primary key
  std::vector<Name> referenced_columns;
  Position position;
};

struct TableDefinition {
  std::vector<Column> columns;
  std::vector<Key> keys;
  std::optional<std::string> collation;
  ExprPtr partition_by;
  std::vector<Name> cluster_by;
  std::vector<Option> options;
};

// Where a table's files are, beside its options.
struct FileSource {
  std::optional<Path> connection;
  std::optional<std::vector<Column>> partition_columns;  // empty: inferred
};

struct CreateSchema : Create {
  std::optional<std::string> collation;
  std::vector<Option> options;
};

struct CreateConnection : Create {
  std::vector<Option> options;
};

// Any kind of table or view.
struct CreateTable : Create {
  enum Origin { kNone, kLike, kCopy, kClone };
  TableDefinition definition;
  FileSource files;
  Origin origin = kNone;
  Path source;
  ExprPtr system_time;
  QueryPtr query;
  std::string query_text;
  Position query_position;
};

struct RoutineParameter {
  Name name;
  std::string mode;          // IN, OUT, INOUT or empty
  std::optional<Type> type;  // nothing for ANY TYPE; for a table, a STRUCT of its columns
  bool is_table = false;
  bool not_aggregate = false;
};

struct CreateRoutine : Create {
  bool aggregate = false;
  std::vector<RoutineParameter> parameters;
  std::optional<Type> result;  // for a table function, a STRUCT of its columns
  std::optional<bool> deterministic;
  std::optional<Path> connection;  // of a remote function; its one part may be DEFAULT
  Name language;
  std::vector<Option> options;
  std::string body;
  Position body_position;
};

struct CreateModel : Create {
  std::vector<SelectItem> transform;
  std::string transform_text;
  Position transform_position;
  std::optional<Type> input;  // this and the next are STRUCTs of the columns
  std::optional<Type> output;
  std::optional<Path> connection;  // of REMOTE; its one part may be DEFAULT
  std::vector<Option> options;
  QueryPtr query;
};

struct CreatePolicy : Create {
  Path table;
  std::vector<ExprPtr> grantees;
  std::string filter;
};

struct CreateIndex : Create {
  Path table;
  std::vector<Name> columns;  // empty for ALL COLUMNS
  std::vector<Name> stored;
  std::vector<Option> options;
  std::string text;  // of the whole statement, options and all
};

struct Drop {
  Object object = Object::kTable;
  Path name;   // no parts in DROP ALL ROW ACCESS POLICIES
  Path table;  // of a policy or an index
  bool if_exists = false;
  bool cascade = false;
};

struct AlterAction {
  enum Kind {
    kSetOptions,
    kSetCollation,  // text
    kRename,        // path
    kAddColumn,     // column
    kDropColumn,    // column.name, as all that follow
    kRenameColumn,  // text
    kSetColumnOptions,
    kSetColumnType,     // column.type
    kSetColumnDefault,  // column.default_text, which is empty to drop it
    kDropNotNull,
    kAddKey,
    kDropKey,  // text, which is empty for the primary key
  };
  Kind kind = kSetOptions;
  Position position;
  bool conditional = false;  // IF EXISTS or IF NOT EXISTS
  Column column;
  Key key;
  Path path;
  std::string text;
  std::vector<Option> options;
};

struct Alter {
  Object object = Object::kTable;
  Path name;
  bool if_exists = false;
  std::vector<AlterAction> actions;
};

struct ExportMetadata {
  Path table;
};

struct Truncate {
  Path table;
};

struct Grant {
  bool revoke = false;
  std::vector<Name> roles;
  Object object = Object::kTable;
  Path name;
  std::vector<ExprPtr> members;
};

struct LoadData {
  Position position;
  bool overwrite = false;
  bool temporary = false;
  Path table;
  ExprPtr partitions;  // PARTITIONS(column = value)
  bool overwrite_partitions = false;
  TableDefinition definition;
  std::vector<Option> file_options;
  FileSource files;
};

struct Assert {
  ExprPtr condition;
  std::optional<std::string> description;
};

struct TransactionControl {
  enum Kind { kBegin, kCommit, kRollback };
  Kind kind = kBegin;
};

struct Declare {
  std::vector<Name> names;
  std::optional<Type> type;
  ExprPtr value;
};

struct Set {
  std::vector<Name> names;
  bool tuple = false;
  bool system = false;  // @@name
  ExprPtr value;
};

struct Block {
  Name label;
  Statements body;
  std::optional<Statements> handler;
  Position handler_position;
};

// IF and CASE.
struct Branch {
  struct Arm {
    ExprPtr condition;  // in CASE with a value, what that is compared with
    Statements body;
  };
  ExprPtr value;
  std::vector<Arm> arms;
  Statements otherwise;
  Position else_position;  // or that of the END
};

struct Loop {
  Name label;
  ExprPtr while_condition;
  ExprPtr until_condition;
  Name variable;  // of FOR
  QueryPtr rows;
  Statements body;
};

struct Jump {
  enum Kind { kBreak, kContinue, kReturn };
  Kind kind = kBreak;
  Name label;
};

struct Raise {
  ExprPtr message;
};

struct CallProcedure {
  Path procedure;
  std::vector<ExprPtr> arguments;
};

struct ExecuteImmediate {
  ExprPtr sql;
  std::vector<Name> into;
  std::vector<Aliased> arguments;
};

struct Statement {
  template <typename... Nodes>
  bool Is() const {
    return (std::holds_alternative<Nodes>(node) || ...);
  }

  Position position;
  Range range;
  std::variant<QueryPtr, Dml, ExportData, ExportMetadata, LoadData, CreateSchema, CreateConnection,
               CreateTable, CreateRoutine, CreateModel, CreatePolicy, CreateIndex, Drop, Alter, Truncate,
               Grant, Assert, TransactionControl, Declare, Set, Block, Branch, Loop, Jump, Raise,
               CallProcedure, ExecuteImmediate>
      node;
};

}  // namespace nq::sql::ast

namespace nq::sql {

// One or more statements with semicolons between. Checks that labels, jumps and declarations are in place.
ast::Statements ParseScript(std::string_view text);

}  // namespace nq::sql
