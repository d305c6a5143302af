#pragma once

#include <string>
#include <string_view>

#include "model/job_statistics.h"
#include "model/names.h"
#include "model/table_metadata.h"
#include "sql/parser/statement.h"
#include "statements/invocation.h"
#include "storage/table.h"

// Each makes every check and stages its change to the catalog, so a dry run finds what a real one would.
namespace nq::statements {

void PrepareDdl(Invocation& run, const sql::ast::CreateSchema& create);
void PrepareDdl(Invocation& run, const sql::ast::CreateConnection& create);
void PrepareDdl(Invocation& run, const sql::ast::CreateTable& create);
void PrepareDdl(Invocation& run, const sql::ast::CreateRoutine& create);
void PrepareDdl(Invocation& run, const sql::ast::CreateModel& create);
void PrepareDdl(Invocation& run, const sql::ast::CreatePolicy& create);
void PrepareDdl(Invocation& run, const sql::ast::CreateIndex& create);
void PrepareDdl(Invocation& run, const sql::ast::Alter& alter);
void PrepareDdl(Invocation& run, const sql::ast::Drop& drop);
void PrepareDdl(Invocation& run, const sql::ast::Grant& grant);

// The parts of ALTER and DROP that the file of each kind of object has.
void AlterSchema(Invocation& run, const sql::ast::Alter& alter);
void AlterConnection(Invocation& run, const sql::ast::Alter& alter);
void AlterModel(Invocation& run, const sql::ast::Alter& alter);
void AlterTable(Invocation& run, const sql::ast::Alter& alter);
void DropSchema(Invocation& run, const sql::ast::Drop& drop);
void DropConnection(Invocation& run, const sql::ast::Drop& drop);
void DropRoutine(Invocation& run, const sql::ast::Drop& drop);
void DropModel(Invocation& run, const sql::ast::Drop& drop);
void DropPolicy(Invocation& run, const sql::ast::Drop& drop);
void DropIndex(Invocation& run, const sql::ast::Drop& drop);

// "CREATE_MATERIALIZED_VIEW".
std::string StatementType(std::string_view verb, sql::ast::Object object);
// What a CREATE does to a name that may be taken.
DdlOperation CreateOperation(bool exists, bool if_not_exists);

// These set the outcome. The first leaves the target to the caller, and the second names a table.
QueryStatistics& ReportDdl(Invocation& run, std::string statement_type, DdlOperation operation);
QueryStatistics& ReportDdl(Invocation& run, std::string statement_type, DdlOperation operation,
                           const TableName& target);

TableKind KindOf(sql::ast::Object object);
// Throws unless a statement about such an object may work on the table.
void CheckKind(const Table& table, sql::ast::Object object);

}  // namespace nq::statements
