#include <algorithm>
#include <set>

#include "base/text.h"
#include "sql/analyzer/expressions.h"
#include "sql/analyzer/fitted_call.h"
#include "sql/analyzer/grouping.h"
#include "sql/analyzer/queries.h"
#include "sql/functions/coercion.h"

namespace nq::sql {
namespace {

std::vector<NamedColumn> StarColumns(const ast::SelectItem& item, const NameList& input, const Scope& scope) {
  if (!item.expr) {
    if (input.columns().empty() && input.ranges().empty())
      throw QueryError("SELECT * must have a FROM clause", item.position);
    return VisibleColumns(input);
  }
  if (item.expr->kind == ast::ExprKind::kName) {
    if (const RangeVariable* range = scope.Find(item.expr->text, item.position).range) {
      return VisibleColumns(*range->columns);
    }
  }
  const ExprPtr whole = ResolveExpr(*item.expr, scope);
  if (!whole->type.is(TypeKind::kStruct)) {
    throw QueryError("Dot-star is not supported for type " + TypeName(*whole), item.position);
  }
  const std::vector<StructField>& fields = whole->type.fields();
  if (fields.empty())
    throw QueryError("Star expansion is not allowed on a struct with zero fields", item.position);
  std::vector<NamedColumn> columns;
  columns.reserve(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) columns.push_back({fields[i].name, tree::FieldAt(whole, i)});
  return columns;
}

void ExpandStar(const ast::SelectItem& item, const NameList& input, const Scope& scope,
                std::vector<SelectedColumn>& selected) {
  std::vector<NamedColumn> columns = StarColumns(item, input, scope);
  const NameList index = item.except.empty() && item.replace.empty() ? NameList() : NamesOf(columns);
  for (NamedColumn& column : columns) {
    auto mention = std::make_shared<Expr>(*column.value);
    mention->text = "column " + column.name;
    mention->position = item.position;
    column = {column.name, std::move(mention)};
  }
  std::set<std::string> seen;
  const auto find = [&](const ast::Name& name, const std::string& list) -> const std::vector<size_t>& {
    if (!seen.insert(AsciiLower(name.text)).second) {
      throw QueryError("Duplicate column " + name.text + " in SELECT * " + list + " list", name.position);
    }
    const std::vector<size_t>& found = index.Find(name.text);
    if (found.empty()) {
      throw QueryError("Column " + name.text + " in SELECT * " + list + " list does not exist",
                       name.position);
    }
    return found;
  };
  for (const ast::Name& name : item.except) {
    for (const size_t i : find(name, "EXCEPT")) columns[i].value = nullptr;
  }
  for (const ast::Aliased& replacement : item.replace) {
    const std::vector<size_t>& found = find(replacement.alias, "REPLACE");
    if (found.size() > 1) {
      throw QueryError("Column " + replacement.alias.text + " in SELECT * REPLACE list is ambiguous",
                       replacement.alias.position);
    }
    columns[found[0]] = {replacement.alias.text, ResolveExpr(*replacement.expr, scope)};
  }
  std::erase_if(columns, [](const NamedColumn& column) { return !column.value; });
  if (columns.empty())
    throw QueryError("SELECT * expands to zero columns after applying EXCEPT", item.position);
  for (NamedColumn& column : columns)
    selected.push_back({std::move(column), item.position, /*from_star=*/true});
}

void RefuseClauses(const ast::Select& select, const std::vector<ast::OrderItem>& order_by) {
  const char* fault = select.where              ? "have a WHERE clause"
                      : select.distinct         ? "use SELECT DISTINCT"
                      : select.group_by         ? "have a GROUP BY clause"
                      : select.having           ? "have a HAVING clause"
                      : !select.windows.empty() ? "have a WINDOW clause"
                      : !order_by.empty()       ? "have an ORDER BY clause"
                                                : nullptr;
  if (!fault) return;
  throw QueryError(std::string("Query without FROM clause cannot ") + fault,
                   select.where ? select.where->position : select.position);
}

// One SELECT after its FROM. Every clause is first resolved over the input; then the steps are stacked in
// their order of evaluation, and the expressions moved over each.
class SelectResolver {
 public:
  SelectResolver(const ast::Select& select, NamedRows input, bool in_pipe, const Scope& outer)
      : select_(select),
        rows_(std::move(input)),
        in_pipe_(in_pipe),
        outer_(outer),
        input_scope_(outer.With(rows_.names)),
        alias_scope_(input_scope_.With(aliases_)),
        end_column_(outer.analysis->column_count),
        grouping_(outer, rows_.first_column, end_column_) {
    windows_.named_windows = &select.windows;
  }

