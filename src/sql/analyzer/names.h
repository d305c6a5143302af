#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "types/schema.h"
#include "types/value.h"

// What the analyzer asks of the catalog and of a running script.
namespace nq::sql {

class NameResolver;
struct ModelCall;
struct ModelPlan;
using NamePath = std::vector<std::string>;

// Rows that a query can read: `relation` or, if it is not empty, `view_query`.
struct TableSource {
  std::string name;  // for messages, and for the caller to know it again
  Schema schema;
  // Engine SQL that can follow FROM and take an alias: a name, a call, or a query in parentheses. Its columns
  // are c0, c1, ...: the schema's, then the pseudo-columns. It may have more, under other names.
  std::string relation;
  std::vector<StructField> pseudo_columns;  // read by name, skipped by `*`
  std::string row_filter;                   // GoogleSQL over the columns; other rows are not seen

  struct VectorIndex {
    std::string column;
    std::string distance_type;
  };
  std::optional<VectorIndex> vector_index;  // if BigQuery would search with it

  // GoogleSQL, analysed in place. If `schema` is not empty, it renames the columns.
  std::string view_query;
  // Resolves the names in `view_query` and `row_filter`; if null, the resolver that gave this source does.
  std::shared_ptr<NameResolver> names;
};

// A function or table function that a user made.
struct Routine {
  enum class Kind { kScalar, kAggregate, kTable };
  struct Parameter {
    std::string name;
    std::optional<Type> type;  // nothing for ANY TYPE; for a table, a STRUCT of the columns that it must have
    bool is_table = false;
    bool not_aggregate = false;
  };

  std::string name;
  Kind kind = Kind::kScalar;
  std::vector<Parameter> parameters;
  std::optional<Type> result;  // nothing: the body's; for a table function, a STRUCT of its columns
  std::string body;            // GoogleSQL: an expression, or the query of a table function
  // In place of a body: the engine SQL of a call, from that of its arguments. `result` must be given.
  std::function<std::string(const std::vector<std::string>& arguments)> lower;
  bool is_volatile = false;             // of such a call
  bool calls_out = false;               // to a remote function's endpoint, or to a model
  std::shared_ptr<NameResolver> names;  // as in TableSource
};

// A call of AI.GENERATE or another scalar AI function.
struct AiCall {
  std::string function;  // in capitals
  Position position;
  std::vector<Type> inputs;                             // of the arguments that rows give
  std::vector<std::pair<std::string, Value>> settings;  // the constant ones that are given, by name
};

// A call of APPENDS or CHANGES. Its times are TIMESTAMPs.
struct ChangeQuery {
  NamePath table;
  bool appends_only = false;
  std::optional<int64_t> start;
  std::optional<int64_t> end;
};

class NameResolver {
 public:
  virtual ~NameResolver() = default;

  // Throws if there is no such table. `as_of` is the TIMESTAMP of FOR SYSTEM_TIME AS OF.
  virtual TableSource FindTable(const NamePath& path, std::optional<int64_t> as_of, Position position) = 0;
  // Asked for names that are not built in. Null if there is none.
  virtual std::shared_ptr<const Routine> FindRoutine(const NamePath& /*path*/) { return nullptr; }
  // A table function of constant arguments that the caller provides, such as EXTERNAL_QUERY. Asked last.
  virtual std::optional<TableSource> CallTableFunction(const NamePath& /*path*/,
                                                       const std::vector<Value>& /*arguments*/,
                                                       Position /*position*/) {
    return std::nullopt;
  }
  virtual TableSource FindChanges(const ChangeQuery& /*query*/, Position position) {
    throw QueryError("Change history cannot be read here", position);
  }
  // How a table function of a model makes its rows. Throws if there is no such model, or it has no such
  // function.
  virtual std::shared_ptr<const ModelPlan> PlanModelCall(const NamePath& /*model*/,
                                                         const ModelCall& /*call*/) {
    throw QueryError("A model cannot be used here");
  }
  // A script's variable, and @@name. Names come as they were written.
  virtual std::optional<Value> FindVariable(std::string_view /*name*/) { return std::nullopt; }
  virtual std::optional<Value> FindSystemVariable(std::string_view /*name*/) { return std::nullopt; }
  // A function of the call's inputs.
  virtual Routine PlanAiCall(const AiCall& call) {
    throw QueryError(call.function + " cannot be used here", call.position);
  }
  // Keeps an object alive for as long as the statement may run.
  virtual void Keep(const std::shared_ptr<void>& /*object*/) {
    throw QueryError("This function cannot be used here");
  }
};

struct Expression;

class ConstantEvaluator {
 public:
  virtual ~ConstantEvaluator() = default;
  // Runs LowerExpression(expression) in the engine. Not asked about literals and parameters.
  virtual Value Evaluate(const Expression& expression) = 0;
};

// The types that their uses give them, by name or, for one that has none, by "?" and its number.
using UndeclaredParameters = std::map<std::string, Type>;

// A query's parameters. Names match in any case.
struct Parameters {
  std::vector<std::pair<std::string, Value>> named;
  std::vector<Value> positional;
  std::shared_ptr<UndeclaredParameters>
      undeclared;  // if set, one that is not given is noted here, and is NULL
};

}  // namespace nq::sql
