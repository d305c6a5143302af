#include "warehouse/connections/connections.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/context.h"
#include "base/error.h"
#include "base/json_bag.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "model/connection_codec.h"
#include "model/iam_policy.h"
#include "platform/chance.h"
#include "platform/clock.h"

namespace nq::warehouse {
namespace {

Error BadConnectionName(const std::string& name) {
  return QueryError(
      fmt::format("Invalid connection name '{}'. It must be project.location.id, location.id or "
                  "projects/P/locations/L/connections/ID.",
                  name));
}

constexpr size_t kMaxIdLength = 64;

void ValidateId(const std::string& id) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (id.size() > kMaxIdLength || !std::all_of(id.begin(), id.end(), is_allowed)) {
    throw Invalid(fmt::format(
        "Invalid connectionId '{}'. It may have up to {} letters, digits, dashes and underscores.", id,
        kMaxIdLength));
  }
}

catalog::Transaction& LockConnection(Operation& operation, const ConnectionName& name) {
  return operation.Lock({catalog::Lock::OnDocument(name.key())});
}

void Store(Operation& operation, const ExternalConnection& connection) {
  Validate(connection);
  operation.transaction().PutDocument(connection.name.key(), ToDocument(connection));
}

// BigQuery makes one when it is first needed.
ExternalConnection DefaultConnection(const Operation& operation) {
  const Context& context = operation.context();
  return {.name = {context.project, context.location.empty() ? "us" : context.location,
                   "__default_cloudresource_connection__"},
          .cloud_kind = ConnectionKind::kCloudResource};
}

}  // namespace

ExternalConnection GetConnection(Operation& operation, const ConnectionName& name) {
  const std::optional<JsonBag> document = operation.snapshot().FindDocument(name.key());
  if (!document) throw ConnectionNotFound(name);
  return ConnectionFromDocument(name, *document);
}

std::vector<ExternalConnection> ListConnections(Operation& operation, const ConnectionName& location) {
  std::vector<ExternalConnection> connections;
  for (const auto& [key, document] : operation.snapshot().ListDocuments(location.key()))
    connections.push_back(ConnectionFromDocument(
        {location.project, location.location, key.substr(location.key().size())}, document));
  return connections;
}

ExternalConnection CreateConnection(Operation& operation, ExternalConnection connection) {
  ValidateId(connection.name.id);
  if (connection.name.id.empty()) connection.name.id = RandomHex(32);
  LockConnection(operation, connection.name);
  if (operation.snapshot().FindDocument(connection.name.key()))
    throw Error(Reason::kDuplicate, "Already Exists: Connection " + connection.name.ToString());
  connection.created_ms = connection.modified_ms = NowMillis();
  Store(operation, connection);
  return connection;
}

ExternalConnection ChangeConnection(Operation& operation, const ConnectionName& name,
                                    const std::function<void(ExternalConnection&)>& change) {
  LockConnection(operation, name);
  ExternalConnection connection = GetConnection(operation, name);
  change(connection);
  connection.modified_ms = std::max(NowMillis(), connection.modified_ms + 1);
  Store(operation, connection);
  return connection;
}

void DeleteConnection(Operation& operation, const ConnectionName& name) {
  catalog::Transaction& transaction = LockConnection(operation, name);
  GetConnection(operation, name);
  transaction.DropDocument(name.key());
}

bool HasRoleOn(const Operation& operation, const ExternalConnection& connection, Role role) {
  const std::optional<IamPolicy>& policy = operation.services().settings.iam_policy;
  const Caller& caller = operation.context().caller;
  return !policy || HasRole(*policy, caller, role) || HasRole(connection.policy, caller, role);
}

ExternalConnection UseConnection(Operation& operation, const std::string& name) {
  const auto parsed = ConnectionName::Parse(name, operation.context().project);
  if (name == "DEFAULT") return DefaultConnection(operation);
  if (!parsed) throw BadConnectionName(name);
  // A table that was made with it shows this name.
  if (parsed->key() == DefaultConnection(operation).name.key()) return DefaultConnection(operation);
  ExternalConnection connection = GetConnection(operation, *parsed);
  const std::string resource = "Connection " + connection.name.ToString();
  if (!HasRoleOn(operation, connection, Role::kConnectionUser))
    throw RoleMissing(operation.context().caller, Role::kConnectionUser, resource);
  if (connection.cloud_kind) return connection;
  const Caller account{"serviceAccount:" + connection.ServiceAccount(), {}};
  const Role client = connection.is_alloydb() ? Role::kAlloyDbClient : Role::kCloudSqlClient;
  if (const auto& policy = operation.services().settings.iam_policy;
      policy && !HasRole(*policy, account, client))
    throw RoleMissing(account, client, resource);
  return connection;
}

ExternalConnection UseConnection(Operation& operation, const std::string& name, ConnectionKind kind,
                                 std::string_view purpose) {
  ExternalConnection connection = UseConnection(operation, name);
  if (connection.kind() == kind) return connection;
  throw QueryError(fmt::format("Connection {} is of kind {}, and {} needs one of kind {}.",
                               connection.name.ToString(), ConnectionKindName(connection.kind()), purpose,
                               ConnectionKindName(kind)));
}

ExternalConnection UseCloudResource(Operation& operation, const std::string& name, std::string_view purpose,
                                    const DatasetName& dataset) {
  ExternalConnection connection = UseConnection(operation, name, ConnectionKind::kCloudResource, purpose);
  if (dataset.dataset.empty()) return connection;
  const std::string location = operation.snapshot().GetDataset(dataset)->location;
  if (EqualsIgnoreCase(location, connection.name.location)) return connection;
  throw QueryError(fmt::format("Connection {} is not in {}, the location of dataset {}.",
                               connection.name.ToString(), location, dataset.ToString()));
}

}  // namespace nq::warehouse
