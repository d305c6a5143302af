#include "statements/database_connection.h"

#include <fmt/format.h>

#include "base/json_fields.h"
#include "base/text.h"
#include "statements/iam.h"

namespace nq::statements {
namespace {

namespace field = catalog::connection_field;

Error BadConnectionName(const std::string& name) {
  return QueryError(
      fmt::format("Invalid connection name '{}'. It must be project.location.id, location.id or "
                  "projects/P/locations/L/connections/ID.",
                  name));
}

Error NoAddress(const catalog::Connection& connection, const std::string& instance) {
  return QueryError(fmt::format(
      "Connection {} has no address for its database. Set its configuration.endpoint.hostPort, or start the "
      "server with --postgres-address {}=HOST:PORT.",
      connection.name.ToString(), instance.empty() ? "INSTANCE" : instance));
}

Error NoCredential(const catalog::Connection& connection) {
  return QueryError(fmt::format("Connection {} has no user name and password.", connection.name.ToString()));
}

void CheckRoles(const Json& policy, const Caller& caller, const catalog::Connection& connection) {
  const std::string resource = "Connection " + connection.name.ToString();
  if (!HasRole(policy, caller, Role::kConnectionUser) &&
      !HasRole(connection.policy.json(), caller, Role::kConnectionUser)) {
    throw RoleMissing(caller, Role::kConnectionUser, resource);
  }
  const Caller account{"serviceAccount:" + connection.service_account(), {}};
  const Role client = connection.is_alloydb() ? Role::kAlloyDbClient : Role::kCloudSqlClient;
  if (!HasRole(policy, account, client)) throw RoleMissing(account, client, resource);
}

// By the instance's full name, or else by the last part of it.
std::string MappedAddress(const std::string& instance, const Settings& settings) {
  for (const std::string& name : {instance, instance.substr(instance.find_last_of("/:") + 1)}) {
    const auto found = settings.database_addresses.find(name);
    if (found != settings.database_addresses.end()) return found->second;
  }
  return "";
}

}  // namespace

catalog::Connection UseConnection(Scope& scope, const std::string& name) {
  const auto parsed = catalog::ConnectionName::Parse(name, scope.context().project);
  if (!parsed) throw BadConnectionName(name);
  catalog::Connection connection = catalog::Connection::Get(scope.snapshot(), *parsed);
  if (const std::string& policy = scope.services().settings.iam_policy; !policy.empty()) {
    CheckRoles(ParseIamPolicy(policy), scope.context().caller, connection);
  }
  return connection;
}

std::string InstanceOf(const catalog::Connection& connection) {
  const auto instance = catalog::AlloyDbInstance::Parse(connection.field(field::kInstance), "");
  return instance ? instance->name : connection.field(field::kCloudSqlInstance);
}

connectors::PostgresLogin LoginOf(const catalog::Connection& connection, const std::string& instance,
                                  const Settings& settings) {
  const std::string own = connection.field(field::kHostPort);
  const auto address = connectors::HostPort::Parse(own.empty() ? MappedAddress(instance, settings) : own);
  if (!address) throw NoAddress(connection, instance);
  const bool alloydb = connection.is_alloydb();
  connectors::PostgresLogin login{*address,
                                  connection.field(alloydb ? field::kDatabase : field::kCloudSqlDatabase),
                                  connection.field(alloydb ? field::kUser : field::kCloudSqlUser),
                                  connection.field(alloydb ? field::kPassword : field::kCloudSqlPassword)};
  if (login.user.empty()) throw NoCredential(connection);
  return login;
}

bool LocationReaches(const std::string& location, const std::string& region) {
  const std::string from = AsciiLower(location);
  return from == region || (from == "us" && region == "us-central1") ||
         (from == "eu" && region == "europe-west4");
}

}  // namespace nq::statements
