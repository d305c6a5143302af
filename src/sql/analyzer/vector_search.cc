#include <fmt/format.h>

#include <algorithm>

#include "base/json_fields.h"
#include "base/notices.h"
#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/queries.h"
#include "sql/functions/numbered.h"
#include "sql/functions/operator_names.h"
#include "sql/functions/vectors/search.h"
#include "sql/tree/free_columns.h"

// VECTOR_SEARCH, which is always exact.
namespace nq::sql {
namespace {

using vectors::Metric;

const Type kVectorType = Type::Array(TypeKind::kFloat64);

// Rows, and which of their columns holds the vectors.
struct VectorTable {
  const NamedColumn& vector() const { return rows.columns[searched]; }

  Output rows;
  size_t searched = 0;
};

class SearchArguments {
 public:
  SearchArguments(const std::vector<TableArgument>& arguments, Position position, const Scope& scope)
      : scope_(scope),
        position_(position),
        given_(ArrangeArguments(arguments, kNames, 2, "VECTOR_SEARCH", position)) {
    if (has_query_table() == (given_[kQueryValue] != nullptr) || (!has_query_table() && given_[kQueryColumn]))
      throw QueryError("VECTOR_SEARCH takes either a query table or query_value", position);
  }

  bool has_query_table() const { return given_[kQueryTable] != nullptr; }

  VectorTable Base() const {
    const Output rows = Table(kBase);
    const std::optional<Value> name = Constant(kColumn, TypeKind::kString);
    return Searched(rows, name ? name->string() : OnlyVector(rows), "base table");
  }

  VectorTable Queries(const std::string& base_column) const {
    if (!has_query_table()) {
      const ExprPtr& value = given_[kQueryValue]->value;
      if (!value || !Coerces(*value, kVectorType)) throw Fault(kQueryValue, "an ARRAY<FLOAT64>");
      return {MakeOutput(tree::MakeRelation(Relation::kSingleRow),
                         {{"query_value", Typed(Coerce(value, kVectorType, scope_))}},
                         scope_.analysis->column_count, scope_)};
    }
    const Output rows = Table(kQueryTable);
    const std::optional<Value> name = Constant(kQueryColumn, TypeKind::kString);
    const bool shares_name = !NamesOf(rows.columns).Find(base_column).empty();
    return Searched(rows, name ? name->string() : shares_name ? base_column : OnlyVector(rows), "query data");
  }

  int64_t TopK() const { return Constant(kTopK, TypeKind::kInt64).value_or(Value::Int64(10)).int64(); }

  // An index gives its own type, if BigQuery would use it.
  Metric MetricFor(const VectorTable& base) const {
    const auto& indexed = scope_.analysis->indexed_distances;
    const auto index = UsesBruteForce() ? indexed.end() : indexed.find(base.vector().value->column);
    const std::string name =
        AsciiUpper(Constant(kDistanceType, TypeKind::kString)
                       .value_or(Value::String(index == indexed.end() ? "EUCLIDEAN" : index->second))
                       .string());
    if (name == "EUCLIDEAN") return Metric::kEuclidean;
    if (name == "COSINE") return Metric::kCosine;
    if (name == "DOT_PRODUCT") return Metric::kDotProduct;
    throw QueryError(
        "The distance_type of VECTOR_SEARCH must be EUCLIDEAN, COSINE or DOT_PRODUCT, not " + name,
        position_);
  }

 private:
  enum Index { kBase, kColumn, kQueryTable, kQueryColumn, kTopK, kDistanceType, kOptions, kQueryValue };
  static inline const std::vector<std::string> kNames = {
      "base_table", "column_to_search", "query_table", "query_column_to_search",
      "top_k",      "distance_type",    "options",     "query_value"};

  Error Fault(Index index, const std::string& wanted) const {
    return QueryError(fmt::format("Argument {} of VECTOR_SEARCH must be {}", kNames[index], wanted),
                      given_[index]->position);
  }

  Output Table(Index index) const {
    if (!given_[index]->table) throw Fault(index, "a table");
    return SpreadFields(*given_[index]->table, scope_);
  }

  // Nothing if it is left out, or is an argument of a routine that is only checked.
  std::optional<Value> Constant(Index index, const Type& type) const {
    if (!given_[index]) return std::nullopt;
    const ExprPtr& given = given_[index]->value;
    if (!given || !given->constant || !Coerces(*given, type))
      throw Fault(index, "a constant " + type.ToString());
    std::optional<Value> value = ConstantValue(Coerce(given, type, scope_), scope_);
    if (value && value->is_null()) throw Fault(index, "a value, not NULL").With(Error::Code::kNullArgument);
    return value;
  }

