#include "statements/row_policies.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/operations.h"

namespace nq::statements {
namespace {

constexpr const char* kMember = "rowAccessPolicies";

bool Includes(const std::string& grantee, const Caller& caller) {
  if (grantee == "allUsers") return true;
  const auto is_grantee = [&](const std::string& member) { return EqualsIgnoreCase(member, grantee); };
  if (std::any_of(caller.groups.begin(), caller.groups.end(), is_grantee)) return true;
  if (caller.member.empty()) return false;
  const size_t at = caller.member.rfind('@');
  return grantee == "allAuthenticatedUsers" || is_grantee(caller.member) ||
         (at != std::string::npos && is_grantee("domain:" + caller.member.substr(at + 1)));
}

void CheckFilter(Scope& scope, const catalog::Table& table, const std::string& filter) {
  sql::Routine routine{.name = "row access policy", .body = filter};
  for (const Field& field : table.schema) routine.parameters.push_back({field.name, field.type()});
  const Type type = sql::AnalyzeRoutine(routine, scope.StoredEnvironment(table.name.project));
  if (!type.is(TypeKind::kBool)) {
    throw QueryError("The filter of a row access policy should return type BOOL, but returns " +
                     type.ToString());
  }
}

void Store(catalog::Transaction& transaction, catalog::Table table, Json policies) {
  table.internal = table.internal.With(kMember, policies.empty() ? Json() : std::move(policies));
  transaction.PutTable(std::move(table));
}

}  // namespace

bool HasPolicies(const catalog::Table& table) { return table.internal.json().contains(kMember); }

std::vector<RowPolicy> PoliciesOf(const catalog::Table& table) {
  std::vector<RowPolicy> policies;
  for (const auto& entry : ObjectOrEmpty(table.internal.json(), kMember).items()) {
    const Json& json = entry.value();
    policies.push_back({entry.key(), json.at("filter"), StringList(json, "grantees"), json.at("created"),
                        json.at("modified")});
  }
  std::sort(policies.begin(), policies.end(),
            [](const RowPolicy& a, const RowPolicy& b) { return a.id < b.id; });
  return policies;
}

std::optional<RowPolicy> FindPolicy(const catalog::Table& table, const std::string& id) {
  for (RowPolicy& policy : PoliciesOf(table)) {
    if (policy.id == id) return std::move(policy);
  }
  return std::nullopt;
}

catalog::Properties WithPoliciesOf(const catalog::Table& table, const catalog::Properties& internal) {
  return internal.With(kMember, table.internal.json().value(kMember, Json()));
}

std::string RowFilter(const Caller& caller, const catalog::Table& table) {
  if (!HasPolicies(table)) return "";
  std::vector<std::string> filters;
  for (const RowPolicy& policy : PoliciesOf(table)) {
    const auto includes_caller = [&](const std::string& grantee) { return Includes(grantee, caller); };
    if (std::none_of(policy.grantees.begin(), policy.grantees.end(), includes_caller)) continue;
    if (EqualsIgnoreCase(TrimSpace(policy.filter), "TRUE")) return "";
    filters.push_back("(" + policy.filter + "\n)");  // it may end in a comment
  }
  return filters.empty() ? "FALSE" : Join(filters, " OR ");
}

void RequireFullAccess(const Caller& caller, const catalog::Table& table) {
  if (RowFilter(caller, table).empty()) return;
  throw Error(
      Reason::kAccessDenied,
      fmt::format(
          "Access Denied: Table {}: User does not have full access to the table's rows. This operation "
          "needs a row access policy whose filter is TRUE.",
          table.name.ToString()));
}

void RequireOwner(const Caller& caller, const std::string& owner, const std::string& what) {
  if (EqualsIgnoreCase(caller.member, owner)) return;
  throw Error(Reason::kAccessDenied, fmt::format("Access Denied: {}: User does not have permission to access "
                                                 "results of another user's job or session.",
                                                 what));
}

void AddPoliciesOf(const catalog::Table& source, catalog::Table& table) {
  if (!HasPolicies(source)) return;
  Json policies = ObjectOrEmpty(table.internal.json(), kMember);
  for (const auto& entry : source.internal.json().at(kMember).items()) {
    if (policies.emplace(entry.key(), Json(entry.value())).second) continue;
    throw Invalid(
        fmt::format("Cannot copy {} to {}: the destination would have two row access policies named {}.",
                    source.name.ToString(), table.name.ToString(), entry.key()));
  }
  table.internal = table.internal.With(kMember, std::move(policies));
}

RowPolicy PutPolicy(Scope& scope, catalog::Transaction& transaction, catalog::Table table, RowPolicy policy) {
  if (table.kind != catalog::TableKind::kTable && table.kind != catalog::TableKind::kExternal)
    throw catalog::WrongKind(table);
  catalog::ValidateWord("row access policy", policy.id);
  for (const std::string& grantee : policy.grantees) CheckMember(grantee);
  CheckFilter(scope, table, policy.filter);
  const std::optional<RowPolicy> before = FindPolicy(table, policy.id);
  policy.modified_ms = std::max(NowMillis(), before ? before->modified_ms + 1 : 0);
  policy.created_ms = before ? before->created_ms : policy.modified_ms;
  Json policies = ObjectOrEmpty(table.internal.json(), kMember);
  policies[policy.id] = {{"filter", policy.filter},
                         {"grantees", policy.grantees},
                         {"created", policy.created_ms},
                         {"modified", policy.modified_ms}};
  Store(transaction, std::move(table), std::move(policies));
  return policy;
}

void DeletePolicy(catalog::Transaction& transaction, catalog::Table table, const std::string& id,
                  bool force) {
  Json policies = id.empty() ? Json::object() : ObjectOrEmpty(table.internal.json(), kMember);
  if (!id.empty() && policies.erase(id) == 0) throw PolicyNotFound(table.name, id);
  if (!id.empty() && policies.empty() && !force) {
    throw Invalid(
        fmt::format("Dropping the last row access policy would make the table {} accessible to all users who "
                    "have access to the table. If this is intended, please use a DROP ALL statement instead.",
                    table.name.ToString()));
  }
  Store(transaction, std::move(table), std::move(policies));
}

Error PolicyNotFound(const catalog::TableName& table, const std::string& id) {
  return {Reason::kNotFound,
          fmt::format("Not found: Row access policy {} on table {}", id, table.ToString())};
}

Error PolicyExists(const catalog::TableName& table, const std::string& id) {
  return {Reason::kDuplicate,
          fmt::format("Already Exists: Row access policy {} on table {}", id, table.ToString())};
}

Json PolicyReference(const catalog::TableName& table, const std::string& id) {
  Json json = ToJson(table);
  json["policyId"] = id;
  return json;
}

void CheckMember(const std::string& member) {
  if (member == "allUsers" || member == "allAuthenticatedUsers") return;
  for (const std::string_view kind :
       {"user:", "group:", "serviceAccount:", "domain:", "principal:", "principalSet:", "projectOwner:",
        "projectEditor:", "projectViewer:", "specialGroup:"}) {
    if (member.starts_with(kind) && member.size() > kind.size()) return;
  }
  throw Invalid(fmt::format(
      "Invalid IAM member \"{}\": it must start with its type, as in user:ada@example.com", member));
}

}  // namespace nq::statements
