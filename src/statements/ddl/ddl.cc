#include "statements/ddl/ddl.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/json_fields.h"
#include "model/job_statistics.h"
#include "model/names.h"
#include "model/table_metadata.h"
#include "statements/invocation.h"
#include "storage/table.h"
#include "warehouse/tables/tables.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;
using ast::Object;

void DropTable(Invocation& run, const ast::Drop& drop) {
  const TableName name = run.paths().TableNameOf(drop.name.parts);
  if (name.table.find_first_of("$@") != std::string::npos)
    throw Invalid("Table \"" + name.table + "\" cannot include decorator");
  run.operation.Lock({name});
  const TablePtr table = run.operation.snapshot().FindTable(name);
  const bool skip = !table && drop.if_exists;
  if (!skip) {
    run.operation.UseDataset(name.parent());
    if (table) CheckKind(*table, drop.object);
    warehouse::DeleteTable(run.operation, name);
  }
  ReportDdl(run, StatementType("DROP", drop.object), skip ? DdlOperation::kSkip : DdlOperation::kDrop, name);
}

}  // namespace

std::string StatementType(std::string_view verb, Object object) {
  std::string type = std::string(verb) + " " + std::string(Spelling(object));
  std::replace(type.begin(), type.end(), ' ', '_');
  return type;
}

DdlOperation CreateOperation(bool exists, bool if_not_exists) {
  if (!exists) return DdlOperation::kCreate;
  return if_not_exists ? DdlOperation::kSkip : DdlOperation::kReplace;
}

QueryStatistics& ReportDdl(Invocation& run, std::string statement_type, DdlOperation operation) {
  run.outcome.statistics.statement_type = std::move(statement_type);
  run.outcome.statistics.ddl_operation = operation;
  return run.outcome.statistics;
}

QueryStatistics& ReportDdl(Invocation& run, std::string statement_type, DdlOperation operation,
                           const TableName& target) {
  run.outcome.target = run.outcome.statistics.ddl_table = target;
  return ReportDdl(run, std::move(statement_type), operation);
}

TableKind KindOf(Object object) {
  switch (object) {
    case Object::kView:
      return TableKind::kView;
    case Object::kMaterializedView:
      return TableKind::kMaterializedView;
    case Object::kExternalTable:
      return TableKind::kExternal;
    case Object::kSnapshotTable:
      return TableKind::kSnapshot;
    default:
      return TableKind::kTable;
  }
}

void CheckKind(const Table& table, Object object) {
  const bool is_table = table.kind == TableKind::kExternal && object == Object::kTable;
  if (table.kind != KindOf(object) && !is_table) throw WrongKind(table);
}

void PrepareDdl(Invocation& run, const ast::Alter& alter) {
  if (alter.object == Object::kConnection) return AlterConnection(run, alter);
  if (alter.object == Object::kModel) return AlterModel(run, alter);
  return alter.object == Object::kSchema ? AlterSchema(run, alter) : AlterTable(run, alter);
}

void PrepareDdl(Invocation& run, const ast::Drop& drop) {
  switch (drop.object) {
    case Object::kSchema:
      return DropSchema(run, drop);
    case Object::kConnection:
      return DropConnection(run, drop);
    case Object::kModel:
      return DropModel(run, drop);
    case Object::kFunction:
    case Object::kTableFunction:
    case Object::kProcedure:
      return DropRoutine(run, drop);
    case Object::kRowAccessPolicy:
      return DropPolicy(run, drop);
    case Object::kSearchIndex:
    case Object::kVectorIndex:
      return DropIndex(run, drop);
    default:
      return DropTable(run, drop);
  }
}

}  // namespace nq::statements
