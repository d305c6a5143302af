// Row access policies, GRANT and REVOKE.

#include <string>
#include <vector>

#include "base/error.h"
#include "model/dataset.h"
#include "model/grants.h"
#include "model/iam_policy.h"
#include "model/job_statistics.h"
#include "model/names.h"
#include "sql/analyzer/analyzer.h"
#include "sql/parser/ast.h"
#include "statements/ddl/ddl.h"
#include "statements/invocation.h"
#include "storage/table.h"
#include "types/type.h"
#include "types/value.h"
#include "warehouse/datasets/datasets.h"
#include "warehouse/tables/policies.h"

namespace nq::statements {
namespace {

namespace ast = sql::ast;

std::vector<std::string> Members(Invocation& run, const std::vector<ast::ExprPtr>& exprs) {
  std::vector<std::string> members;
  for (const ast::ExprPtr& expr : exprs) {
    const Value member = sql::EvaluateConstant(*expr, run.environment(), TypeKind::kString);
    if (member.is_null()) throw QueryError("A grantee cannot be NULL", expr->position);
    ValidateMember(member.string());
    members.push_back(member.string());
  }
  return members;
}

TablePtr LockedTable(Invocation& run, const ast::Path& path) {
  const TableName name = run.paths().TableNameOf(path.parts);
  run.operation.Lock({name});
  return run.operation.GetTable(name);
}

std::vector<RoleGrant> GrantsIn(Invocation& run, const ast::Grant& grant) {
  std::vector<RoleGrant> grants;
  for (const std::string& member : Members(run, grant.members)) {
    for (const ast::Name& role : grant.roles) grants.push_back({role.text, member});
  }
  return grants;
}

void GrantOnSchema(Invocation& run, const ast::Grant& grant) {
  const DatasetName name = run.paths().DatasetNameOf(grant.name.parts);
  run.operation.Lock({name});
  run.operation.UseDataset(name);
  warehouse::ChangeDataset(run.operation, name, [&](Dataset& dataset) {
    for (const RoleGrant& given : GrantsIn(run, grant)) SetAccess(dataset, given, !grant.revoke);
  });
}

void GrantOnTable(Invocation& run, const ast::Grant& grant) {
  const TablePtr table = LockedTable(run, grant.name);
  CheckKind(*table, grant.object);
  IamPolicy policy = table->iam_policy;
  for (const RoleGrant& given : GrantsIn(run, grant)) policy.Set(given.role, given.member, !grant.revoke);
  warehouse::SetIamPolicy(run.operation, table->name, std::move(policy));
}

}  // namespace

void PrepareDdl(Invocation& run, const ast::Grant& grant) {
  for (const ast::Name& role : grant.roles) {
    if (role.text.find("roles/") == std::string::npos)
      throw QueryError("Invalid role: " + role.text, role.position);
  }
  if (grant.object == ast::Object::kSchema) {
    GrantOnSchema(run, grant);
  } else {
    GrantOnTable(run, grant);
  }
  run.outcome.statistics.statement_type =
      StatementType(grant.revoke ? "REVOKE ON" : "GRANT ON", grant.object);
}

void PrepareDdl(Invocation& run, const ast::CreatePolicy& create) {
  const TablePtr table = LockedTable(run, create.table);
  const std::string& id = create.name.parts.back();
  const bool exists = table->row_policies.contains(id);
  if (exists && !create.or_replace && !create.if_not_exists) throw warehouse::PolicyExists(table->name, id);
  const DdlOperation operation = CreateOperation(exists, create.if_not_exists);
  if (operation != DdlOperation::kSkip)
    warehouse::PutPolicy(run.operation, table->name, {id, create.filter, Members(run, create.grantees)});
  ReportDdl(run, "CREATE_ROW_ACCESS_POLICY", operation).ddl_policy = {table->name, id};
}

void DropPolicy(Invocation& run, const ast::Drop& drop) {
  const TablePtr table = LockedTable(run, drop.table);
  if (drop.name.parts.empty()) {
    ReportDdl(run, "DROP_ALL_ROW_ACCESS_POLICIES", DdlOperation::kDrop, table->name).dropped_policies =
        warehouse::DeleteAllPolicies(run.operation, table->name);
    return;
  }
  const std::string& id = drop.name.parts.back();
  const bool skip = drop.if_exists && !table->row_policies.contains(id);
  if (!skip) warehouse::DeletePolicy(run.operation, table->name, id, /*force=*/false);
  ReportDdl(run, "DROP_ROW_ACCESS_POLICY", skip ? DdlOperation::kSkip : DdlOperation::kDrop).ddl_policy = {
      table->name, id};
}

}  // namespace nq::statements