  std::string OnlyVector(const Output& rows) const {
    const auto is_vector = [](const NamedColumn& column) { return column.value->type == kVectorType; };
    if (std::ranges::count_if(rows.columns, is_vector) == 1)
      return std::ranges::find_if(rows.columns, is_vector)->name;
    throw QueryError(
        "VECTOR_SEARCH cannot tell which column of the query data to search for. Name an ARRAY<FLOAT64> "
        "column in query_column_to_search",
        position_);
  }

  VectorTable Searched(const Output& rows, const std::string& name, const char* what) const {
    const auto is_named = [&](const NamedColumn& column) { return EqualsIgnoreCase(column.name, name); };
    const auto is_vector = [&](const NamedColumn& column) {
      return is_named(column) && column.value->type == kVectorType;
    };
    const auto found = std::ranges::find_if(rows.columns, is_vector);
    if (found != rows.columns.end() && (name.empty() || std::ranges::count_if(rows.columns, is_named) == 1))
      return {rows, static_cast<size_t>(found - rows.columns.begin())};
    throw QueryError(
        fmt::format("The {} of VECTOR_SEARCH must have one column named `{}`, of type ARRAY<FLOAT64>", what,
                    name),
        position_);
  }

  bool UsesBruteForce() const {
    const std::optional<Value> text = Constant(kOptions, TypeKind::kString);
    const Json options = Json::parse(text ? text->string() : "{}", nullptr, /*allow_exceptions=*/false);
    if (!options.is_object()) throw Fault(kOptions, "a JSON object");
    for (const auto& option : options.items()) {
      const Json& value = option.value();
      if (option.key() == "use_brute_force"
              ? value.is_boolean()
              : option.key() == "fraction_lists_to_search" && value.is_number() && value > 0 && value <= 1)
        continue;
      throw Fault(
          kOptions,
          "a JSON object with use_brute_force, a boolean, or fraction_lists_to_search, between 0 and 1");
    }
    const bool is_forced = options.value("use_brute_force", false);
    if (is_forced && options.size() > 1)
      throw Fault(kOptions, "without fraction_lists_to_search when use_brute_force is true");
    return is_forced;
  }

  const Scope& scope_;
  const Position position_;
  const std::vector<const TableArgument*> given_;
};

// Builds the relation, a step at a time.
class SearchPlan {
 public:
  SearchPlan(VectorTable base, VectorTable queries, int64_t search, Position position, const Scope& scope)
      : scope_(scope),
        position_(position),
        search_(Number(search)),
        base_(std::move(base)),
        queries_(std::move(queries)) {
    RelationPtr numbered = queries_.rows.relation;
    const ExprPtr number = AddRowNumber(numbered, {});
    std::vector<NamedColumn> columns = queries_.rows.columns;
    columns.push_back({"", number});
    queries_.rows = MakeOutput(numbered, columns, 0, scope);
  }

  // Measures each row against each query.
  void MeasureAll(int64_t top_k) {
    rows_ = tree::Join(tree::JoinKind::kInner, base_.rows.relation, queries_.rows.relation, nullptr);
    distance_ =
        Add(rows_, Call(vectors::kSearchDistance, {search_, base_.vector().value, queries_.vector().value}));
    if (top_k >= 0) KeepNearest(queries_.rows.columns.back().value, top_k);
  }

  // Reads the base table once, and ranks only the pairs that a kernel has not ruled out.
  void Sift(int64_t top_k) {
    NamedQuery table = DeclareQuery(queries_.rows, scope_);
    const tree::Cte numbered{.id = table.id, .query = queries_.rows.relation, .is_computed_once = true};
    queries_.rows = ReadNamedQuery(table, position_, scope_);
    RelationPtr start = tree::MakeRelation(Relation::kAggregate, queries_.rows.relation);
    const ExprPtr query =
        Typed(MakeStruct({queries_.rows.columns.back(), {"", queries_.vector().value}}, position_));
    const ExprPtr all = AddAggregate(*start, {.call = Call("ARRAY_AGG", {query})});
    const ExprPtr run = Add(start, Call(vectors::kStartSearch, {search_, all}));

    rows_ = tree::Join(tree::JoinKind::kInner, base_.rows.relation,
                       MakeOutput(start, {{"", run}}, 0, scope_).relation, nullptr);
    const Unnested candidates =
        Unnest(Add(rows_, Call(vectors::kSearchCandidates, {search_, run, base_.vector().value})), scope_);
    rows_ = tree::Join(tree::JoinKind::kInner, rows_, candidates.relation, nullptr, /*lateral=*/true);
    const ExprPtr number = Add(rows_, tree::FieldAt(candidates.element, 0));
    distance_ = Add(rows_, tree::FieldAt(candidates.element, 1));
    KeepNearest(number, top_k);

    queries_.rows = ReadNamedQuery(table, position_, scope_);
    rows_ = tree::MakeRelation(Relation::kWith,
                               tree::Join(tree::JoinKind::kInner, rows_, queries_.rows.relation,
                                          Call(op::kEqual, {number, queries_.rows.columns.back().value})));
    rows_->ctes = {numbered};
  }

