#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "sql/tree/tree.h"

namespace nq::sql {

// Which columns and WITH tables a statement's result depends on. The others are never computed.
class Liveness {
 public:
  explicit Liveness(tree::ColumnId column_count) : live_(column_count) {}

  void Need(const tree::Expr& expr);
  // All of the columns of a kOutput.
  void NeedAll(const tree::Relation& output);

  // A column that lowering itself adds is not.
  bool operator[](tree::ColumnId column) const {
    return std::cmp_less(column, live_.size()) && live_[column];
  }
  // Which of a WITH table's columns are read; null if the table is not.
  const std::vector<bool>* CteColumns(int id) const;

 private:
  void Visit(const tree::Relation& relation);
  void VisitOutput(const tree::Relation& output, const std::vector<bool>& needed);
  void VisitCte(const tree::Cte& cte);
  void Need(const tree::Aggregate& aggregate);

  std::vector<bool> live_;
  std::unordered_map<int, std::vector<bool>> ctes_;
};

}  // namespace nq::sql
