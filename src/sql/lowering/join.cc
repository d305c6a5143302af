#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/sql_text.h"
#include "sql/functions/expressions.h"
#include "sql/functions/operator_names.h"
#include "sql/lowering/correlation.h"
#include "sql/lowering/join_keys.h"
#include "sql/lowering/list.h"
#include "sql/lowering/spatial_join.h"
#include "sql/lowering/steps.h"
#include "sql/rewrite/predicates.h"
#include "sql/rewrite/risk.h"
#include "sql/tree/free_columns.h"

namespace nq::sql::lowering {
namespace {

using tree::JoinKind;

std::string AtLeastOne(const std::string& list) {
  return "CASE WHEN len(" + list + ") > 0 THEN " + list + " ELSE [NULL] END";
}

// Leaves the block as nothing but a FROM.
void MakeJoinable(const Site& at, Block& block) {
  const bool sorts = !at.keeps_order && !block.order.empty();
  if (sorts || !block.is_open() || !block.where.empty() || !block.ctes.empty() || block.from.empty())
    Wrap(at, block, sorts);
}

// The parts that the engine does not take in the condition of an outer join.
void FindHoisted(const Site& at, const ExprPtr& expr, std::vector<ExprPtr>& subqueries) {
  if (expr->query ? !(PrefersList(at, *expr) && FitsLambda(at, *expr))
                  : expr->kind == Expr::kLet && !FitsLambda(at, *expr)) {
    subqueries.push_back(expr);
    return;
  }
  for (const ExprPtr& arg : expr->args) FindHoisted(at, arg, subqueries);
}

Block Combine(Block left, JoinKind kind, Block right, const std::string& condition) {
  const char* word = kind == JoinKind::kLeft   ? " LEFT JOIN "
                     : kind == JoinKind::kFull ? " FULL JOIN "
                                               : " JOIN ";
  const bool cross = kind == JoinKind::kInner && condition.empty();
  left.from = '(' + left.from + (cross ? " CROSS JOIN " : word) + right.from +
              (cross ? "" : " ON " + (condition.empty() ? "TRUE" : condition)) + ')';
  left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  left.order.insert(left.order.end(), right.order.begin(), right.order.end());
  return left;
}

// Whether no filter above it is needed to pair its rows.
bool HasOwnConditions(const Relation& relation) {
  return relation.kind != Relation::kJoin ||
         ((relation.expr || relation.lateral) && HasOwnConditions(*relation.inputs[0]));
}

// The engine's time to order joins grows steeply with their number, so a side that has many is planned
// apart.
Block LowerSide(const Site& at, const Relation& side) {
  constexpr int kMostJoins = 12;
  constexpr int kMostChainedJoins = 20;  // more, as the WHERE of their query then comes too late to help
  const int beside = std::exchange(at.draft.joins, 0);
  Block block = Lower(at, side);
  if (at.draft.joins >= (side.kind == Relation::kJoin ? kMostChainedJoins : kMostJoins) &&
      HasOwnConditions(side) && at.with != nullptr && at.level == 0 && tree::FreeColumns(side).empty()) {
    Materialize(at, block);
    at.draft.joins = 0;
  }
  at.draft.joins += beside;
  return block;
}

ExprPtr AddColumn(const Site& at, Block& block, const std::string& boolean) {
  const ColumnId column = at.NewColumn();
  Add(at, block, column, boolean);
  Wrap(at, block);
  return tree::Reference(column, TypeKind::kBool);
}

// The engine tries every pair of rows if an outer join tests a side that it keeps by itself. So the test is
// compared with a column of the other side that is always true. An equality would take the place of a join by
// ranges.
ExprPtr AsComparison(const Site& at, std::vector<ExprPtr> tests, Block& own, Block& other, bool by_ranges) {
  ExprPtr test = Connect(op::kAnd, std::move(tests), at.context());
  if (test->constant) test = AddColumn(at, own, Lower(at, *test).sql);
  auto compared = tree::MakeExpr(Expr::kExternal, TypeKind::kBool, {test, AddColumn(at, other, "TRUE")});
  compared->lower = [by_ranges](const std::vector<std::string>& sql) {
    return "coalesce(" + sql[0] + ", FALSE)" + (by_ranges ? " <> (NOT " + sql[1] + ')' : " = " + sql[1]);
  };
  return compared;
}

// The condition as comparisons between the sides.
ExprPtr Comparable(const Site& at, JoinCondition parts, JoinKind kind, Block& left, Block& right) {
  const bool by_ranges = parts.keys.empty() && !parts.compared.empty();
  const bool is_alone = parts.keys.empty() && parts.compared.empty();
  std::vector<ExprPtr> all = parts.keys;
  all.insert(all.end(), parts.compared.begin(), parts.compared.end());
  if (!parts.left_only.empty()) all.push_back(AsComparison(at, parts.left_only, left, right, by_ranges));
  if ((kind == JoinKind::kFull || is_alone) && !parts.right_only.empty())
    parts.right_only = {AsComparison(at, parts.right_only, right, left, by_ranges)};
  all.insert(all.end(), parts.right_only.begin(), parts.right_only.end());
  return Connect(op::kAnd, std::move(all), at.context());
}

// Computes each subquery of the condition on the side that it reads. Does nothing, and returns false, if one
// reads both.
bool JoinOutwardly(const Site& at, Block& left, JoinKind kind, Block right, const ExprPtr& condition) {
  std::vector<ExprPtr> subqueries;
  FindHoisted(at, condition, subqueries);
  std::vector<Block*> sides;
  for (const ExprPtr& subquery : subqueries) {
    const std::set<ColumnId> read = tree::FreeColumns(*subquery);
    const auto in_right = static_cast<size_t>(
        std::ranges::count_if(right.columns, [&](ColumnId column) { return read.contains(column); }));
    if (in_right > 0 && in_right < read.size()) return false;
    sides.push_back(in_right > 0 ? &right : &left);
  }
  const Imports imports(at, left, {condition}, /*always=*/true);
  for (size_t i = 0; i < subqueries.size(); ++i) {
    const ColumnId column = at.NewColumn();
    Add(at, *sides[i], column, Lower(at, *subqueries[i]).sql);
    at.draft.hoisted[subqueries[i].get()] = column;
  }
  MakeJoinable(at, left);
  MakeJoinable(at, right);
  const std::string sql = Condition(at, *condition);
  for (const ExprPtr& subquery : subqueries) at.draft.hoisted.erase(subquery.get());
  left = Combine(std::move(left), kind, std::move(right), sql);
  return true;
}

// The condition goes inside the right side.
Block JoinLaterally(const Site& at, Block left, JoinKind kind, const Relation& second,
                    const ExprPtr& condition) {
  const Site inside = at.Subquery(at.keeps_order);
  Block right = Lower(inside, second);
  if (condition)
    IsCorrelated(inside, second) ? AddFilter(inside, right, condition)
                                 : AddCorrelatedFilter(inside, right, condition);
  Wrap(inside, right);
  for (const ColumnId column : right.columns) at.draft.columns[column].level = at.level;
  return Combine(std::move(left), kind, std::move(right), "");
}

// What the join's rows must pass, there or later. Those of an inner join hold for its left side too.
std::vector<ExprPtr> TestsOf(const Site& at, const Relation& join) {
  std::vector<ExprPtr> tests = Conjuncts(join.expr);
  auto above = at.draft.tests_above.extract(&join);
  if (join.join != JoinKind::kInner) return tests;
  if (above) tests.insert(tests.end(), above.mapped().begin(), above.mapped().end());
  if (join.inputs[0]->kind == Relation::kJoin) at.draft.tests_above[join.inputs[0].get()] = tests;
  return tests;
}

std::function<bool(ColumnId)> IsIn(const Block& block) {
  return [&block](ColumnId column) { return std::ranges::count(block.columns, column) > 0; };
}

// The engine has none, so it is a LEFT JOIN and then the right side's other rows.
Block LowerCorrelatedFullJoin(const Site& at, const Relation& join) {
  Block matched = LowerJoin(at, *tree::Join(JoinKind::kLeft, join.inputs[0], join.inputs[1], join.expr));
  std::vector<ColumnId> columns;
  std::ranges::copy_if(matched.columns, std::back_inserter(columns),
                       [&](ColumnId column) { return at.IsLive(column); });
  const auto select = [&](const Block& block) {
    const std::set<ColumnId> present(block.columns.begin(), block.columns.end());
    std::vector<std::string> items;
    for (const ColumnId column : columns) {
      items.push_back((present.contains(column) ? at.sql(column) : "NULL") + " AS " +
                      engine::ColumnName(items.size()));
    }
    return '(' + Render(at, block, items, /*ordered=*/false) + ')';
  };
  const std::string first = select(matched);
  auto partner = tree::MakeExpr(Expr::kExists, TypeKind::kBool, {});
  partner->query = tree::Filter(join.inputs[0], join.expr);
  auto alone = tree::MakeExpr(Expr::kExternal, TypeKind::kBool, {partner});
  alone->lower = [](const std::vector<std::string>& sql) { return "NOT " + sql[0]; };
  const std::string second = select(Lower(at, *tree::Filter(join.inputs[1], alone)));
  return Scan(at, '(' + first + " UNION ALL " + second + ')', columns);
}

}  // namespace

// In the select list, unnest() costs a small part of what a lateral join does. A condition is given only with
// `keeps_empty`, and must fit a lambda.
void AddUnnest(const Site& at, Block& block, const Relation& unnest, bool keeps_empty,
               const ExprPtr& condition) {
  if (at.keeps_order) {
    Reopen(at, block);
  } else {
    ReopenSorted(at, block);
  }
  const ColumnId element = unnest.columns[0];
  const ColumnId offset = unnest.columns[1];
  const bool needs_offset = at.IsLive(offset) || at.keeps_order;
  const Imports imports(at, block, {unnest.expr, condition}, /*always=*/condition != nullptr);
  Argument array = Lower(at, *unnest.expr);
  if (condition) {
    const std::string index = FreshVariable();
    const std::string item = FreshVariable();
    const List pairs{"list_transform(" + array.sql + ", lambda " + item + ", " + index + ": " +
                         StructSql({item, '(' + index + " - 1)"}) + ')',
                     unnest.columns};
    array = {OverList(at, "list_filter", pairs,
                      [&](const Site& at, auto&&...) { return Condition(at, *condition); })};
  }
  if (!IsCheap(array) && (needs_offset || keeps_empty || !FitsLambda(at, *unnest.expr))) {
    const ColumnId column = at.NewColumn();
    Add(at, block, column, std::move(array.sql));
    Wrap(at, block);
    std::erase(block.columns, column);
    array.sql = at.sql(column);
  }
  const std::string items = "unnest(" + (keeps_empty ? AtLeastOne(array.sql) : array.sql) + ')';
  Add(at, block, element, condition ? '(' + items + ").f1" : items);
  if (needs_offset)
    Add(at, block, offset, condition ? '(' + items + ").f2" : "unnest(range(len(" + array.sql + ")))");
  Wrap(at, block);
  if (at.keeps_order) block.order.push_back({tree::Reference(offset, TypeKind::kInt64)});
}

Block LowerJoin(const Site& at, const Relation& join) {
  if (join.join == JoinKind::kFull && IsCorrelated(at, join)) {
    return LowerCorrelatedFullJoin(at, join);
  }
  at.draft.has_outer_join |= join.join != JoinKind::kInner;
  const bool swapped = join.join == JoinKind::kRight;
  const JoinKind kind = swapped ? JoinKind::kLeft : join.join;
  const Relation& second = *join.inputs[swapped ? 0 : 1];
  const bool inner = kind == JoinKind::kInner;
  const std::vector<ExprPtr> tests = TestsOf(at, join);
  Block left = LowerSide(at, *join.inputs[swapped ? 1 : 0]);
  if (join.lateral && second.kind == Relation::kUnnest &&
      (inner || !join.expr || FitsLambda(at, *join.expr))) {
    AddUnnest(at, left, second, /*keeps_empty=*/!inner, inner ? nullptr : join.expr);
    if (inner && join.expr) AddFilter(at, left, join.expr);
    return left;
  }
  MakeJoinable(at, left);
  if (join.lateral) return JoinLaterally(at, std::move(left), kind, second, join.expr);
  ++at.draft.joins;
  const JoinCondition parts(at, inner || at.level > 0 ? nullptr : join.expr, IsIn(left));
  const auto has_subquery = [](const Expr& part) { return part.query != nullptr; };
  // A subquery is joined on the keys, and tests the rest afterwards.
  const bool tests_after =
      !parts.rest.empty() || std::ranges::any_of(parts.left_only, [](const ExprPtr& test) {
        return tree::AnyExpr(*test,
                             [](const Expr& part) { return !part.constant && OwnRisk(part) != Risk::kNone; });
      });
  const bool is_spatial = kind == JoinKind::kLeft && at.level == 0 &&
                          FindNearness(at, tests, IsIn(left), std::not_fn(IsIn(left)));
  if (kind == JoinKind::kLeft && (is_spatial || (!parts.keys.empty() && tests_after)) &&
      !join.expr->is_volatile && !tree::AnyExpr(*join.expr, has_subquery))
    return JoinLaterally(at, std::move(left), kind, second, join.expr);
  Block right = LowerSide(at, second);
  MakeJoinable(at, right);
  if (const auto nearness = inner && !HasAtMostOneRow(second) && !HasAtMostOneRow(*join.inputs[0])
                                ? FindNearness(at, tests, IsIn(left), IsIn(right))
                                : std::nullopt) {
    const std::string cells = PairByCells(at, *nearness, left, right);
    left = Combine(std::move(left), kind, std::move(right), cells);
    if (join.expr) AddFilter(at, left, join.expr);
    return left;
  }
  if (!join.expr) return Combine(std::move(left), kind, std::move(right), "");
  if (inner) {
    const bool as_filter = NeedsImports(at, *join.expr);
    const std::string condition = as_filter ? "" : Condition(at, *join.expr);
    left = Combine(std::move(left), kind, std::move(right), condition);
    if (as_filter) AddFilter(at, left, join.expr);
    return left;
  }
  const bool compares =
      at.level == 0 && parts.rest.empty() &&
      std::ranges::none_of(parts.compared, [&](const ExprPtr& part) { return IsFallible(at, *part); });
  const ExprPtr condition = compares ? Comparable(at, parts, kind, left, right) : join.expr;
  if (JoinOutwardly(at, left, kind, std::move(right), condition)) return left;
  if (kind == JoinKind::kFull)
    throw QueryError("Unsupported subquery with table in join predicate.", join.expr->position);
  return JoinLaterally(at, std::move(left), kind, second, join.expr);
}

}  // namespace nq::sql::lowering
