#include "sql/analyzer/transform.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/fitted_call.h"
#include "sql/analyzer/queries.h"
#include "sql/functions/function.h"
#include "sql/parser/parser.h"
#include "sql/tree/free_columns.h"

namespace nq::sql {
namespace {

// The clause is analysed again at each use of the model, where it must mean the same.
class NoNames final : public NameResolver {
 public:
  TableSource FindTable(const NamePath& /*path*/, std::optional<int64_t> /*as_of*/,
                        Position position) override {
    throw QueryError("Subqueries are not allowed in the TRANSFORM clause", position);
  }
};

ExprPtr RefuseInTransform(const ast::Expr& expr, const Scope& /*scope*/) {
  const auto refuse = [&](const std::string& what) {
    throw QueryError(what + " are not allowed in the TRANSFORM clause", expr.position);
  };
  if (expr.query) refuse("Subqueries");
  if (expr.kind == ast::ExprKind::kParameter) refuse("Query parameters");
  if (expr.kind != ast::ExprKind::kCall) return nullptr;
  const std::string name = AsciiUpper(Join(expr.call->function.parts, "."));
  const Function* function = FindFunction(name.starts_with("SAFE.") ? name.substr(name.find('.') + 1) : name);
  if (function == nullptr)
    throw QueryError("Function not found: " + expr.call->spelling +
                         "; the TRANSFORM clause can call no user-defined function",
                     expr.position);
  if (expr.call->over && !IsFitted(*function)) refuse("Analytic functions other than those of BigQuery ML");
  if (function->name.starts_with("AI.")) refuse("AI functions");
  return nullptr;
}

}  // namespace

ResolvedTransform::ResolvedTransform(const ModelTransform& transform, const Scope& scope) {
  for (const auto& [name, type] : transform.inputs) inputs.push_back({name, scope.NewColumn(type)});
  NoNames no_names;
  const NameList names = NamesOf(inputs);
  const std::function<ExprPtr(const ast::Expr&, const Scope&)> refuse = RefuseInTransform;
  const Scope bare{.analysis = scope.analysis, .resolver = &no_names};
  const Scope inner = bare.With(names).In({"the TRANSFORM clause", nullptr, &fitted, &refuse});
  std::set<std::string> seen;
  TokenCursor in(transform.text);
  for (const ast::SelectItem& item : ParseSelectItems(in)) {
    for (const SelectedColumn& column : ResolveSelectList({item}, names, inner)) {
      if (column.name.empty())
        throw QueryError(
            "Anonymous columns are not allowed in the TRANSFORM clause; give the expression a name",
            item.position);
      if (!seen.insert(AsciiLower(column.name)).second)
        throw QueryError("Duplicate column name " + column.name + " in the TRANSFORM clause", item.position);
      outputs.push_back({column.name, Typed(column.value)});
      texts.emplace_back(item.star ? column.name : item.expr->range.In(transform.text));
    }
  }
}

std::vector<NamedColumn> ResolvedTransform::InputsOf(const std::vector<NamedColumn>& columns) const {
  std::set<ColumnId> read;
  for (const NamedColumn& column : columns) read.merge(tree::FreeColumns(*column.value));
  std::vector<NamedColumn> used;
  std::ranges::copy_if(inputs, std::back_inserter(used),
                       [&](const NamedColumn& input) { return read.contains(input.value->column); });
  return used;
}

std::vector<TransformColumn> AnalyzeTransform(const ModelTransform& transform,
                                              const Environment& environment) {
  Analysis analysis(environment);
  const ResolvedTransform resolved(transform, RootScope(analysis));
  std::vector<TransformColumn> columns;
  for (const NamedColumn& output : resolved.outputs) {
    std::vector<StructField> reads = FieldsOf(resolved.InputsOf({output}));
    const bool is_unchanged =
        output.value->kind == Expr::kColumn && EqualsIgnoreCase(reads.at(0).name, output.name);
    columns.push_back(
        {{output.name, output.value->type}, resolved.texts[columns.size()], std::move(reads), is_unchanged});
  }
  return columns;
}

std::optional<Query> AnalyzeStatistics(const ModelTransform& transform, const TableSource& table,
                                       const Environment& environment) {
  Analysis analysis(environment);
  const Scope scope = RootScope(analysis);
  const ResolvedTransform resolved(transform, scope);
  if (resolved.fitted.list.empty()) return std::nullopt;
  const NamedRows rows = ScanTable(table, {}, scope);
  std::vector<tree::Computed> inputs;
  inputs.reserve(resolved.inputs.size());
  for (const NamedColumn& input : resolved.inputs)
    inputs.push_back({input.value->column, rows.names.columns().at(inputs.size()).value});
  std::vector<NamedColumn> statistics;
  for (const tree::Aggregate& call : resolved.fitted.list)
    statistics.push_back({"", tree::Reference(call.column, call.call->type)});
  const RelationPtr learnt =
      AggregateAll(tree::Compute(rows.relation, std::move(inputs)), resolved.fitted.list);
  return FinishQuery(MakeOutput(learnt, statistics, 0, scope), analysis);
}

}  // namespace nq::sql
