#include <algorithm>

#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/grouping.h"
#include "sql/analyzer/queries.h"
#include "sql/functions/function.h"
#include "sql/functions/operator_names.h"
#include "sql/functions/row_pattern.h"

// The input is numbered and read twice: once to find each partition's matches, and once to join the matched
// rows, which the measures then aggregate.
namespace nq::sql {
namespace {

using ast::ExprKind;
using ast::Pattern;
using Intercept = std::function<ExprPtr(const ast::Expr&, const Scope&)>;

// Google's limit: the bound of a quantifier in `MATCH_RECOGNIZE`
constexpr int64_t kLargestBound = 10'000;
// Limit: steps of its pattern, with the repeats written out
constexpr size_t kMostInstructions = 100'000;

ExprPtr Number(int64_t value) { return tree::Literal(Value::Int64(value)); }
ExprPtr Text(std::string value) { return tree::Literal(Value::String(std::move(value))); }

std::string CalledName(const ast::Expr& expr) {
  return expr.kind == ExprKind::kCall ? AsciiUpper(Join(expr.call->function.parts, ".")) : "";
}

std::optional<size_t> FindDefinition(const ast::MatchRecognize& match, std::string_view name) {
  for (size_t i = 0; i < match.definitions.size(); ++i) {
    if (EqualsIgnoreCase(match.definitions[i].alias.text, name)) return i;
  }
  return std::nullopt;
}

class PatternCompiler {
 public:
  PatternCompiler(const ast::MatchRecognize& match, Position position, const Scope& scope)
      : match_(match), position_(position), scope_(scope), used_(match.definitions.size()) {}

  ExprPtr Run() {
    Compile(match_.pattern);
    Emit(row_pattern::kAccept);
    for (size_t i = 0; i < used_.size(); ++i) {
      const ast::Name& name = match_.definitions[i].alias;
      if (FindDefinition(match_, name.text) != i) {
        throw QueryError("Pattern variable " + name.text + " is defined multiple times", name.position);
      }
      if (!used_[i])
        throw QueryError("Pattern variable " + name.text + " is defined but not used in the pattern",
                         name.position);
    }
    std::vector<Value> values;
    values.reserve(program_.size());
    for (const int64_t word : program_) values.push_back(Value::Int64(word));
    return tree::Literal(Value(Type::Array(TypeKind::kInt64), std::move(values)));
  }

 private:
  int64_t Next() const { return static_cast<int64_t>(program_.size() / row_pattern::kInstructionSize); }

  int64_t Emit(row_pattern::Code code, int64_t operand = 0) {
    program_.insert(program_.end(), {code, operand, 0});
    return Next() - 1;
  }

  // Makes the split at `at` choose between the instruction after it and the next to be emitted.
  void CloseSplit(int64_t at, bool prefers_skip) {
    program_[at * row_pattern::kInstructionSize + 1] = prefers_skip ? Next() : at + 1;
    program_[at * row_pattern::kInstructionSize + 2] = prefers_skip ? at + 1 : Next();
  }

  int64_t Bound(const ast::Expr& expr) const {
    const int64_t bound = ResolveCount(expr, "A quantifier's bound", scope_);
    if (bound > kLargestBound)
      throw QueryError("A quantifier's bound cannot be greater than 10000", expr.position);
    return bound;
  }

  void CompileRepeat(const Pattern& repeat) {
    const int64_t min = Bound(*repeat.min);
    const int64_t max = repeat.max ? Bound(*repeat.max) : min + 1;
    if (min > max)
      throw QueryError("A quantifier's lower bound cannot be greater than its upper bound",
                       repeat.symbol.position);
    for (int64_t i = 0; i < min; ++i) Compile(repeat.parts[0]);
    std::vector<int64_t> splits;
    // With no repeats the operand is still checked, and jumped over.
    for (int64_t i = min; i < std::max<int64_t>(max, 1); ++i) {
      splits.push_back(Emit(max == 0 ? row_pattern::kJump : row_pattern::kSplit));
      Compile(repeat.parts[0]);
    }
    if (!repeat.max) Emit(row_pattern::kJump, splits[0]);
    for (const int64_t split : splits) CloseSplit(split, repeat.reluctant || max == 0);
  }

