// The BigQuery Connection API.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "api/rest/common.h"
#include "api/router.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "model/connection.h"
#include "model/connection_codec.h"
#include "model/iam_policy.h"
#include "model/json_codec.h"
#include "platform/chance.h"
#include "warehouse/access/roles.h"
#include "warehouse/connections/connections.h"
#include "warehouse/operation.h"

namespace nq::api::connections_routes {
namespace {

ConnectionName NameFrom(const Request& request, std::string id) {
  for (const char* part : {"project", "location"}) {
    if (request.Path(part).find('/') != std::string::npos) throw Invalid(fmt::format("Invalid {} id.", part));
  }
  return {request.Path("project"), request.Path("location"), std::move(id)};
}

ConnectionName NameFrom(const Request& request) { return NameFrom(request, request.Path("connection")); }

ExternalConnection Fetch(const Request& request, Backend& backend) {
  warehouse::Operation operation(backend.services, request.NewContext());
  return GetConnection(operation, NameFrom(request));
}

ExternalConnection Change(const Request& request, Backend& backend,
                          const std::function<void(ExternalConnection&)>& change) {
  warehouse::Operation operation(backend.services, request.NewContext());
  ExternalConnection changed = ChangeConnection(operation, NameFrom(request), change);
  operation.Execute();
  return changed;
}

Response Create(const Request& request, Backend& backend) {
  const std::string id = request.Query("connectionId").value_or(request.Query("connection_id").value_or(""));
  warehouse::Operation operation(backend.services, request.NewContext());
  const ExternalConnection created =
      CreateConnection(operation, ConnectionFromResource(NameFrom(request, id), request.JsonBody()));
  operation.Execute();
  return JsonResponse(ToResource(created));
}

Response Get(const Request& request, Backend& backend) {
  return JsonResponse(ToResource(Fetch(request, backend)));
}

Response List(const Request& request, Backend& backend) {
  warehouse::Operation operation(backend.services, request.NewContext());
  const std::vector<ExternalConnection> connections = ListConnections(operation, NameFrom(request, ""));
  std::vector<std::string> ids;
  ids.reserve(connections.size());
  for (const ExternalConnection& connection : connections) ids.push_back(connection.name.id);
  // This API calls maxResults pageSize.
  Request paged = request;
  if (const int64_t size = request.QueryCount("pageSize").value_or(0); size > 0) {
    paged.query.emplace("maxResults", std::to_string(size));
  }
  const auto item = [&](size_t i) { return ToResource(connections[i]); };
  Json reply = Json::object();
  AddPage(paged, ids, item, "connections", reply);
  return JsonResponse(reply);
}

Response Patch(const Request& request, Backend& backend) {
  const ExternalConnection changes = ConnectionFromResource(NameFrom(request), request.JsonBody());
  const std::string mask = request.Query("updateMask").value_or(request.Query("update_mask").value_or(""));
  return JsonResponse(ToResource(Change(request, backend, [&](ExternalConnection& connection) {
    ApplyUpdateMask(connection, changes, mask);
  })));
}

Response Delete(const Request& request, Backend& backend) {
  warehouse::Operation operation(backend.services, request.NewContext());
  DeleteConnection(operation, NameFrom(request));
  operation.Execute();
  return JsonResponse(Json::object());
}

Response GetIamPolicy(const Request& request, Backend& backend) {
  return JsonResponse(JsonCodec::Write(Fetch(request, backend).policy));
}

Response SetIamPolicy(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  const IamPolicy wanted = warehouse::EnforcedPolicyFrom(RequireObject(body, "policy"));
  const ExternalConnection changed = Change(request, backend, [&](ExternalConnection& connection) {
    connection.policy = connection.policy.ReplacedBy(wanted);
  });
  return JsonResponse(JsonCodec::Write(changed.policy));
}

Response TestIamPermissions(const Request& request, Backend& backend) {
  warehouse::Operation operation(backend.services, request.NewContext());
  const ExternalConnection connection = GetConnection(operation, NameFrom(request));
  const bool is_user = HasRoleOn(operation, connection, warehouse::Role::kConnectionUser);
  const bool is_admin = HasRoleOn(operation, connection, warehouse::Role::kConnectionAdmin);
  Json granted = Json::array();
  for (const std::string& permission : StringList(request.JsonBody(), "permissions")) {
    const bool for_users = permission.ends_with(".use") || permission.ends_with(".get") ||
                           permission.ends_with(".list") || permission.ends_with(".getIamPolicy");
    if (permission.starts_with("bigquery.connections.") && (for_users ? is_user : is_admin)) {
      granted.push_back(permission);
    }
  }
  return JsonResponse({{"permissions", granted}});
}

const RouteSet kRoutes([](Router& router) {
  for (const std::string_view version : {"v1", "v1beta1"}) {
    const std::string all =
        fmt::format("/{}/projects/{{project}}/locations/{{location}}/connections", version);
    const std::string one = all + "/{connection}";
    router.Add("POST", all, Create);
    router.Add("GET", all, List);
    router.Add("GET", one, Get);
    router.Add("PATCH", one, Patch);
    router.Add("DELETE", one, Delete);
    router.Add("POST", one + ":getIamPolicy", GetIamPolicy);
    router.Add("POST", one + ":setIamPolicy", SetIamPolicy);
    router.Add("POST", one + ":testIamPermissions", TestIamPermissions);
  }
});

}  // namespace
}  // namespace nq::api::connections_routes
