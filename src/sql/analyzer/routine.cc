#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/grouping.h"
#include "sql/analyzer/queries.h"
#include "sql/parser/parser.h"

// Views and SQL routines, whose text is analysed in the place of each use.
namespace nq::sql {
namespace {

// Holds one level of views or of calls, and bounds all the text that one statement expands to.
class Expansion {
 public:
  Expansion(Analysis& analysis, bool is_view, const std::string& text, Position position)
      : depth_(is_view ? analysis.view_depth : analysis.call_depth) {
    const int limit = is_view ? limits::kViewDepth : limits::kCallDepth;
    if (depth_ >= limit) {
      throw QueryError(std::string("Too many levels of nested ") + (is_view ? "views" : "functions") +
                           ", or a cycle among them: the limit is " + std::to_string(limit),
                       position);
    }
    // A tree is far larger than its text, so even a short body counts for much.
    analysis.expanded_bytes += 1024 + 16 * text.size();
    if (analysis.expanded_bytes > limits::kExpandedSqlBytes) {
      throw Error(
          Reason::kResourcesExceeded,
          "Resources exceeded during query execution: Not enough resources for query planning - too many "
          "subqueries or query is too complex.");
    }
    ++depth_;
  }
  ~Expansion() { --depth_; }
  Expansion(const Expansion&) = delete;
  Expansion& operator=(const Expansion&) = delete;