  void CompileAlternatives(const std::vector<Pattern>& parts) {
    std::vector<int64_t> exits;
    for (size_t i = 0; i + 1 < parts.size(); ++i) {
      const int64_t split = Emit(row_pattern::kSplit);
      Compile(parts[i]);
      exits.push_back(Emit(row_pattern::kJump));
      CloseSplit(split, /*prefers_skip=*/false);
    }
    Compile(parts.back());
    for (const int64_t exit : exits) CloseSplit(exit, /*prefers_skip=*/true);
  }

  void Compile(const Pattern& pattern) {
    if (++steps_ > kMostInstructions)
      throw QueryError("The MATCH_RECOGNIZE pattern is too complex", position_);
    switch (pattern.kind) {
      case Pattern::kSymbol: {
        const std::optional<size_t> definition = FindDefinition(match_, pattern.symbol.text);
        if (!definition)
          throw QueryError("Pattern variable " + pattern.symbol.text + " is not defined",
                           pattern.symbol.position);
        used_[*definition] = true;
        Emit(row_pattern::kSymbol, static_cast<int64_t>(*definition));
        return;
      }
      case Pattern::kStart:
      case Pattern::kEnd:
        Emit(pattern.kind == Pattern::kStart ? row_pattern::kAtStart : row_pattern::kAtEnd);
        return;
      case Pattern::kRepeat:
        return CompileRepeat(pattern);
      case Pattern::kAlternatives:
        return CompileAlternatives(pattern.parts);
      default:
        for (const Pattern& part : pattern.parts) Compile(part);
    }
  }

  const ast::MatchRecognize& match_;
  const Position position_;
  const Scope& scope_;
  std::vector<bool> used_;
  std::vector<int64_t> program_;
  size_t steps_ = 0;
};

bool UsesLongestMatch(const ast::MatchRecognize& match, const Scope& scope) {
  bool longest = false;
  for (const ast::Option& option : match.options) {
    if (!EqualsIgnoreCase(option.name.text, "use_longest_match")) {
      throw QueryError("Unknown option: " + option.name.text, option.name.position);
    }
    const std::optional<Value> value =
        ResolveConstant(*option.value, TypeKind::kBool, "use_longest_match", scope);
    if (value && value->is_null())
      throw QueryError("use_longest_match must not be NULL", option.value->position)
          .With(Error::Code::kNullArgument);
    longest = value && value->boolean();
  }
  return longest;
}

// The input's columns, then its partition keys, each row's flags and its number.
Output NumberRows(const ast::MatchRecognize& match, const NamedRows& input, const Scope& scope) {
  const Scope inner = scope.With(input.names);
  const std::vector<ExprPtr> partition = ResolvePartitionKeys(match.partition_by, inner.In({"PARTITION BY"}));
  const std::vector<tree::OrderKey> order =
      ResolveOrderKeys(match.order_by, inner.In({"MATCH_RECOGNIZE ORDER BY"}));
  Calls numbering;
  tree::Aggregate counter{.call = Builtin("ROW_NUMBER", {}, scope)};
  for (const ExprPtr& key : partition) counter.window_order.push_back({key});
  counter.window_order.insert(counter.window_order.end(), order.begin(), order.end());
  const ExprPtr number = AddCall(numbering, std::move(counter), scope);

  Calls neighbours;
  const Intercept navigate = [&](const ast::Expr& expr, const Scope& where) -> ExprPtr {
    const std::string name = CalledName(expr);
    if (name != "PREV" && name != "NEXT") return nullptr;
    if (expr.operands.size() > 2) throw QueryError("Too many arguments for " + name, expr.position);
    const ExprPtr call =
        BindWrittenCall(*FindFunction(name == "PREV" ? "LAG" : "LEAD"), expr, where.In({name}));
    return AddCall(neighbours, {.call = call, .partition_by = partition, .window_order = {{number}}}, scope);
  };
  std::vector<ExprPtr> flags;
  for (const ast::Aliased& definition : match.definitions) {
    const ExprPtr holds =
        ResolveCondition(*definition.expr, inner.In({"DEFINE clause", nullptr, nullptr, &navigate}));
    flags.push_back(Builtin("IF", {holds, Text("1"), Text("0")}, scope));
  }
  std::vector<NamedColumn> columns = VisibleColumns(input.names);
  for (const ExprPtr& key : partition) columns.push_back({"", key});
  columns.push_back({"", Builtin("CONCAT", flags, scope)});
  columns.push_back({"", number});
  const RelationPtr numbered = ApplyWindows(input.relation, std::move(numbering.list));
  return MakeOutput(ApplyWindows(numbered, std::move(neighbours.list)), columns, input.first_column, scope);
}

// The aggregates of MEASURES. One that names a pattern variable sees only the rows which that matched.
class Measures {
 public:
  Measures(const ast::MatchRecognize& match, const NameList& names, ExprPtr matched, const Scope& scope)
      : match_(match), names_(names), matched_(std::move(matched)), scope_(scope) {}

