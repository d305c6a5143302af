#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/models.h"
#include "sql/analyzer/queries.h"
#include "sql/analyzer/transform.h"
#include "sql/parser/parser.h"

// The table functions of models, whose plans are analysed in the place of each use.
namespace nq::sql {
namespace {

// No user's column can have such a name.
std::string InputName(size_t index) { return fmt::format("$input{}", index); }
std::string FeatureName(size_t index) { return fmt::format("$feature{}", index); }

class PlanNames final : public NameResolver {
 public:
  explicit PlanNames(const ModelPlan& plan) : plan_(plan) {}

  TableSource FindTable(const NamePath& path, std::optional<int64_t> /*as_of*/,
                        Position /*position*/) override {
    throw Internal("a model's plan reads the table " + Join(path, "."));
  }

  std::shared_ptr<const Routine> FindRoutine(const NamePath& path) override {
    const auto found = std::ranges::find(plan_.functions, Join(path, "."), &Routine::name);
    return found == plan_.functions.end() ? nullptr : std::make_shared<Routine>(*found);
  }

 private:
  const ModelPlan& plan_;
};

// While a routine is only checked, a constant may have no value.
void ReadSettings(const ExprPtr& settings, Position position, const Scope& scope, ModelCall& call) {
  if (!settings->constant) throw call.Refusal("The settings must be constant.");
  const std::optional<Value> value = ConstantValue(settings, scope);
  if (!value) return;
  if (value->is_null())
    throw QueryError("The settings cannot be NULL", position).With(Error::Code::kNullArgument);
  if (value->type().is(TypeKind::kArray)) {
    call.array = value;
    return;
  }
  for (const StructField& field : settings->type.fields()) {
    const std::string name = AsciiLower(field.name);
    const Value& item = value->items()[call.settings.size()];
    if (name.empty()) throw call.Refusal("Each field of the settings must have a name.");
    if (std::ranges::count(call.settings, name, &std::pair<std::string, Value>::first) != 0)
      throw call.Refusal("The setting " + name + " is given twice.");
    if (item.is_null())
      throw call.Refusal("The setting " + name + " cannot be NULL.").With(Error::Code::kNullArgument);
    call.settings.emplace_back(name, item);
  }
}

// Returns the table among the arguments, if there is one.
std::optional<Output> ReadModelArguments(const ast::Expr& written, const Output* piped, const Scope& scope,
                                         ModelCall& call) {
  const bool settings_come_first = call.function == "ML.DETECT_ANOMALIES";
  std::optional<Output> table = piped ? std::optional(*piped) : std::nullopt;
  bool has_settings = false;
  for (size_t i = 1; i < written.operands.size(); ++i) {
    const ast::Expr& operand = *written.operands[i];
    const auto misplaced = [&] {
      return call.Refusal(fmt::format("Argument {} is not expected. The arguments are a MODEL, {}.", i + 1,
                                      settings_come_first ? "a STRUCT and a table" : "a table and a STRUCT"));
    };
    if (operand.kind == ast::ExprKind::kTableArgument || operand.kind == ast::ExprKind::kScalarQuery) {
      if (table || has_settings != settings_come_first) throw misplaced();
      table = ResolveQuery(*operand.query, scope);
      continue;
    }
    const ExprPtr settings = ResolveExpr(operand, scope.In({"table-valued function arguments"}));
    if (!settings->type.is(TypeKind::kArray) || call.function != "ML.ROC_CURVE" || call.array) {
      if (std::exchange(has_settings, true) || !settings->type.is(TypeKind::kStruct)) throw misplaced();
    }
    ReadSettings(settings, operand.position, scope, call);
  }
  return table ? std::optional(SpreadFields(*table, scope)) : std::nullopt;
}

std::vector<NamedColumn> PickByName(const std::vector<NamedColumn>& columns,
                                    const std::vector<StructField>& wanted, const ModelCall& call,
                                    const Scope& scope) {
  const NameList names = NamesOf(columns);
  std::vector<NamedColumn> picked;
  for (const auto& [name, type] : wanted) {
    const std::vector<size_t>& found = names.Find(name);
    if (found.empty()) {
      throw call.Refusal(fmt::format("Column {} is not found in the input data to the {} function.", name,
                                     Split(call.function, '.').back()));
    }
    if (found.size() > 1) throw call.Refusal(fmt::format("Column {} is ambiguous in the input data.", name));
    const NamedColumn& column = columns[found[0]];
    if (!Coerces(*Origin(column), type)) {
      throw call.Refusal(fmt::format(
          "Column {} with type {} cannot be converted to type {} from training implicitly according to the "
          "coercion rule.",
          name, TypeName(*column.value), type.ToString()));
    }
    picked.push_back({name, Typed(Coerce(column, type, scope))});
  }
  return picked;
}

// Adds to the relation what the clause needs for the plan's features, and returns them.
std::vector<NamedColumn> TransformedFeatures(const ModelPlan& plan, const ModelCall& call, Output& table,
                                             const Scope& scope) {
  const ResolvedTransform resolved(*plan.transform, scope);
  std::vector<NamedColumn> features = PickByName(resolved.outputs, plan.features, call, scope);
  const std::vector<NamedColumn> inputs = resolved.InputsOf(features);
  std::vector<tree::Computed> computed;
  for (const NamedColumn& given : PickByName(table.columns, FieldsOf(inputs), call, scope))
    computed.push_back({inputs[computed.size()].value->column, given.value});
  table.relation = tree::Compute(table.relation, std::move(computed));
  const std::vector<Value>& statistics = plan.transform->statistics;
  for (NamedColumn& feature : features) {
    feature.value = tree::Rewrite(feature.value, [&](const ExprPtr& part) -> ExprPtr {
      const auto call = std::ranges::find(resolved.fitted.list, part->column, &tree::Aggregate::column);
      if (part->kind != Expr::kColumn || call == resolved.fitted.list.end()) return nullptr;
      return tree::Literal(
          statistics.empty() ? Value::Null(part->type)
                             : Value(part->type, statistics.at(call - resolved.fitted.list.begin()).items()));
    });
  }
  return features;
}

Output WithFeatures(Output table, const ModelPlan& plan, const ModelCall& call, const Scope& scope) {
  std::vector<NamedColumn> columns;
  for (const NamedColumn& column : table.columns)
    columns.push_back({InputName(columns.size()), column.value});
  for (const NamedColumn& feature : plan.transform ? TransformedFeatures(plan, call, table, scope)
                                                   : PickByName(table.columns, plan.features, call, scope))
    columns.push_back({FeatureName(columns.size() - table.columns.size()), feature.value});
  return MakeOutput(table.relation, columns, 0, scope);
}

Output ResolvePlan(const ModelPlan& plan, const ModelCall& call, const std::optional<Output>& table,
                   const Scope& scope) {
  PlanNames names(plan);
  const Scope inner{.analysis = scope.analysis, .resolver = &names};
  const ast::QueryPtr query = ParseQueryText(plan.query);
  if (!table) return ResolveQuery(*query, inner);
  const Output input = WithFeatures(*table, plan, call, inner);
  NamedQueries tables{{"input", DeclareQuery(input, scope)}};
  Output output = ResolveQuery(*query, inner.With(tables));
  RelationPtr with = tree::MakeRelation(Relation::kWith, output.relation->inputs[0]);
  with->ctes = {{tables["input"].id, input.relation}};
  output.relation->inputs[0] = std::move(with);
  const NameList given = NamesOf(input.columns);
  for (NamedColumn& column : output.columns) {
    if (const std::vector<size_t>& found = given.Find(column.name);
        !found.empty() && found[0] < table->columns.size())
      column.name = table->columns[found[0]].name;
  }
  return output;
}

}  // namespace

bool TakesModel(const std::string& name) {
  constexpr auto kNames = std::to_array<std::string_view>({"AI.GENERATE_EMBEDDING",
                                                           "AI.GENERATE_TABLE",
                                                           "AI.GENERATE_TEXT",
                                                           "ML.ARIMA_COEFFICIENTS",
                                                           "ML.ARIMA_EVALUATE",
                                                           "ML.CENTROIDS",
                                                           "ML.CONFUSION_MATRIX",
                                                           "ML.DETECT_ANOMALIES",
                                                           "ML.EVALUATE",
                                                           "ML.EXPLAIN_FORECAST",
                                                           "ML.EXPLAIN_PREDICT",
                                                           "ML.FEATURE_IMPORTANCE",
                                                           "ML.FEATURE_INFO",
                                                           "ML.FORECAST",
                                                           "ML.GENERATE_EMBEDDING",
                                                           "ML.GENERATE_TEXT",
                                                           "ML.GLOBAL_EXPLAIN",
                                                           "ML.PREDICT",
                                                           "ML.PRINCIPAL_COMPONENTS",
                                                           "ML.PRINCIPAL_COMPONENT_INFO",
                                                           "ML.RECOMMEND",
                                                           "ML.RECONSTRUCTION_LOSS",
                                                           "ML.ROC_CURVE",
                                                           "ML.TRAINING_INFO",
                                                           "ML.TRANSFORM",
                                                           "ML.WEIGHTS"});
  return std::ranges::count(kNames, name) != 0;
}

std::string ModelCall::InputColumns() const { return InputColumnsBut({}); }

std::string ModelCall::InputColumnsBut(const std::vector<StructField>& used) const {
  std::vector<std::string> names;
  for (size_t i = 0; input && i < input->size(); ++i) {
    const auto is_this = [&](const StructField& field) {
      return EqualsIgnoreCase(field.name, (*input)[i].name);
    };
    if (std::ranges::none_of(used, is_this)) names.push_back("`" + InputName(i) + "`");
  }
  return Join(names, ", ");
}

std::string ModelCall::Feature(size_t index) { return "`" + FeatureName(index) + "`"; }

Error ModelCall::Refusal(const std::string& message) const {
  return QueryError(fmt::format("Invalid table-valued function {}\n{}", function, message), position);
}

Output CallModel(const ast::FromItem& item, const Output* piped, const Scope& scope) {
  ModelCall call{.function = AsciiUpper(Join(item.expr->call->function.parts, ".")),
                 .position = item.position};
  if (!call.function.starts_with("ML.") && !call.function.starts_with("AI."))
    throw QueryError("Table-valued function not found: " + item.expr->call->spelling, item.position);
  const std::optional<Output> table = ReadModelArguments(*item.expr, piped, scope, call);
  if (table) call.input = FieldsOf(table->columns);
  const std::shared_ptr<const ModelPlan> plan =
      scope.resolver->PlanModelCall(item.expr->operands[0]->call->function.parts, call);
  if (plan->table) return Close(ScanTable(*plan->table, {}, scope), scope);
  if (!table && !plan->features.empty()) throw call.Refusal("A table or a query must follow the model.");
  return ResolvePlan(*plan, call, table, scope);
}

Query AnalyzePlan(const ModelPlan& plan, const TableSource& table, const Environment& environment) {
  Analysis analysis(environment);
  const Scope scope = RootScope(analysis);
  return FinishQuery(ResolvePlan(plan, {}, Close(ScanTable(table, {}, scope), scope), scope), analysis);
}

}  // namespace nq::sql
