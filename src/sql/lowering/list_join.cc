#include <algorithm>
#include <set>

#include "engine/sql_text.h"
#include "sql/functions/coercion.h"
#include "sql/functions/expressions.h"
#include "sql/functions/groups.h"
#include "sql/functions/operator_names.h"
#include "sql/lowering/list.h"
#include "sql/lowering/steps.h"
#include "sql/rewrite/predicates.h"
#include "sql/rewrite/risk.h"
#include "sql/tree/free_columns.h"

// Joins in a subquery over UNNEST, as list functions. Their rows are in the order of the left side, and then
// of the right.
namespace nq::sql::lowering {
namespace {

// Which rows of one side come out.
enum class Kept { kMatched, kAll, kUnmatched };

struct JoinSide {
  List rows;
  std::vector<ExprPtr> keys;  // the condition has each equal to that of the other side
};

bool ReadsAnyOf(const Expr& expr, const List& list) {
  const std::set<ColumnId> read = tree::FreeColumns(expr);
  return std::ranges::any_of(list.columns, [&](ColumnId column) { return read.contains(column); });
}

void FindKeys(const ExprPtr& condition, JoinSide& left, JoinSide& right) {
  for (const ExprPtr& part : Conjuncts(condition)) {
    if (!IsCallOf(*part, op::kEqual) || part->is_volatile || MayFail(*part)) continue;
    ExprPtr a = part->args[0];
    ExprPtr b = part->args[1];
    if (ReadsAnyOf(*a, right.rows)) std::swap(a, b);
    if (ReadsAnyOf(*a, right.rows) || ReadsAnyOf(*b, left.rows) || !a->type.Equivalent(b->type) ||
        HasCollation(a->type) || HasCollation(b->type))
      continue;
    left.keys.push_back(a);
    right.keys.push_back(b);
  }
}

Argument KeysOf(const Site& at, const JoinSide& side) {
  std::vector<StructField> fields;
  fields.reserve(side.keys.size());
  for (const ExprPtr& key : side.keys) fields.push_back({"", key->type});
  const std::string keys = OverList(at, "list_transform", side.rows, [&](const Site& at, auto&&...) {
    std::vector<std::string> values;
    values.reserve(side.keys.size());
    for (const ExprPtr& key : side.keys) values.push_back(Lower(at, *key).sql);
    return StructSql(values);
  });
  return {Apply("coalesce", {keys, "[]"}), Type::Array(Type::Struct(fields))};
}

// The joined rows of one row, whose columns are defined, with those of the candidates that meet the
// condition.
std::string RowsWith(const Site& at, List candidates, const ExprPtr& condition, Kept kept,
                     const std::vector<ColumnId>& columns) {
  if (condition) {
    candidates.sql = OverList(at, "list_filter", candidates,
                              [&](const Site& at, auto&&...) { return Condition(at, *condition); });
  }
  if (kept != Kept::kMatched) {
    candidates.sql = Let({{candidates.sql}}, [kept](const std::vector<Argument>& bound) {
      const std::string& found = bound[0].sql;
      return "CASE WHEN len(" + found + ") > 0 THEN " + (kept == Kept::kAll ? found : Slice(found, 0, 0)) +
             " ELSE [NULL] END";
    });
  }
  return OverList(at, "list_transform", candidates,
                  [&](const Site& at, auto&&...) { return Pack(at, columns); });
}

// Both sides' lists are variables.
std::string JoinSides(const Site& at, const JoinSide& outer, const JoinSide& inner, const ExprPtr& condition,
                      Kept kept, const std::vector<ColumnId>& columns) {
  if (outer.keys.empty()) {
    return Apply("flatten", {OverList(at, "list_transform", outer.rows, [&](const Site& at, auto&&...) {
                   return RowsWith(at, inner.rows, condition, kept, columns);
                 })});
  }
  const auto rows_of = [&](const Site& at, const std::string& places, const std::string& index) {
    Unpack(at, outer.rows.columns, Apply("list_extract", {outer.rows.sql, index}));
    return RowsWith(at, {Apply("list_select", {inner.rows.sql, places}), inner.rows.columns}, condition, kept,
                    columns);
  };
  return Apply("flatten", {OverList(at, "list_transform", {MatchPlaces(KeysOf(at, outer), KeysOf(at, inner))},
                                    rows_of, /*indexed=*/true)});
}

}  // namespace

List ListOfJoin(const Site& at, const Relation& join) {
  using enum tree::JoinKind;
  const Kept kept = join.join == kInner ? Kept::kMatched : Kept::kAll;
  JoinSide left{LowerList(at, *join.inputs[0])};
  List joined{"", left.rows.columns};
  const auto add_columns = [&joined](const List& list) {
    joined.columns.insert(joined.columns.end(), list.columns.begin(), list.columns.end());
  };
  if (join.lateral) {
    joined.sql = Apply("flatten", {OverList(at, "list_transform", left.rows, [&](const Site& at, auto&&...) {
                         const List right = LowerList(at, *join.inputs[1]);
                         add_columns(right);
                         return RowsWith(at, right, join.expr, kept, joined.columns);
                       })});
    return joined;
  }
  JoinSide right{LowerList(at, *join.inputs[1])};
  add_columns(right.rows);
  FindKeys(join.expr, left, right);
  joined.sql = Bind({{left.rows.sql}, {right.rows.sql}}, [&](const std::vector<Argument>& bound) {
    left.rows.sql = bound[0].sql;
    right.rows.sql = bound[1].sql;
    if (join.join == kRight) std::swap(left, right);
    const Site inside = at.Lambda();
    std::string rows = JoinSides(inside, left, right, join.expr, kept, joined.columns);
    if (join.join != kFull) return rows;
    const std::string others = JoinSides(inside, right, left, join.expr, Kept::kUnmatched, joined.columns);
    return Apply("flatten", {Apply("list_value", {rows, others})});
  });
  return joined;
}

}  // namespace nq::sql::lowering
