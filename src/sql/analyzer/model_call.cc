#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/models.h"
#include "sql/analyzer/queries.h"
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

Output WithFeatures(const Output& table, const ModelPlan& plan, const ModelCall& call, const Scope& scope) {
  std::vector<NamedColumn> columns;
  for (const NamedColumn& column : table.columns)
    columns.push_back({InputName(columns.size()), column.value});
  for (const NamedColumn& feature : PickByName(table.columns, plan.features, call, scope))
    columns.push_back({FeatureName(columns.size() - table.columns.size()), feature.value});
  return MakeOutput(table.relation, columns, 0, scope);
}

}  // namespace

std::string ModelCall::InputColumns() const {
  std::vector<std::string> names;
  for (size_t i = 0; input && i < input->size(); ++i) names.push_back("`" + InputName(i) + "`");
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
  if (!table) throw call.Refusal("A table or a query must follow the model.");

  PlanNames names(*plan);
  const Scope inner{.analysis = scope.analysis, .resolver = &names};
  const Output input = WithFeatures(*table, *plan, call, inner);
  NamedQueries tables{{"input", DeclareQuery(input, scope)}};
  Output output = ResolveQuery(*ParseQueryText(plan->query), inner.With(tables));
  RelationPtr with = tree::MakeRelation(Relation::kWith, output.relation->inputs[0]);
  with->ctes = {{tables["input"].id, input.relation}};
  output.relation->inputs[0] = std::move(with);
  const NameList given = NamesOf(input.columns);
  for (NamedColumn& column : output.columns) {
    if (const std::vector<size_t>& found = given.Find(column.name); !found.empty())
      column.name = table->columns.at(found[0]).name;
  }
  return output;
}

}  // namespace nq::sql
