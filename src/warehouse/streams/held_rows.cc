#include "warehouse/streams/held_rows.h"

#include <fmt/format.h>

#include <string>

#include "base/text.h"
#include "engine/scan.h"
#include "engine/sql_text.h"
#include "storage/rows.h"
#include "types/type.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/schema_change.h"
#include "warehouse/write/destination.h"
#include "warehouse/write/table_writer.h"

namespace nq::warehouse {
namespace {

// So that a stream which is never flushed to its end still lets go of the rows that are.
constexpr int64_t kSegmentRows = 1'000'000;

}  // namespace

int64_t HeldRows::Add(Operation& operation, const Table& table, engine::BatchSource& rows, int64_t offset) {
  if (segments_.empty() || TypesOf(segments_.back().columns) != TypesOf(table.schema) ||
      offset - segments_.back().begin >= kSegmentRows) {
    Segment& segment = segments_.emplace_back(table.schema, Table{{.schema = table.schema}}, offset, offset);
    segment.rows.schema.push_back({.name = "$offset", .kind = TypeKind::kInt64});
    storage::ResetRows(operation.transaction(), segment.rows);
  }
  Compiler defaults(operation);
  std::vector<std::string> columns =
      ReshapeColumns(rows.schema(), table.schema, "appended", &defaults.environment());
  columns.push_back(fmt::format("row_number() OVER () - 1 + {}", offset));
  for (size_t i = 0; i < columns.size(); ++i) columns[i] += " AS " + engine::ColumnName(i);
  const engine::ScannedSource scanned(operation.context(), rows);
  Segment& last = segments_.back();
  last.end += InsertRows(operation, last.rows,
                         fmt::format("SELECT {} FROM {} appended", Join(columns, ", "), scanned.sql()));
  return last.end - offset;
}

void HeldRows::Release(Operation& operation, const TableName& table, int64_t begin, int64_t end) {
  const Destination destination{.name = table, .create_if_needed = false, .write = WriteDisposition::kAppend};
  for (const Segment& segment : segments_) {
    if (segment.begin >= end) break;
    const size_t width = segment.columns.size();
    const std::string select =
        fmt::format("SELECT {} FROM {} AND {} BETWEEN {} AND {}", engine::ColumnList(width),
                    storage::LiveRows(segment.rows), engine::ColumnName(width), begin, end - 1);
    WriteRows(operation, destination, {segment.columns, select}, Writer::kLoad);
  }
  std::erase_if(segments_, [end](const Segment& segment) { return segment.end <= end; });
}

}  // namespace nq::warehouse
