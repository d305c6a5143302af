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

using ast::Pipe;

// Replaces the columns. The aliases of tables stay, but for those that `hidden` names.
void SetColumns(NamedRows& rows, const std::vector<NamedColumn>& columns,
                const std::set<std::string>& hidden) {
  NameList names = NamesOf(columns);
  for (const RangeVariable& range : rows.names.ranges()) {
    if (!hidden.contains(AsciiLower(range.name))) names.AddRange(range, {});
  }
  rows.names = std::move(names);
  rows.value = nullptr;
}

// The columns that SET, DROP or RENAME names. Adds the name to `seen`.
const std::vector<size_t>& Targets(const NamedRows& rows, const ast::Name& name, std::string_view action,
                                   std::set<std::string>& seen) {
  const std::string verb(action);
  if (!seen.insert(AsciiLower(name.text)).second) {
    throw QueryError("Duplicate column name in pipe " + verb + ": " + name.text, name.position);
  }
  const std::vector<size_t>& found = rows.names.Find(name.text);
  if (found.empty()) {
    throw QueryError("Column name in pipe " + verb + " not found in input table: " + name.text,
                     name.position);
  }
  if (found.size() > 1 && verb != "DROP") {
    throw QueryError("Column name in pipe " + verb + " exists more than once in input table: " + name.text,
                     name.position);
  }
  return found;
}

void AddWindows(NamedRows& rows, Calls& windows, const Scope& scope) {
  rows.ordered &= windows.list.empty();
  rows.relation = ApplyAnalytics(rows.relation, std::move(windows.list), scope);
}

// EXTEND and SET.
void Assign(const Pipe& pipe, NamedRows& rows, const Scope& scope) {
  const bool is_set = pipe.kind == Pipe::kSet;
  Calls windows{.named_windows = &pipe.select.windows};
  const std::vector<SelectedColumn> items =
      ResolveSelectList(pipe.select.items, rows.names,
                        scope.With(rows.names).In({is_set ? "pipe SET" : "pipe EXTEND", nullptr, &windows}));
  AddWindows(rows, windows, scope);
  Projection wholes(scope, rows.first_column);
  Projection projection(scope, scope.analysis->column_count);
  std::vector<NamedColumn> added(items.begin(), items.end());
  wholes.ShareWholes(added);
  std::vector<NamedColumn> columns = rows.names.columns();
  std::set<std::string> seen;
  for (size_t i = 0; i < items.size(); ++i) {
    NamedColumn column{items[i].name, projection.Add(added[i].value)};
    (is_set ? columns[Targets(rows, {column.name, items[i].position}, "SET", seen)[0]]
            : columns.emplace_back()) = std::move(column);
  }
  rows.relation = projection.Over(wholes.Over(rows.relation));
  SetColumns(rows, columns, seen);
}

void Drop(const Pipe& pipe, NamedRows& rows) {
  std::vector<NamedColumn> columns = rows.names.columns();
  std::set<std::string> seen;
  for (const ast::Name& name : pipe.names) {
    for (const size_t index : Targets(rows, name, "DROP", seen)) columns[index].value = nullptr;
  }
  std::erase_if(columns, [](const NamedColumn& column) { return !column.value; });
  SetColumns(rows, columns, seen);
  if (VisibleColumns(rows.names).empty())
    throw QueryError("Pipe DROP dropped all columns in the input table", pipe.position);
}

void Rename(const Pipe& pipe, NamedRows& rows) {
  std::vector<NamedColumn> columns = rows.names.columns();
  std::set<std::string> seen;
  for (size_t i = 0; i < pipe.names.size(); i += 2) {
    columns[Targets(rows, pipe.names[i], "RENAME", seen)[0]].name = pipe.names[i + 1].text;
  }
  SetColumns(rows, columns, seen);
}

void Where(const Pipe& pipe, NamedRows& rows, const Scope& scope) {
  Calls windows;
  const ExprPtr condition = ResolveCondition(
      *pipe.select.where, scope.With(rows.names).In({"pipe WHERE clause", nullptr, &windows}));
  AddWindows(rows, windows, scope);
  rows.relation = tree::Filter(rows.relation, condition);
  rows.ordered = false;
}

void Deduplicate(const Pipe& pipe, NamedRows& rows, const Scope& scope) {
  Grouping grouping(scope, rows.first_column, scope.analysis->column_count);
  const auto key = [&](const ExprPtr& value) {
    CheckGroupable(*value, pipe.position);
    return grouping.Key(grouping.AddKey(value));
  };
  std::vector<NamedColumn> columns = VisibleColumns(rows.names);
  for (NamedColumn& column : columns) column.value = key(column.value);
  NameList names = NamesOf(columns);
  // An alias keeps those of its columns that are still among the table's.
  const auto kept = [&](const ExprPtr& value) {
    return std::any_of(
        rows.names.columns().begin(), rows.names.columns().end(),
        [&](const NamedColumn& column) { return !column.pseudo && SameExpr(*column.value, *value); });
  };
  for (const RangeVariable& range : rows.names.ranges()) {
    auto members = std::make_shared<NameList>();
    for (const NamedColumn& column : range.columns->columns()) {
      if (kept(column.value)) members->Add({column.name, key(column.value)});
    }
    const bool whole = range.value && (kept(range.value) || range.value == rows.value);
    names.AddRange({range.name, std::move(members), whole ? key(range.value) : nullptr}, pipe.position);
  }
  if (rows.value) rows.value = key(rows.value);
  rows.names = std::move(names);
  rows.relation = grouping.Aggregate(rows.relation, {});
  rows.ordered = false;
}