 private:
  int& depth_;
};

// The scope of a routine's body, for its use at that position.
Scope BodyScope(const Routine& routine, Position position, const Scope& scope) {
  Scope inner = StoredScope(routine.names, scope);
  inner.source =
      &routine == scope.analysis->defined
          ? scope.source
          : scope.analysis->trail.Enter("function", routine.name, routine.body, {scope.source, position});
  inner.holds_arguments = true;
  return inner;
}

// The position in an error is then known to be one in the scope's own text.
template <typename Resolve>
auto InOwnText(const Scope& scope, const Resolve& resolve) {
  try {
    return resolve();
  } catch (const Error& error) {
    if (error.position) scope.analysis->trail.NoteFailure(error, {scope.source, *error.position});
    throw;
  }
}

Error NoMatchingSignature(const Routine& routine, const std::vector<TableArgument>& arguments,
                          Position position) {
  std::vector<std::string> given;
  std::vector<std::string> wanted;
  given.reserve(arguments.size());
  wanted.reserve(routine.parameters.size());
  for (const TableArgument& argument : arguments)
    given.push_back(argument.table ? "TABLE" : TypeName(*argument.value));
  for (const Routine::Parameter& parameter : routine.parameters) {
    wanted.push_back(parameter.is_table ? "TABLE" : parameter.type ? parameter.type->ToString() : "ANY");
  }
  return QueryError("No matching signature for function " + routine.name +
                        (given.empty() ? " with no arguments" : "\n  Argument types: " + Join(given, ", ")) +
                        "\n  Signature: " + routine.name + "(" + Join(wanted, ", ") + ")",
                    position);
}

// The arguments in the order of the parameters, with values converted to their types.
std::vector<TableArgument> MatchArguments(const Routine& routine, const std::vector<TableArgument>& arguments,
                                          Position position, const Scope& scope) {
  if (arguments.size() != routine.parameters.size()) throw NoMatchingSignature(routine, arguments, position);
  std::vector<std::string> names;
  names.reserve(arguments.size());
  for (const Routine::Parameter& parameter : routine.parameters) names.push_back(parameter.name);
  std::vector<TableArgument> matched;
  for (const TableArgument* argument :
       ArrangeArguments(arguments, names, names.size(), routine.name, position)) {
    const Routine::Parameter& parameter = routine.parameters[matched.size()];
    TableArgument& copy = matched.emplace_back(*argument);
    if (parameter.is_table != copy.table.has_value() ||
        (copy.value && parameter.type && !Coerces(*copy.value, *parameter.type))) {
      throw NoMatchingSignature(routine, arguments, position);
    }
    if (copy.value)
      copy.value = Typed(parameter.type ? Coerce(copy.value, *parameter.type, scope) : copy.value);
  }
  return matched;
}

// The columns that `wanted`, a STRUCT, names, in its types.
Output PickColumns(const Output& table, const Type& wanted, const std::string& what, Position position,
                   const Scope& scope) {
  Output picked = SpreadFields(table, scope);
  const NameList names = NamesOf(std::exchange(picked.columns, {}));
  std::vector<Type> types;
  for (const StructField& field : wanted.fields()) {
    if (names.Find(field.name).size() != 1)
      throw QueryError("Required column " + field.name + " not found in " + what, position);
    const NamedColumn& column = names.columns()[names.Find(field.name)[0]];
    if (!Coerces(*Origin(column), field.type)) {
      throw QueryError("Column " + field.name + " in " + what + " has type " + TypeName(*column.value) +
                           ", which does not coerce to " + field.type.ToString(),
                       position);
    }
    picked.columns.push_back(column);
    types.push_back(field.type);
  }
  picked.value_table = false;
  return Convert(picked, types, scope);
}

ExprPtr ResolveBody(const Routine& routine, const NameList& arguments, Position position,
                    const Scope& scope) {
  const Expansion expansion(*scope.analysis, /*is_view=*/false, routine.body, position);
  Scope inner = BodyScope(routine, position, scope);
  inner.names = &arguments;
  inner.clause = {"SQL function body",
                  routine.kind == Routine::Kind::kAggregate ? scope.clause.aggregates : nullptr};
  const ExprPtr body = InOwnText(inner, [&] {
    return ResolveExpr(*ParseExpressionText(routine.body), inner,
                       routine.result ? &*routine.result : nullptr);
  });
  if (!routine.result) return Typed(body);
  if (!Coerces(*body, *routine.result)) {
    throw QueryError("Function declared to return " + routine.result->ToString() +
                         " but the function body produces incompatible type " + TypeName(*body),
                     position);
  }
  return Typed(Coerce(body, *routine.result, scope));
}

ExprPtr BindArguments(const Routine& routine, const std::vector<TableArgument>& arguments, NameList& bound,
                      Position position, const Scope& scope) {
  const size_t index = bound.columns().size();
  if (index == arguments.size()) return ResolveBody(routine, bound, position, scope);
  const auto rest = [&](const ExprPtr& value) {
    bound.Add({routine.parameters[index].name, value});
    return BindArguments(routine, arguments, bound, position, scope);
  };
  // An aggregate's arguments are evaluated for each row, below the call.
  return routine.kind == Routine::Kind::kAggregate ? rest(arguments[index].value)
                                                   : Bind(arguments[index].value, scope, rest);
}

Output ResolveTableBody(const Routine& routine, const std::vector<TableArgument>& arguments,
                        Position position, const Scope& scope) {
  NameList values;
  NamedQueries tables;
  std::vector<tree::Cte> ctes;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Routine::Parameter& parameter = routine.parameters[i];
    if (parameter.is_table) {
      const Output table = parameter.type
                               ? PickColumns(*arguments[i].table, *parameter.type,
                                             "argument " + parameter.name, arguments[i].position, scope)
                               : *arguments[i].table;
      ctes.push_back({(tables[AsciiLower(parameter.name)] = DeclareQuery(table, scope)).id, table.relation});
    } else {
      const std::optional<Value> value = ConstantValue(arguments[i].value, scope);
      values.Add({parameter.name, value ? tree::Literal(*value) : arguments[i].value});
    }
  }
  const Expansion expansion(*scope.analysis, /*is_view=*/false, routine.body, position);
  Scope inner = BodyScope(routine, position, scope);
  inner.names = &values;
  inner.queries = &tables;
  Output output = InOwnText(inner, [&] { return ResolveNestedQuery(*ParseQueryText(routine.body), inner); });
  if (routine.result)
    output = PickColumns(output, *routine.result, "the result of " + routine.name, position, scope);
  RelationPtr with = tree::MakeRelation(Relation::kWith, output.relation->inputs[0]);
  with->ctes = std::move(ctes);
  output.relation->inputs[0] = std::move(with);
  return output;
}

// An argument of which only the type is known.
TableArgument Placeholder(const Routine& routine, const Routine::Parameter& parameter, const Scope& scope) {
  if (parameter.is_table) {
    RelationPtr relation = tree::MakeRelation(Relation::kValues);
    return {.table = MakeOutput(relation, MakeColumns(*relation, parameter.type->fields(), scope), 0, scope)};
  }
  auto value = tree::Reference(scope.analysis->NewColumn(), *parameter.type);
  value->text = "argument " + parameter.name;
  value->constant = routine.kind != Routine::Kind::kAggregate || parameter.not_aggregate;
  scope.analysis->arguments[value->column] = nullptr;
  return {.value = std::move(value)};
}

}  // namespace

Scope StoredScope(const std::shared_ptr<NameResolver>& names, const Scope& scope) {
  return {.analysis = scope.analysis, .resolver = names ? names.get() : scope.resolver};
}

std::vector<const TableArgument*> ArrangeArguments(const std::vector<TableArgument>& arguments,
                                                   const std::vector<std::string>& parameters,
                                                   size_t required, const std::string& function,
                                                   Position position) {
  std::vector<const TableArgument*> arranged(parameters.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const TableArgument& argument = arguments[i];
    const auto named = [&](const std::string& name) { return EqualsIgnoreCase(name, argument.name); };
    const size_t place = argument.name.empty()
                             ? i
                             : std::find_if(parameters.begin(), parameters.end(), named) - parameters.begin();
    if (place >= parameters.size()) {
      throw QueryError(argument.name.empty() ? "Too many arguments for " + function
                                             : "Named argument " + argument.name +
                                                   " not found in signature for call to function " + function,
                       argument.position);
    }
    if (arranged[place])
      throw QueryError("Duplicate argument " + parameters[place] + " in call to " + function,
                       argument.position);
    arranged[place] = &argument;
  }
  for (size_t i = 0; i < required; ++i) {
    if (!arranged[i])
      throw QueryError("Call to " + function + " is missing the argument " + parameters[i], position);
  }
  return arranged;
}