  NamedRows Run(const std::vector<ast::OrderItem>& order_by) {
    CheckWindowNames();
    if (select_.where) {
      rows_.relation =
          tree::Filter(rows_.relation, ResolveCondition(*select_.where, input_scope_.In({"WHERE clause"})));
    }
    ResolveItems();
    ResolveGroupBy();
    if (select_.having)
      having_ = ResolveCondition(*select_.having, alias_scope_.In({"HAVING clause", &aggregates_}));
    const bool aggregated = select_.group_by || !aggregates_.list.empty();
    if (having_ && !aggregated) {
      throw QueryError("The HAVING clause requires GROUP BY or aggregation to be present",
                       select_.having->position);
    }
    if (having_ && windows_.UsedBy(*having_)) {
      throw QueryError("Analytic function not allowed in HAVING clause", select_.having->position);
    }
    ResolveQualify();
    if (!select_.from && !in_pipe_ && (aggregated || !windows_.list.empty())) {
      throw QueryError(aggregated ? "SELECT without FROM clause cannot use aggregation"
                                  : "Analytic functions cannot be used without a FROM clause",
                       select_.position);
    }
    ResolveOrderBy(order_by, aggregated);
    if (aggregated || !aggregates_.list.empty()) ApplyAggregation();
    rows_.relation = tree::Filter(ApplyAnalytics(rows_.relation, windows_.list, outer_), qualify_);
    return Finish();
  }

 private:
  void CheckWindowNames() const {
    std::set<std::string> seen;
    for (const ast::NamedWindow& window : select_.windows) {
      if (seen.insert(AsciiLower(window.name.text)).second) continue;
      throw QueryError("Duplicate window alias " + window.name.text, window.name.position);
    }
  }

  void ResolveItems() {
    const Clause clause =
        in_pipe_ ? Clause{"pipe SELECT", nullptr, &windows_} : Clause{"SELECT list", &aggregates_, &windows_};
    items_ = ResolveSelectList(select_.items, rows_.names, input_scope_.In(clause));
    // What differs from call to call is computed first, so that an alias of it means the same value.
    Projection early(outer_, rows_.first_column);
    for (SelectedColumn& item : items_) {
      if (item.value->is_volatile && select_.qualify && !select_.group_by && aggregates_.list.empty() &&
          !windows_.UsedBy(*item.value)) {
        item.value = early.Add(item.value);
      }
      const std::vector<size_t>& same = aliases_.Find(item.name);
      if (same.size() != 1 || !SameExpr(*aliases_.columns()[same[0]].value, *item.value)) aliases_.Add(item);
    }
    rows_.relation = early.Over(rows_.relation);
  }

  void ResolveGroupBy() {
    if (!select_.group_by) return;
    grouping_.AddClause(*select_.group_by, [&](const ast::GroupItem& item) {
      const std::optional<size_t> ordinal = Ordinal(*item.expr, items_.size(), "GROUP BY");
      ExprPtr key = ordinal ? items_[*ordinal].value : ResolveExpr(*item.expr, GroupScope(*item.expr));
      if (!ordinal && item.expr->kind <= ast::ExprKind::kTypedLiteral) {
        throw QueryError("Cannot GROUP BY literal values", item.position);
      }
      const bool aggregate = aggregates_.UsedBy(*key);
      if (aggregate || windows_.UsedBy(*key)) {
        throw QueryError("Column " + item.expr->text + " contains an " +
                             (aggregate ? "aggregation" : "analytic") +
                             " function, which is not allowed in GROUP BY",
                         item.position);
      }
      return key;
    });
    if (!select_.group_by->all) return;
    for (const SelectedColumn& item : items_) {
      if (aggregates_.UsedBy(*item.value) || windows_.UsedBy(*item.value) ||
          !grouping_.ReadsInput(*item.value))
        continue;
      CheckGroupable(*item.value, item.position);
      grouping_.AddKey(item.value);
    }
  }