  ExprPtr Resolve(const ast::Expr& expr) {
    return ResolveExpr(expr, scope_.With(names_).In({"MEASURES", nullptr, nullptr, &intercept_}));
  }
  ExprPtr Field(row_pattern::Field field) const { return tree::FieldAt(matched_, field); }

  Calls calls;

 private:
  ExprPtr ResolvePart(const ast::Expr& expr, const Scope& scope) {
    if (expr.kind == ExprKind::kField && expr.operands[0]->kind == ExprKind::kName)
      return ResolveQualified(expr);
    if (expr.kind != ExprKind::kCall || &expr == aggregate_) return nullptr;
    const std::string name = CalledName(expr);
    if (expr.operands.empty() && name == "MATCH_NUMBER") return Field(row_pattern::kMatchNumber);
    if (expr.operands.empty() && name == "MATCH_ROW_NUMBER") return Field(row_pattern::kRowInMatch);
    if (expr.operands.empty() && name == "CLASSIFIER") {
      std::vector<ExprPtr> labels;
      for (const ast::Aliased& definition : match_.definitions) labels.push_back(Text(definition.alias.text));
      return Builtin(op::kOffset, {MakeArray(TypeKind::kString, labels, {}), Field(row_pattern::kDefinition)},
                     scope);
    }
    const Function* function = FindFunction(name);
    const bool picks = name == "FIRST" || name == "LAST";
    const auto routine = function ? nullptr : scope.resolver->FindRoutine(expr.call->function.parts);
    const bool aggregates = function ? function->kind == FunctionKind::kAggregate
                                     : routine && routine->kind == Routine::Kind::kAggregate;
    if (!picks && !aggregates) return nullptr;
    if (aggregate_) throw QueryError("Aggregations of aggregations are not allowed", expr.position);
    aggregate_ = &expr;
    variable_.reset();
    Calls own;
    const Scope inside = scope.In({"MEASURES", &own, nullptr, &intercept_});
    ExprPtr result = picks ? Pick(expr, name, inside) : ResolveExpr(expr, inside);
    aggregate_ = nullptr;
    calls.selections.insert(calls.selections.end(), own.selections.begin(), own.selections.end());
    const ExprPtr is_seen = Builtin(
        variable_ ? op::kEqual : op::kGreaterOrEqual,
        {Field(row_pattern::kDefinition), Number(static_cast<int64_t>(variable_.value_or(0)))}, scope);
    for (tree::Aggregate& call : own.list) {
      call.filter = AllOf({call.filter, is_seen}, scope);
      if (!picks && call.call->signature && call.call->signature->function->has(kOrderBy) && !call.distinct)
        call.order_by.push_back({Field(row_pattern::kRow)});
      calls.list.push_back(std::move(call));
    }
    return result;
  }

  ExprPtr ResolveQualified(const ast::Expr& expr) {
    const std::string& qualifier = expr.operands[0]->text;
    const std::optional<size_t> variable = FindDefinition(match_, qualifier);
    if (!variable) return nullptr;
    if (!aggregate_)
      throw QueryError("Pattern variable " + qualifier + " can only be used inside an aggregate",
                       expr.position);
    if (variable_ && variable_ != variable) {
      throw QueryError("An aggregate in MEASURES cannot use more than one pattern variable", expr.position);
    }
    variable_ = variable;
    ExprPtr column = FindColumn(names_, expr.text, expr.op_position);
    if (!column) throw QueryError("Name " + expr.text + " not found inside " + qualifier, expr.op_position);
    return column;
  }

  // FIRST and LAST.
  ExprPtr Pick(const ast::Expr& expr, const std::string& name, const Scope& scope) const {
    if (expr.operands.size() != 1) throw QueryError(name + " takes exactly one argument", expr.position);
    const ExprPtr boxed = MakeStruct({{"", Typed(ResolveExpr(*expr.operands[0], scope))}}, expr.position);
    const ExprPtr list = AddCall(*scope.clause.aggregates,
                                 {.call = Builtin("ARRAY_AGG", {boxed}, scope),
                                  .order_by = {{Field(row_pattern::kRow), name == "LAST"}},
                                  .limit = 1},
                                 scope);
    return tree::FieldAt(Builtin(op::kSafeOffset, {list, Number(0)}, scope), 0);
  }