ExprPtr CallRoutine(const Routine& routine, const ast::Expr& expr, bool safe, const Scope& scope) {
  if (routine.kind == Routine::Kind::kTable) {
    throw QueryError("Table-valued function is not expected here: " + routine.name, expr.position);
  }
  if (routine.kind == Routine::Kind::kAggregate && !scope.clause.aggregates) {
    throw QueryError(
        "Aggregate function " + routine.name + " not allowed in " + std::string(scope.clause.name),
        expr.position);
  }
  // Refuses: `SAFE.` on a user-defined function
  if (safe)
    throw QueryError("SAFE. is not supported for the user-defined function " + routine.name, expr.position);
  std::vector<TableArgument> written;
  for (const ast::ExprPtr& operand : expr.operands) {
    const bool named = operand->kind == ast::ExprKind::kNamedArgument;
    const size_t index = written.size();
    const bool typed = !named && index < routine.parameters.size() && routine.parameters[index].type;
    written.push_back({.name = named ? operand->text : "",
                       .position = operand->position,
                       .value = ResolveExpr(named ? *operand->operands[0] : *operand, scope,
                                            typed ? &*routine.parameters[index].type : nullptr)});
  }
  const std::vector<TableArgument> arguments = MatchArguments(routine, written, expr.position, scope);
  std::vector<ExprPtr> values;
  for (const TableArgument& argument : arguments) {
    if (routine.parameters[values.size()].not_aggregate && !argument.value->constant) {
      throw QueryError("A NOT AGGREGATE argument of " + routine.name + " must be constant",
                       argument.position);
    }
    values.push_back(argument.value);
  }
  const auto origin = std::make_shared<const tree::RoutineCall>(routine.name, values);
  if (!routine.lower) {
    NameList bound;
    auto result = std::make_shared<Expr>(*BindArguments(routine, arguments, bound, expr.position, scope));
    result->origin = origin;
    return result;
  }
  auto call = ExternalCall(routine, std::move(values), expr.position, scope);
  call->origin = origin;
  if (routine.kind == Routine::Kind::kScalar) return call;
  return AddCall(*scope.clause.aggregates, {.call = std::move(call)}, scope);
}

std::shared_ptr<Expr> ExternalCall(const Routine& routine, std::vector<ExprPtr> args, Position position,
                                   const Scope& scope) {
  auto call = tree::MakeExpr(Expr::kExternal, *routine.result, std::move(args), position);
  call->lower = routine.lower;
  call->place = {scope.source, position};
  call->constant = false;
  call->calls_out = routine.calls_out;
  call->may_fail = routine.kind == Routine::Kind::kScalar;
  call->is_volatile |= call->may_fail && routine.is_volatile;
  return call;
}

Output CallTableRoutine(const Routine& routine, const std::vector<TableArgument>& arguments,
                        Position position, const Scope& scope) {
  return ResolveTableBody(routine, MatchArguments(routine, arguments, position, scope), position, scope);
}

Output ExpandView(const TableSource& view, Position position, const Scope& scope) {
  const Expansion expansion(*scope.analysis, /*is_view=*/true, view.view_query, position);
  Scope inner = StoredScope(view.names, scope);
  inner.source = scope.analysis->trail.Enter("view", view.name, view.view_query, {scope.source, position});
  Output output = SpreadFields(
      InOwnText(inner, [&] { return ResolveQuery(*ParseQueryText(view.view_query), inner); }), scope);
  if (view.schema.size() != output.columns.size()) return output;
  for (size_t i = 0; i < view.schema.size(); ++i) output.columns[i].name = view.schema[i].name;
  return output;
}

Type AnalyzeRoutine(const Routine& routine, const Environment& environment) {
  Analysis analysis(environment);
  analysis.defined = &routine;
  Calls aggregates;
  const Scope scope = RootScope(analysis).In({"SQL function body", &aggregates});
  std::vector<TableArgument> arguments;
  arguments.reserve(routine.parameters.size());
  for (const Routine::Parameter& parameter : routine.parameters)
    arguments.push_back(Placeholder(routine, parameter, scope));
  if (routine.kind == Routine::Kind::kTable) {
    return Type::Struct(
        FieldsOf(SpreadFields(ResolveTableBody(routine, arguments, {}, scope), scope).columns));
  }
  const Grouping grouping(scope, 0, analysis.column_count);
  NameList bound;
  return grouping.Regroup(BindArguments(routine, arguments, bound, {}, scope), "Function body")->type;
}

}  // namespace nq::sql