  // Only a bare name in GROUP BY can be an alias.
  Scope GroupScope(const ast::Expr& key) const {
    return (key.kind == ast::ExprKind::kName ? alias_scope_ : input_scope_).In({"GROUP BY"});
  }

  void ResolveQualify() {
    if (!select_.qualify) return;
    qualify_ =
        ResolveCondition(*select_.qualify, alias_scope_.In({"QUALIFY clause", &aggregates_, &windows_}));
    if (windows_.list.empty()) {
      throw QueryError("The QUALIFY clause requires analytic function to be present",
                       select_.qualify->position);
    }
  }

  void ResolveOrderBy(const std::vector<ast::OrderItem>& order_by, bool aggregated) {
    const Scope scope = alias_scope_.In({"ORDER BY clause", &aggregates_, &windows_});
    const size_t aggregate_count = aggregates_.list.size();
    for (const ast::OrderItem& item : order_by) {
      const std::optional<size_t> ordinal = Ordinal(*item.expr, items_.size(), "ORDER BY");
      order_.push_back(
          MakeOrderKey(item, ordinal ? items_[*ordinal].value : ResolveExpr(*item.expr, scope), scope));
      if (!aggregated && aggregates_.list.size() > aggregate_count) {
        throw QueryError(
            "The ORDER BY clause only allows aggregation if GROUP BY or SELECT list aggregation is present",
            item.expr->position);
      }
    }
  }

  void ApplyAggregation() {
    for (tree::OrderKey& key : order_) {
      // Left as it is, for Finish to see that it is the item.
      if (!FindItem(*key.expr)) key.expr = grouping_.Regroup(key.expr, "ORDER BY clause expression");
    }
    for (SelectedColumn& item : items_) {
      const ExprPtr before =
          std::exchange(item.value, grouping_.Regroup(item.value, item.from_star ? "Star expansion expression"
                                                                                 : "SELECT list expression"));
      for (tree::OrderKey& key : order_) {
        if (SameExpr(*key.expr, *before)) key.expr = item.value;
      }
    }
    if (having_) having_ = grouping_.Regroup(having_, "HAVING clause expression");
    if (qualify_) qualify_ = grouping_.Regroup(qualify_, "QUALIFY clause expression");
    for (tree::Aggregate& call : windows_.list) {
      for (ExprPtr& key : call.partition_by) key = grouping_.Regroup(key, "PARTITION BY expression");
      for (tree::OrderKey& key : call.window_order)
        key.expr = grouping_.Regroup(key.expr, "Window ORDER BY expression");
      tree::ForEachExpr(call,
                        [&](ExprPtr& part) { part = grouping_.Regroup(part, "SELECT list expression"); });
    }
    rows_.relation = tree::Filter(grouping_.Aggregate(rows_.relation, std::move(aggregates_)), having_);
  }

  std::optional<size_t> FindItem(const Expr& expr) const {
    for (size_t i = 0; i < items_.size(); ++i) {
      if (SameKey(*items_[i].value, expr)) return i;
    }
    return std::nullopt;
  }

  std::vector<NamedColumn> ApplyDistinct() {
    std::vector<NamedColumn> columns;
    Grouping distinct(outer_, rows_.first_column, outer_.analysis->column_count);
    for (const SelectedColumn& item : items_) {
      if (!SupportsGrouping(item.value->type)) {
        throw QueryError("Column " + (item.name.empty() ? std::to_string(columns.size() + 1) : item.name) +
                             " of type " + std::string(KindName(item.value->type.kind())) +
                             " cannot be used in SELECT DISTINCT",
                         item.position);
      }
      const bool flexible = item.value->form != Expr::Form::kTyped;
      columns.push_back({.name = item.name,
                         .value = distinct.Key(distinct.AddKey(item.value)),
                         .source = flexible ? item.value : nullptr});
    }
    for (tree::OrderKey& key : order_)
      key.expr =
          distinct.Regroup(key.expr, "ORDER BY clause expression", "not visible after SELECT DISTINCT");
    rows_.relation = distinct.Aggregate(rows_.relation, {});
    return columns;
  }

