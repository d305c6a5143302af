#include "warehouse/sources/vector_index.h"

#include "base/text.h"
#include "sql/parser/statement.h"
#include "warehouse/accounting/sizes.h"

namespace nq::warehouse {

std::optional<sql::TableSource::VectorIndex> UsedVectorIndex(Operation& operation, const Table& table) {
  constexpr int64_t kLeastIndexedBytes = 10'000'000;
  if (!table.vector_index) return std::nullopt;
  const sql::ast::Statements statements = sql::ParseScript(table.vector_index->ddl);
  const auto& index = std::get<sql::ast::CreateIndex>(statements.at(0).node);
  for (const sql::ast::Option& option : index.options) {
    if (EqualsIgnoreCase(option.name.text, "distance_type") &&
        option.value->kind == sql::ast::ExprKind::kString && !index.columns.empty() &&
        TableBytes(operation, table) >= kLeastIndexedBytes)
      return sql::TableSource::VectorIndex{index.columns[0].text, option.value->text};
  }
  return std::nullopt;
}

}  // namespace nq::warehouse
