#include "sql/analyzer/grouping.h"

#include <algorithm>

#include "sql/analyzer/expressions.h"
#include "sql/functions/coercion.h"
#include "sql/tree/fingerprint.h"
#include "sql/tree/free_columns.h"

namespace nq::sql {
namespace {

// BigQuery's bounds on one GROUP BY clause.
// Limit: items in a `CUBE`
constexpr size_t kCubeItems = 12;
// Limit: grouping sets
constexpr size_t kGroupingSets = 4096;

void Append(std::vector<size_t>& set, const std::vector<size_t>& keys) {
  for (const size_t key : keys) {
    if (std::find(set.begin(), set.end(), key) == set.end()) set.push_back(key);
  }
}

bool IsPath(const Expr& expr) {
  return expr.kind == Expr::kColumn || (expr.kind == Expr::kField && IsPath(*expr.args[0]));
}

}  // namespace

void CheckGroupable(const Expr& key, Position position) {
  if (SupportsGrouping(key.type)) return;
  throw QueryError(
      "Grouping by expressions of type " + std::string(KindName(key.type.kind())) + " is not allowed",
      position);
}

std::optional<size_t> Grouping::FindKey(const Expr& expr) const {
  for (auto [entry, end] = places_.equal_range(tree::Fingerprint(expr)); entry != end; ++entry) {
    const Expr& key = *keys_[entry->second].expr;
    // A literal is a key only where GROUP BY names that very item.
    if (expr.kind == Expr::kLiteral ? &key == &expr : SameKey(key, expr)) return entry->second;
  }
  return std::nullopt;
}

size_t Grouping::AddKey(const ExprPtr& expr) {
  if (const auto found = FindKey(*expr)) return *found;
  places_.emplace(tree::Fingerprint(*expr), keys_.size());
  keys_.push_back({scope_.analysis->NewColumn(), expr});
  return keys_.size() - 1;
}

ExprPtr Grouping::Key(size_t index) const {
  return tree::Reference(keys_[index].column, keys_[index].expr->type);
}

Grouping::Sets Grouping::Expand(const ast::GroupItem& item,
                                const std::function<ExprPtr(const ast::GroupItem&)>& resolve) {
  if (item.kind == ast::GroupItem::kExpr) {
    const ExprPtr key = resolve(item);
    CheckGroupable(*key, item.position);
    return {{AddKey(key)}};
  }
  if (item.kind == ast::GroupItem::kCube && item.items.size() > kCubeItems) {
    throw QueryError("Cube can only have up to 12 elements", item.position);
  }
  Sets sets(item.kind == ast::GroupItem::kSets ? 0 : 1);
  for (const ast::GroupItem& part : item.items) {
    const Sets inner = Expand(part, resolve);
    if (item.kind == ast::GroupItem::kSets) {
      sets.insert(sets.end(), inner.begin(), inner.end());
    } else if (item.kind == ast::GroupItem::kList) {
      Append(sets[0], inner[0]);
    } else {
      const size_t count = sets.size();
      for (size_t i = item.kind == ast::GroupItem::kRollup ? count - 1 : 0; i < count; ++i) {
        sets.push_back(sets[i]);
        Append(sets.back(), inner[0]);
      }
    }
    if (sets.size() > kGroupingSets) {
      throw QueryError("At most 4096 grouping sets are allowed", item.position);
    }
  }
  return sets;
}

void Grouping::AddClause(const ast::GroupBy& clause,
                         const std::function<ExprPtr(const ast::GroupItem&)>& resolve) {
  for (const ast::GroupItem& item : clause.items) {
    Sets sets = Expand(item, resolve);
    if (item.kind == ast::GroupItem::kExpr || item.kind == ast::GroupItem::kList) continue;
    if (clause.items.size() > 1) {
      const std::string name = item.kind == ast::GroupItem::kRollup ? "ROLLUP"
                               : item.kind == ast::GroupItem::kCube ? "CUBE"
                                                                    : "GROUPING SETS";
      throw QueryError(
          "The GROUP BY clause only supports " + name + " when there are no other grouping elements",
          item.position);
    }
    sets_ = std::move(sets);
  }
}

// Whether the expression reads the input only through keys that are columns or their fields.
bool Grouping::FollowsFromPaths(const Expr& expr) const {
  if (IsPath(expr) && FindKey(expr)) return true;
  if (expr.kind == Expr::kColumn || expr.query) return !ReadsInput(expr);
  return std::ranges::all_of(expr.args, [&](const ExprPtr& arg) { return FollowsFromPaths(*arg); });
}

ExprPtr Grouping::Regroup(const ExprPtr& expr, std::string_view what, std::string_view fault) const {
  const Expr* path = nullptr;  // the name or dotted path being looked into
  std::optional<std::set<ColumnId>> free;
  return tree::Rewrite(expr, [&](const ExprPtr& part) -> ExprPtr {
    if (part->constant && (part != expr || part->kind == Expr::kColumn)) return part;
    // Under ROLLUP(a, f(a)), f(a) is computed from a, unless GROUP BY names that very item.
    if (const auto key = FindKey(*part);
        key && (sets_.empty() || keys_[*key].expr == part || IsPath(*part) || !FollowsFromPaths(*part))) {
      path = nullptr;
      return tree::Reference(keys_[*key].column, part->type);
    }
    if (part->kind != Expr::kField && part->kind != Expr::kColumn) {
      path = nullptr;
    } else if (!path || path->text.empty()) {
      path = part.get();
    }
    if (part->kind != Expr::kColumn) return nullptr;
    const Expr& named = *std::exchange(path, nullptr);
    if (!ReadsInput(*part)) return part;
    if (!free) free = tree::FreeColumns(*expr);
    if (!free->contains(part->column)) return part;
    throw QueryError(std::string(what) + " references " + (named.text.empty() ? "a column" : named.text) +
                         " which is " + std::string(fault),
                     named.text.empty() ? expr->position : named.position);
  });
}

RelationPtr Grouping::Aggregate(RelationPtr input, Calls calls) const {
  RelationPtr relation = tree::MakeRelation(Relation::kAggregate, ApplySelections(std::move(input), calls));
  for (tree::Aggregate& call : calls.list) {
    if (call.call->kind != Expr::kGrouping) continue;
    const auto key = FindKey(*call.call->args[0]);
    if (!key) {
      throw QueryError("GROUPING must have an argument that exists within the group-by expression list",
                       call.call->position);
    }
    auto resolved = tree::MakeExpr(Expr::kGrouping, TypeKind::kInt64, {});
    resolved->index = *key;
    call.call = std::move(resolved);
  }
  relation->computed = keys_;
  relation->grouping_sets = sets_;
  relation->aggregates = std::move(calls.list);
  return relation;
}

RelationPtr Distinct(RelationPtr input, std::vector<NamedColumn>& columns, const Scope& scope) {
  RelationPtr relation = tree::MakeRelation(Relation::kAggregate, std::move(input));
  for (NamedColumn& column : columns) {
    const ExprPtr key = scope.NewColumn(column.value->type);
    relation->computed.push_back({key->column, std::exchange(column.value, key)});
  }
  return relation;
}

}  // namespace nq::sql