NamedRows Aggregate(const Pipe& pipe, const NamedRows& input, const Scope& scope) {
  const ast::Select& select = pipe.select;
  const Scope inner = scope.With(input.names);
  Grouping grouping(scope, input.first_column, scope.analysis->column_count);
  std::vector<NamedColumn> columns;
  std::vector<std::optional<ast::OrderItem>> orders;
  if (select.group_by) {
    const std::vector<NamedColumn> visible = VisibleColumns(input.names);
    grouping.AddClause(*select.group_by, [&](const ast::GroupItem& item) {
      const std::optional<size_t> ordinal = Ordinal(*item.expr, visible.size(), "GROUP BY");
      NamedColumn key =
          ordinal ? visible[*ordinal]
                  : NamedColumn{ImplicitAlias(*item.expr), ResolveExpr(*item.expr, inner.In({"GROUP BY"}))};
      if (!item.alias.text.empty()) key.name = item.alias.text;
      const auto same = [&](const NamedColumn& other) {
        return other.name == key.name && SameExpr(*other.value, *key.value);
      };
      if (select.group_by->items[0].expr || std::none_of(columns.begin(), columns.end(), same)) {
        columns.push_back({key.name, key.value});
        orders.push_back(!item.order && select.group_by->and_order ? ast::OrderItem() : item.order);
      }
      return key.value;
    });
  }
  Calls calls;
  for (const ast::SelectItem& item : select.items) {
    for (const SelectedColumn& column :
         ResolveSelectList({item}, input.names, inner.In({"pipe AGGREGATE", &calls}))) {
      if (!calls.UsedBy(*column.value)) {
        throw QueryError("Pipe AGGREGATE cannot include non-aggregate expressions", item.position);
      }
      columns.push_back(column);
      orders.push_back(item.order);
    }
  }
  if (columns.empty())
    throw QueryError("Pipe AGGREGATE cannot have both an empty aggregate list and an empty GROUP BY",
                     pipe.position);
  for (NamedColumn& column : columns)
    column.value = grouping.Regroup(column.value, "AGGREGATE list expression");
  const Output output =
      MakeOutput(grouping.Aggregate(input.relation, std::move(calls)), columns, input.first_column, scope);
  NamedRows rows = Open(output, {}, input.first_column);
  std::vector<tree::OrderKey> keys;
  for (size_t i = 0; i < orders.size(); ++i) {
    if (!orders[i]) continue;
    const ExprPtr& key = output.columns[i].value;
    if (!SupportsOrdering(key->type)) {
      throw QueryError("ORDER BY does not support expressions of type " + TypeName(*key), pipe.position);
    }
    keys.push_back({key, orders[i]->descending, orders[i]->nulls_first});
  }
  Sort(rows, std::move(keys), scope);
  return rows;
}

NamedRows SetOperation(const Pipe& pipe, const NamedRows& rows, const Scope& scope) {
  std::vector<Output> inputs = {Close(rows, scope)};
  std::vector<Position> positions = {pipe.position};
  for (const ast::QueryPtr& input : pipe.inputs) {
    inputs.push_back(ResolveQuery(*input, scope));
    positions.push_back(input->position);
  }
  return Open(ResolveSetOperation(pipe.set_operator, std::move(inputs), positions, scope), {},
              rows.first_column);
}

void ApplyPipe(const Pipe& pipe, NamedRows& rows, const Scope& scope) {
  switch (pipe.kind) {
    case Pipe::kSelect:
      rows = ResolveSelect(pipe.select, std::move(rows), {}, /*in_pipe=*/true, scope);
      return;
    case Pipe::kExtend:
    case Pipe::kSet:
      return Assign(pipe, rows, scope);
    case Pipe::kAggregate:
      rows = Aggregate(pipe, rows, scope);
      return;
    case Pipe::kDrop:
      return Drop(pipe, rows);
    case Pipe::kRename:
      return Rename(pipe, rows);
    case Pipe::kAs: {
      const Output output = Close(rows, scope);
      rows = Open(output, pipe.names[0], rows.first_column);
      rows.ordered = output.ordered;
      return;
    }
    case Pipe::kWhere:
      return Where(pipe, rows, scope);
    case Pipe::kDistinct:
      return Deduplicate(pipe, rows, scope);
    case Pipe::kOrderBy:
      return ApplyOrderBy(rows, pipe.order_by, scope);
    case Pipe::kLimit:
      return ApplyLimit(rows, pipe.limit, scope);
    case Pipe::kFrom:
      rows = ResolveOperator(*pipe.from, std::move(rows), scope);
      return;
    case Pipe::kCall: {
      const Output input = Close(rows, scope);
      const ColumnId first_column = rows.first_column;
      rows = ResolveTableFunction(*pipe.from, &input, scope);
      rows.first_column = first_column;
      return;
    }
    default:
      rows = SetOperation(pipe, rows, scope);
  }
}

}  // namespace

NamedRows ResolvePipes(const std::vector<Pipe>& pipes, size_t first, NamedRows rows, const Scope& scope) {
  for (size_t i = first; i < pipes.size(); ++i) {
    if (pipes[i].kind == Pipe::kWith) {
      return ResolveWith(pipes[i].with, scope, [&](const Scope& inner) {
        return ResolvePipes(pipes, i + 1, std::move(rows), inner);
      });
    }
    ApplyPipe(pipes[i], rows, scope);
  }
  return rows;
}

}  // namespace nq::sql
