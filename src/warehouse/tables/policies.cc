#include "warehouse/tables/policies.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "platform/clock.h"
#include "sql/analyzer/analyzer.h"
#include "sql/analyzer/names.h"
#include "types/schema.h"
#include "types/type.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/tables/tables.h"

namespace nq::warehouse {
namespace {

void CheckFilter(Operation& operation, const Table& table, const std::string& filter) {
  sql::Routine routine{.name = "row access policy", .body = filter};
  for (const Field& field : table.schema) routine.parameters.push_back({field.name, field.type()});
  const Type type = sql::AnalyzeRoutine(routine, Compiler(operation).StoredEnvironment(table.name.project));
  if (!type.is(TypeKind::kBool)) {
    throw QueryError("The filter of a row access policy should return type BOOL, but returns " +
                     type.ToString());
  }
}

}  // namespace

RowPolicy PutPolicy(Operation& operation, const TableName& name, RowPolicy policy) {
  Table table = TableToChange(operation, name);
  if (table.kind != TableKind::kTable && table.kind != TableKind::kExternal) throw WrongKind(table);
  ValidateWord("row access policy", policy.id);
  std::ranges::for_each(policy.grantees, ValidateMember);
  CheckFilter(operation, table, policy.filter);
  RowPolicy& stored = table.row_policies[policy.id];
  policy.modified_ms = std::max(NowMillis(), stored.modified_ms + 1);
  policy.created_ms = stored.created_ms != 0 ? stored.created_ms : policy.modified_ms;
  stored = policy;
  UpdateTable(operation, std::move(table));
  return policy;
}

void DeletePolicy(Operation& operation, const TableName& name, const std::string& id, bool force) {
  Table table = TableToChange(operation, name);
  ValidateWord("row access policy", id);
  PolicyOf(table, id);
  table.row_policies.erase(id);
  if (table.row_policies.empty() && !force) {
    throw Invalid(
        fmt::format("Dropping the last row access policy would make the table {} accessible to all users who "
                    "have access to the table. If this is intended, please use a DROP ALL statement instead.",
                    table.name.ToString()));
  }
  UpdateTable(operation, std::move(table));
}

int64_t DeleteAllPolicies(Operation& operation, const TableName& name) {
  Table table = TableToChange(operation, name);
  const int64_t count = std::ssize(std::exchange(table.row_policies, {}));
  UpdateTable(operation, std::move(table));
  return count;
}

IamPolicy SetIamPolicy(Operation& operation, const TableName& name, IamPolicy policy) {
  Table table = TableToChange(operation, name);
  table.iam_policy = table.iam_policy.ReplacedBy(std::move(policy));
  return UpdateTable(operation, std::move(table))->iam_policy;
}

const RowPolicy& PolicyOf(const Table& table, const std::string& id) {
  if (const auto found = table.row_policies.find(id); found != table.row_policies.end()) return found->second;
  throw Error(Reason::kNotFound,
              fmt::format("Not found: Row access policy {} on table {}", id, table.name.ToString()));
}

Error PolicyExists(const TableName& table, const std::string& id) {
  return {Reason::kDuplicate,
          fmt::format("Already Exists: Row access policy {} on table {}", id, table.ToString())};
}

}  // namespace nq::warehouse
