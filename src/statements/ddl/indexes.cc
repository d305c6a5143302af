#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/notices.h"
#include "model/job_statistics.h"
#include "model/names.h"
#include "model/table_metadata.h"
#include "platform/clock.h"
#include "sql/parser/ast.h"
#include "statements/ddl/ddl.h"
#include "statements/invocation.h"
#include "storage/table.h"
#include "types/schema.h"
#include "warehouse/access/capture_rules.h"
#include "warehouse/tables/tables.h"

// No search or vector index is built. A table only remembers its one of each kind.
namespace nq::statements {
namespace {

namespace ast = sql::ast;

std::optional<TableIndex>& IndexOf(Table& table, ast::Object object) {
  return object == ast::Object::kSearchIndex ? table.search_index : table.vector_index;
}

}  // namespace

void PrepareDdl(Invocation& run, const ast::CreateIndex& create) {
  const TableName name = run.paths().TableNameOf(create.table.parts);
  run.operation.Lock({name});
  Table table = *run.operation.GetTable(name);
  if (table.kind != TableKind::kTable) throw WrongKind(table);
  for (const auto* columns : {&create.columns, &create.stored}) {
    for (const ast::Name& column : *columns) {
      if (!FindField(table.schema, column.text))
        throw QueryError("Column not found: " + column.text, column.position);
    }
  }
  const std::string& id = create.name.parts.back();
  std::optional<TableIndex>& index = IndexOf(table, create.object);
  if (index && (index->name != id || !(create.if_not_exists || create.or_replace))) {
    throw Error(Reason::kDuplicate,
                fmt::format("Already Exists: Index {} on table {}", index->name, name.ToString()));
  }
  const DdlOperation operation = CreateOperation(index.has_value(), create.if_not_exists);
  if (operation != DdlOperation::kSkip) {
    constexpr int64_t kFewestRows = 5'000;
    if (create.object != ast::Object::kSearchIndex && table.num_rows < kFewestRows) {
      RefuseIfStrict(run.operation.services().settings.strict,
                     QueryError(fmt::format(
                         "Total rows {} is smaller than min allowed {} for CREATE VECTOR INDEX query.",
                         table.num_rows, kFewestRows)));
    }
    if (create.object == ast::Object::kSearchIndex) warehouse::RefuseUnderCapture(table, "Search indexes");
    index = {id, NowMillis(), create.text};
    warehouse::UpdateTable(run.operation, std::move(table));
  }
  ReportDdl(run, StatementType("CREATE", create.object), operation, name);
}

void DropIndex(Invocation& run, const ast::Drop& drop) {
  const TableName name = run.paths().TableNameOf(drop.table.parts);
  run.operation.Lock({name});
  Table table = *run.operation.GetTable(name);
  const std::string& id = drop.name.parts.back();
  std::optional<TableIndex>& index = IndexOf(table, drop.object);
  const bool exists = index && index->name == id;
  if (exists) {
    index.reset();
    warehouse::UpdateTable(run.operation, std::move(table));
  } else if (!drop.if_exists) {
    throw Error(Reason::kNotFound, fmt::format("Not found: Index {} on table {}", id, name.ToString()));
  }
  ReportDdl(run, StatementType("DROP", drop.object), exists ? DdlOperation::kDrop : DdlOperation::kSkip,
            name);
}

}  // namespace nq::statements