  Output Finish(bool shows_query) const {
    std::vector<NamedColumn> query = queries_.rows.columns;
    query.pop_back();
    std::vector<NamedColumn> columns = {{"query", Typed(MakeStruct(query, position_))},
                                        {"base", Typed(MakeStruct(base_.rows.columns, position_))},
                                        {"distance", distance_}};
    if (!shows_query) columns.erase(columns.begin());
    return MakeOutput(rows_, columns, 0, scope_);
  }

 private:
  static ExprPtr Number(int64_t number) { return tree::Literal(Value::Int64(number)); }

  ExprPtr Call(std::string_view function, const std::vector<ExprPtr>& args) const {
    return Builtin(function, args, scope_, position_);
  }

  ExprPtr Add(RelationPtr& rows, const ExprPtr& expr) const {
    ExprPtr column = scope_.NewColumn(expr->type);
    rows = tree::Compute(rows, {{column->column, expr}});
    return column;
  }

  ExprPtr AddAggregate(Relation& step, tree::Aggregate call) const {
    ExprPtr column = scope_.NewColumn(call.call->type);
    call.column = column->column;
    step.aggregates.push_back(std::move(call));
    return column;
  }

  ExprPtr AddRowNumber(RelationPtr& rows, tree::Aggregate window) const {
    window.call = Call("ROW_NUMBER", {});
    rows = tree::MakeRelation(Relation::kWindow, rows);
    return AddAggregate(*rows, std::move(window));
  }

  void KeepNearest(const ExprPtr& query, int64_t top_k) {
    const ExprPtr rank = AddRowNumber(
        rows_, {.partition_by = {query}, .window_order = {{Call("IS_NAN", {distance_})}, {distance_}}});
    rows_ = tree::Filter(rows_, Call(op::kLessOrEqual, {rank, Number(top_k)}));
  }

  const Scope& scope_;
  const Position position_;
  const ExprPtr search_;
  const VectorTable base_;
  VectorTable queries_;  // with their numbers as a last column
  RelationPtr rows_;
  ExprPtr distance_;
};

bool OnlyFilters(const Relation& relation) {
  const auto kind = relation.kind;
  return kind != Relation::kAggregate && kind != Relation::kWindow && kind != Relation::kJoin &&
         kind != Relation::kLimit && (relation.inputs.empty() || OnlyFilters(*relation.inputs[0]));
}

}  // namespace

Output VectorSearch(const std::vector<TableArgument>& arguments, Position position, const Scope& scope) {
  const SearchArguments given(arguments, position, scope);
  const VectorTable base = given.Base();
  const VectorTable queries = given.Queries(base.vector().name);
  if (!OnlyFilters(*base.rows.relation))
    NotifyOfLikelyRefusal("more than SELECT, FROM and WHERE in the base table's query of VECTOR_SEARCH");

  const auto search = std::make_shared<vectors::Search>();
  search->metric = given.MetricFor(base);
  search->top_k = given.TopK();
  search->mismatch = fmt::format(
      "Dimension of column `{}` in the base table does not match the dimension of column `{}` in the query "
      "data.",
      base.vector().name, queries.vector().name);
  scope.resolver->Keep(search);

  SearchPlan plan(base, queries, NumberFor(scope.context(), search), position, scope);
  // In a correlated subquery, the engine mixes the rows of many searches in one batch.
  const bool is_correlated =
      !tree::FreeColumns(*base.rows.relation).empty() || !tree::FreeColumns(*queries.rows.relation).empty();
  if (search->top_k <= 0 || is_correlated) {
    plan.MeasureAll(search->top_k);
  } else {
    plan.Sift(search->top_k);
  }
  return plan.Finish(given.has_query_table());
}

}  // namespace nq::sql