  const ast::MatchRecognize& match_;
  const NameList& names_;
  const ExprPtr matched_;
  const Scope& scope_;
  const Intercept intercept_ = [this](const ast::Expr& expr, const Scope& scope) {
    return ResolvePart(expr, scope);
  };
  const ast::Expr* aggregate_ = nullptr;  // whose arguments are being resolved
  std::optional<size_t> variable_;        // that they name
};

}  // namespace

Output ResolveMatchRecognize(const ast::FromItem& item, const NamedRows& input, const Scope& scope) {
  const ast::MatchRecognize& match = *item.match;
  const Output numbered = NumberRows(match, input, scope);
  NamedQuery table = DeclareQuery(numbered, scope);
  const size_t width = numbered.columns.size() - match.partition_by.size() - 2;

  const ColumnId first_column = scope.analysis->column_count;
  const Output scan = ReadNamedQuery(table, item.position, scope);
  const ExprPtr& number = scan.columns.back().value;
  Grouping partitions(scope, first_column, scope.analysis->column_count);
  std::vector<ExprPtr> keys;
  keys.reserve(match.partition_by.size());
  for (size_t i = 0; i < match.partition_by.size(); ++i)
    keys.push_back(partitions.Key(partitions.AddKey(scan.columns[width + i].value)));
  Calls totals;
  const ExprPtr flags =
      AddCall(totals,
              {.call = Builtin("STRING_AGG", {scan.columns[width + keys.size()].value, Text("")}, scope),
               .order_by = {{number}}},
              scope);
  const ExprPtr count = AddCall(totals, {.call = Builtin("COUNT", {number}, scope)}, scope);
  const ExprPtr first = AddCall(totals, {.call = Builtin("MIN", {number}, scope)}, scope);
  const Unnested matched = Unnest(Builtin(row_pattern::kFunction,
                                          {PatternCompiler(match, item.position, scope).Run(), flags, count,
                                           tree::Literal(Value::Bool(match.overlapping)),
                                           tree::Literal(Value::Bool(UsesLongestMatch(match, scope)))},
                                          scope),
                                  scope);
  RelationPtr relation =
      tree::Join(tree::JoinKind::kInner, partitions.Aggregate(scan.relation, std::move(totals)),
                 matched.relation, nullptr, /*lateral=*/true);

  const Output rows = ReadNamedQuery(table, item.position, scope);
  const ExprPtr wanted = Builtin(op::kAdd, {first, tree::FieldAt(matched.element, row_pattern::kRow)}, scope);
  relation = tree::Join(tree::JoinKind::kLeft, relation, rows.relation,
                        Builtin(op::kEqual, {wanted, rows.columns.back().value}, scope));
  // A partition's column has its value even in an empty match.
  std::vector<NamedColumn> visible(rows.columns.begin(),
                                   rows.columns.begin() + static_cast<ptrdiff_t>(width));
  for (size_t i = 0; i < width; ++i) {
    for (size_t key = 0; key < keys.size(); ++key) {
      if (SameExpr(*numbered.columns[i].value, *numbered.columns[width + key].value))
        visible[i].value = keys[key];
    }
  }
  NameList names = NamesOf(visible);
  if (input.names.ranges().size() == 1)
    names.AddRange({input.names.ranges()[0].name, std::make_shared<NameList>(names)}, {});

  Grouping matches(scope, first_column, scope.analysis->column_count);
  Measures measures(match, names, matched.element, scope);
  std::vector<NamedColumn> columns;
  for (size_t i = 0; i < keys.size(); ++i)
    columns.push_back({ImplicitAlias(*match.partition_by[i]), matches.Key(matches.AddKey(keys[i]))});
  matches.AddKey(measures.Field(row_pattern::kMatchNumber));
  for (const ast::Aliased& measure : match.measures) {
    columns.push_back(
        {measure.alias.text, matches.Regroup(measures.Resolve(*measure.expr), "MEASURES expression")});
  }
  RelationPtr with =
      tree::MakeRelation(Relation::kWith, matches.Aggregate(relation, std::move(measures.calls)));
  with->ctes.push_back({table.id, numbered.relation});
  return MakeOutput(with, columns, first_column, scope);
}

}  // namespace nq::sql