  std::vector<NamedColumn> ApplyProjection() {
    std::vector<NamedColumn> columns;
    Projection wholes(outer_, rows_.first_column);
    Projection projection(outer_, rows_.first_column);
    std::vector<NamedColumn> items(items_.begin(), items_.end());
    wholes.ShareWholes(items);
    for (const NamedColumn& item : items) columns.push_back(projection.AddDistinct(item));
    for (tree::OrderKey& key : order_) {
      key.expr = tree::Rewrite(key.expr, [&](const ExprPtr& part) -> ExprPtr {
        const auto item =
            part->kind == Expr::kLiteral || part->kind == Expr::kColumn ? std::nullopt : FindItem(*part);
        return item ? tree::Reference(columns[*item].value->column, part->type) : nullptr;
      });
    }
    rows_.relation = projection.Over(wholes.Over(rows_.relation));
    return columns;
  }

  NamedRows Finish() {
    if (select_.shape == ast::Select::kValue && items_.size() != 1) {
      throw QueryError("SELECT AS VALUE query must have exactly one column", select_.position);
    }
    const bool keeps_order = in_pipe_ && rows_.ordered && !select_.distinct && windows_.list.empty();
    std::vector<NamedColumn> columns = select_.distinct ? ApplyDistinct() : ApplyProjection();
    rows_.ordered = keeps_order;
    Sort(rows_, std::move(order_), outer_);
    if (select_.shape == ast::Select::kColumns) {
      return {rows_.relation, NamesOf(columns), nullptr, rows_.first_column, rows_.ordered};
    }
    NamedColumn whole{.value = columns[0].value};
    if (select_.shape == ast::Select::kStruct) whole.value = MakeStruct(columns, select_.position);
    Output output = MakeOutput(rows_.relation, {whole}, rows_.first_column, outer_);
    output.value_table = true;
    NamedRows result = Open(output, {}, rows_.first_column);
    result.ordered = rows_.ordered;
    result.source = select_.shape == ast::Select::kValue ? columns[0].source : StructSource(columns);
    return result;
  }

  // Lets the literals among the fields of SELECT AS STRUCT convert in a set operation.
  ExprPtr StructSource(std::vector<NamedColumn> columns) const {
    for (NamedColumn& column : columns) column.value = Origin(column);
    auto source = MakeStruct(columns, select_.position);
    source->form = Expr::Form::kStruct;
    return source;
  }

  const ast::Select& select_;
  NamedRows rows_;
  const bool in_pipe_;
  const Scope& outer_;
  NameList aliases_;
  const Scope input_scope_;
  const Scope alias_scope_;
  const ColumnId end_column_;
  Grouping grouping_;
  Calls aggregates_;
  Calls windows_;
  std::vector<SelectedColumn> items_;
  ExprPtr having_;
  ExprPtr qualify_;
  std::vector<tree::OrderKey> order_;
};

}  // namespace

std::vector<SelectedColumn> ResolveSelectList(const std::vector<ast::SelectItem>& items,
                                              const NameList& input, const Scope& scope) {
  std::vector<SelectedColumn> selected;
  for (const ast::SelectItem& item : items) {
    if (item.star) {
      ExpandStar(item, input, scope, selected);
    } else {
      const std::string name = item.alias.text.empty() ? ImplicitAlias(*item.expr) : item.alias.text;
      selected.push_back({{name, ResolveExpr(*item.expr, scope)}, item.position});
    }
  }
  return selected;
}

NamedRows ResolveSelect(const ast::Select& select, NamedRows input,
                        const std::vector<ast::OrderItem>& order_by, bool in_pipe, const Scope& scope) {
  if (!select.from && !in_pipe) RefuseClauses(select, order_by);
  return std::make_unique<SelectResolver>(select, std::move(input), in_pipe, scope)->Run(order_by);
}

}  // namespace nq::sql
