#include "statements/storage_api/held_rows.h"

#include <fmt/format.h>

#include "base/text.h"
#include "catalog/rows.h"
#include "engine/sql_text.h"
#include "statements/schema_change.h"
#include "statements/scope.h"
#include "statements/table_writer.h"

namespace nq::statements {
namespace {

// So that a stream which is never flushed to its end still lets go of the rows that are.
constexpr int64_t kSegmentRows = 1'000'000;

}  // namespace

int64_t HeldRows::Add(Scope& scope, catalog::Transaction& transaction, const catalog::Table& table,
                      engine::BatchSource& rows, int64_t offset) {
  if (segments_.empty() || TypesOf(segments_.back().columns) != TypesOf(table.schema) ||
      offset - segments_.back().begin >= kSegmentRows) {
    Segment& segment =
        segments_.emplace_back(table.schema, catalog::Table{.schema = table.schema}, offset, offset);
    segment.rows.schema.push_back({.name = "$offset", .kind = TypeKind::kInt64});
    catalog::ResetRows(transaction, segment.rows);
  }
  std::vector<std::string> columns = ReshapeColumns(rows.schema(), table.schema, "appended", &scope);
  columns.push_back(fmt::format("row_number() OVER () - 1 + {}", offset));
  for (size_t i = 0; i < columns.size(); ++i) columns[i] += " AS " + engine::ColumnName(i);
  const engine::ScannedSource scanned(scope.context(), rows);
  Segment& last = segments_.back();
  last.end += InsertRows(transaction, last.rows,
                         fmt::format("SELECT {} FROM {} appended", Join(columns, ", "), scanned.sql()));
  return last.end - offset;
}

void HeldRows::Release(Scope& scope, catalog::Transaction& transaction, const catalog::TableName& table,
                       int64_t begin, int64_t end) {
  const Destination destination{.name = table, .create_if_needed = false, .write = WriteDisposition::kAppend};
  for (const Segment& segment : segments_) {
    if (segment.begin >= end) break;
    const size_t width = segment.columns.size();
    const std::string select =
        fmt::format("SELECT {} FROM {} AND {} BETWEEN {} AND {}", engine::ColumnList(width),
                    catalog::LiveRows(segment.rows), engine::ColumnName(width), begin, end - 1);
    WriteRows(scope, transaction, destination, {segment.columns, select}, Writer::kLoad);
  }
  std::erase_if(segments_, [end](const Segment& segment) { return segment.end <= end; });
}

}  // namespace nq::statements
