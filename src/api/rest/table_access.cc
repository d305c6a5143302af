#include <utility>

#include "api/rest/common.h"
#include "api/router.h"
#include "base/json_fields.h"
#include "statements/row_policies.h"
#include "statements/table_iam.h"
#include "types/text_form.h"

// A table's row access policies and its IAM policy.
namespace nq::api::table_access_routes {
namespace {

using statements::RowPolicy;

const std::string kPoliciesPath = kTablePath + "/rowAccessPolicies";
const std::string kPolicyPath = kPoliciesPath + "/{policy}";

catalog::TablePtr TableIn(const Request& request, const Backend& backend) {
  return backend.services.catalog.snapshot().GetTable(TableNameFrom(request));
}

RowPolicy PolicyIn(const Request& request, const catalog::Table& table) {
  if (auto policy = statements::FindPolicy(table, request.Path("policy"))) return *policy;
  throw statements::PolicyNotFound(table.name, request.Path("policy"));
}

// As in BigQuery, the grantees are read through getIamPolicy.
Json Resource(const catalog::TableName& table, const RowPolicy& policy) {
  const auto time = [](int64_t millis) { return Spell(WriteDatetime, millis * 1000, 'T') + "Z"; };
  return {{"etag", Etag(policy.modified_ms)},
          {"rowAccessPolicyReference", statements::PolicyReference(table, policy.id)},
          {"filterPredicate", policy.filter},
          {"creationTime", time(policy.created_ms)},
          {"lastModifiedTime", time(policy.modified_ms)}};
}

Response StorePolicy(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  const catalog::TableName name = TableNameFrom(request);
  statements::Scope scope(backend.services, request.NewContext());
  catalog::Transaction transaction = scope.Begin({name});
  const catalog::TablePtr table = scope.snapshot().GetTable(name);
  const bool is_new = request.method == "POST";
  const std::string id = is_new ? RequireString(RequireObject(body, "rowAccessPolicyReference"), "policyId")
                                : PolicyIn(request, *table).id;
  if (is_new && statements::FindPolicy(*table, id)) throw statements::PolicyExists(name, id);
  const RowPolicy stored = PutPolicy(
      scope, transaction, *table, {id, RequireString(body, "filterPredicate"), StringList(body, "grantees")});
  transaction.Commit();
  return JsonResponse(Resource(name, stored));
}

Response GetPolicy(const Request& request, Backend& backend) {
  const catalog::TablePtr table = TableIn(request, backend);
  return JsonResponse(Resource(table->name, PolicyIn(request, *table)));
}

Response ListPolicies(const Request& request, Backend& backend) {
  const catalog::TablePtr table = TableIn(request, backend);
  const std::vector<RowPolicy> policies = statements::PoliciesOf(*table);
  std::vector<std::string> ids;
  for (const RowPolicy& policy : policies) ids.push_back(policy.id);
  Request paging = request;
  if (const auto size = request.Query("pageSize")) paging.query.emplace("maxResults", *size);
  Json reply = Json::object();
  AddPage(
      paging, ids, [&](size_t index) { return Resource(table->name, policies[index]); }, "rowAccessPolicies",
      reply);
  return JsonResponse(reply);
}

Response DeletePolicies(const Request& request, Backend& backend, const std::vector<std::string>& ids,
                        bool force) {
  const catalog::TableName name = TableNameFrom(request);
  catalog::Transaction transaction(backend.services.catalog, request.NewContext(), {name});
  for (const std::string& id : ids) {
    catalog::ValidateWord("row access policy", id);
    statements::DeletePolicy(transaction, *transaction.snapshot().GetTable(name), id, force);
  }
  transaction.Commit();
  return NoContent();
}

Response DeleteOnePolicy(const Request& request, Backend& backend) {
  return DeletePolicies(request, backend, {request.Path("policy")}, request.QueryFlag("force"));
}

Response DeleteSeveralPolicies(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  return DeletePolicies(request, backend, StringList(body, "policyIds"),
                        FindBool(body, "force").value_or(false));
}

Response GetGrantees(const Request& request, Backend& backend) {
  const RowPolicy policy = PolicyIn(request, *TableIn(request, backend));
  Json reply = {{"version", 1}, {"etag", Etag(policy.modified_ms)}};
  if (!policy.grantees.empty()) {
    reply["bindings"].push_back(
        {{"role", "roles/bigquery.filteredDataViewer"}, {"members", policy.grantees}});
  }
  return JsonResponse(reply);
}

Response GetIamPolicy(const Request& request, Backend& backend) {
  return JsonResponse(statements::IamPolicyOf(*TableIn(request, backend)));
}

Response SetIamPolicy(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  const catalog::TableName name = TableNameFrom(request);
  catalog::Transaction transaction(backend.services.catalog, request.NewContext(), {name});
  const catalog::TablePtr table = statements::SetIamPolicy(
      transaction, *transaction.snapshot().GetTable(name), RequireObject(body, "policy"));
  transaction.Commit();
  return JsonResponse(statements::IamPolicyOf(*table));
}

// Roles are not enforced, so every caller has all that it asks about.
Response TestIamPermissions(const Request& request, Backend& backend) {
  TableIn(request, backend);
  return JsonResponse({{"permissions", StringList(request.JsonBody(), "permissions")}});
}

const RouteSet routes([](Router& router) {
  router.Add("POST", kPoliciesPath, StorePolicy);
  router.Add("GET", kPoliciesPath, ListPolicies);
  router.Add("POST", kPoliciesPath + ":batchDelete", DeleteSeveralPolicies);
  router.Add("GET", kPolicyPath, GetPolicy);
  router.Add("PUT", kPolicyPath, StorePolicy);
  router.Add("DELETE", kPolicyPath, DeleteOnePolicy);
  router.Add("POST", kPolicyPath + ":getIamPolicy", GetGrantees);
  router.Add("POST", kPolicyPath + ":testIamPermissions", TestIamPermissions);
  router.Add("POST", kTablePath + ":getIamPolicy", GetIamPolicy);
  router.Add("POST", kTablePath + ":setIamPolicy", SetIamPolicy);
  router.Add("POST", kTablePath + ":testIamPermissions", TestIamPermissions);
});

}  // namespace
}  // namespace nq::api::table_access_routes
