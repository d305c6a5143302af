// The BigQuery Connection API.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "api/rest/common.h"
#include "api/rest/connection_resource.h"
#include "api/router.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "platform/chance.h"
#include "statements/iam.h"
#include "statements/services.h"

namespace nq::api::connections_routes {
namespace {

using catalog::Connection;
using catalog::ConnectionName;

constexpr size_t kMaxIdLength = 64;

ConnectionName NameFrom(const Request& request, std::string id) {
  for (const char* part : {"project", "location"}) {
    if (request.Path(part).find('/') != std::string::npos) throw Invalid(fmt::format("Invalid {} id.", part));
  }
  return {request.Path("project"), request.Path("location"), std::move(id)};
}

ConnectionName NameFrom(const Request& request) { return NameFrom(request, request.Path("connection")); }

Connection Fetch(const Request& request, Backend& backend) {
  return Connection::Get(backend.services.catalog.snapshot(), NameFrom(request));
}

void ValidateId(const std::string& id) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (id.size() > kMaxIdLength || !std::all_of(id.begin(), id.end(), is_allowed)) {
    throw Invalid(fmt::format(
        "Invalid connectionId '{}'. It may have up to {} letters, digits, dashes and underscores.", id,
        kMaxIdLength));
  }
}

// A change to one connection.
class Change {
 public:
  Change(const Request& request, Backend& backend, ConnectionName name)
      : name_(std::move(name)),
        context_(request.NewContext()),
        transaction_(backend.services.catalog, context_, {catalog::Lock::OnDocument(name_.key())}) {}

  bool exists() const { return transaction_.snapshot().FindDocument(name_.key()).has_value(); }
  Connection current() const { return Connection::Get(transaction_.snapshot(), name_); }

  void Store(const Connection& connection) {
    ValidateConnection(connection);
    transaction_.PutDocument(name_.key(), connection.ToDocument());
    transaction_.Commit();
  }

  void Delete() {
    if (!exists()) throw catalog::ConnectionNotFound(name_);
    transaction_.DropDocument(name_.key());
    transaction_.Commit();
  }

 private:
  ConnectionName name_;
  Context context_;
  catalog::Transaction transaction_;
};

Response Create(const Request& request, Backend& backend) {
  const std::string given =
      request.Query("connectionId").value_or(request.Query("connection_id").value_or(""));
  ValidateId(given);
  const int64_t now = NowMillis();
  const Connection connection{NameFrom(request, given.empty() ? RandomHex(32) : given),
                              ConnectionFields(request.JsonBody()),
                              {},
                              now,
                              now};
  Change change(request, backend, connection.name);
  if (change.exists())
    throw Error(Reason::kDuplicate, "Already Exists: Connection " + connection.name.ToString());
  change.Store(connection);
  return JsonResponse(ToResource(connection));
}

Response Get(const Request& request, Backend& backend) {
  return JsonResponse(ToResource(Fetch(request, backend)));
}

Response List(const Request& request, Backend& backend) {
  const std::string prefix = NameFrom(request, "").key();
  const auto documents = backend.services.catalog.snapshot().ListDocuments(prefix);
  std::vector<std::string> ids;
  ids.reserve(documents.size());
  for (const auto& [key, document] : documents) ids.push_back(key.substr(prefix.size()));
  // This API calls maxResults pageSize.
  Request paged = request;
  if (const int64_t size = request.QueryCount("pageSize").value_or(0); size > 0) {
    paged.query.emplace("maxResults", std::to_string(size));
  }
  const auto item = [&](size_t i) {
    return ToResource(Connection::FromDocument(NameFrom(request, ids[i]), documents[i].second));
  };
  Json reply = Json::object();
  AddPage(paged, ids, item, "connections", reply);
  return JsonResponse(reply);
}

Response Patch(const Request& request, Backend& backend) {
  const catalog::Properties changes = ConnectionFields(request.JsonBody());
  const std::string mask = request.Query("updateMask").value_or(request.Query("update_mask").value_or(""));
  Change change(request, backend, NameFrom(request));
  Connection connection = change.current();
  connection.fields = ApplyUpdateMask(connection.fields, changes, mask);
  connection.modified_ms = std::max(NowMillis(), connection.modified_ms + 1);
  change.Store(connection);
  return JsonResponse(ToResource(connection));
}

Response Delete(const Request& request, Backend& backend) {
  Change(request, backend, NameFrom(request)).Delete();
  return JsonResponse(Json::object());
}

Json PolicyOf(const Connection& connection) {
  Json policy = {{"version", 1}, {"etag", "ACAB"}};  // that of a policy never set
  policy.update(connection.policy.json());
  return policy;
}

Response GetIamPolicy(const Request& request, Backend& backend) {
  return JsonResponse(PolicyOf(Fetch(request, backend)));
}

Response SetIamPolicy(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  const Json& policy = RequireObject(body, "policy");
  statements::CheckIamPolicy(policy);
  Change change(request, backend, NameFrom(request));
  Connection connection = change.current();
  const std::string etag = FindString(policy, "etag").value_or("");
  if (!etag.empty() && etag != RequireString(PolicyOf(connection), "etag")) {
    throw Error(Reason::kConditionNotMet, "The policy has changed since its etag was read. Read it again.");
  }
  connection.policy = catalog::Properties(policy).With("etag", RandomHex(12));  // which is valid base64 too
  change.Store(connection);
  return JsonResponse(PolicyOf(connection));
}

Response TestIamPermissions(const Request& request, Backend& backend) {
  const Connection connection = Fetch(request, backend);
  const std::string& policy = backend.services.settings.iam_policy;
  const Caller caller = request.NewContext().caller;
  const auto has = [&](statements::Role role) {
    return policy.empty() || statements::HasRole(statements::ParseIamPolicy(policy), caller, role) ||
           statements::HasRole(connection.policy.json(), caller, role);
  };
  const bool is_user = has(statements::Role::kConnectionUser);
  const bool is_admin = has(statements::Role::kConnectionAdmin);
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
