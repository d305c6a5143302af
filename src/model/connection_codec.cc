#include "model/connection_codec.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/cloud_connection.h"
#include "model/host_port.h"
#include "model/iam_policy.h"
#include "model/json_codec.h"

namespace nq {
namespace {

using Paths = std::vector<std::string_view>;

constexpr std::string_view kConnector = "configuration.connectorId";
constexpr std::string_view kHostPort = "configuration.endpoint.hostPort";
constexpr std::string_view kInstance = "configuration.asset.googleCloudResource";
constexpr std::string_view kDatabase = "configuration.asset.database";
constexpr std::string_view kUser = "configuration.authentication.usernamePassword.username";
constexpr std::string_view kPassword = "configuration.authentication.usernamePassword.password.plaintext";
constexpr std::string_view kSecretType = "configuration.authentication.usernamePassword.password.secretType";
constexpr std::string_view kCloudSqlInstance = "cloudSql.instanceId";
constexpr std::string_view kCloudSqlDatabase = "cloudSql.database";
constexpr std::string_view kCloudSqlType = "cloudSql.type";
constexpr std::string_view kCloudSqlCredential = "cloudSql.credential";
constexpr std::string_view kTlsMode = "configuration.tls.mode";
constexpr std::string_view kAlloyDbConnector = "google-alloydb";

const Paths kOutputOnly = {"name",          "creationTime", "lastModifiedTime",
                           "hasCredential", kSecretType,    "configuration.tls.webPki"};
const Paths kOtherKinds = {"spark", "salesforceDataCloud"};
const Paths kRefused = {"configuration.parameters", "configuration.authentication.parameters"};

using FieldsByPath = std::vector<std::pair<std::string_view, std::string*>>;

FieldsByPath FieldsOf(ExternalConnection& connection) {
  ExternalConnection::Database& alloydb = connection.alloydb;
  ExternalConnection::Database& cloud_sql = connection.cloud_sql;
  return {{"friendlyName", &connection.friendly_name},
          {"description", &connection.description},
          {"kmsKeyName", &connection.kms_key_name},
          {kConnector, &connection.connector},
          {kHostPort, &connection.host_port},
          {kInstance, &alloydb.instance},
          {kDatabase, &alloydb.name},
          {kUser, &alloydb.user},
          {kPassword, &alloydb.password},
          {"configuration.authentication.serviceAccount", &alloydb.service_account},
          {"configuration.network.privateServiceConnect.networkAttachment", &connection.network_attachment},
          {kCloudSqlInstance, &cloud_sql.instance},
          {kCloudSqlDatabase, &cloud_sql.name},
          {kCloudSqlType, &connection.cloud_sql_type},
          {"cloudSql.credential.username", &cloud_sql.user},
          {"cloudSql.credential.password", &cloud_sql.password},
          {"cloudSql.serviceAccountId", &cloud_sql.service_account},
          {kTlsMode, &connection.tls_mode},
          {"configuration.tls.privatePki.trustedCertificatesPem", &connection.tls_authorities}};
}

bool IsAmong(std::string_view path, const Paths& paths) {
  return std::find(paths.begin(), paths.end(), path) != paths.end();
}

// Whether `path` is `parent` or inside it.
bool IsUnder(std::string_view path, std::string_view parent) {
  return path.starts_with(parent) && (path.size() == parent.size() || path[parent.size()] == '.');
}

// Google's clients send an enum as its number.
Json DatabaseTypeName(const Json& value) { return value == 1 ? "POSTGRES" : value == 2 ? "MYSQL" : value; }

Json& At(Json& resource, std::string_view path) {
  Json* member = &resource;
  for (const std::string& name : Split(path, '.')) member = &(*member)[name];
  return *member;
}

void CheckKnown(const std::string& path, const FieldsByPath& fields) {
  // Refuses: a connection of kind `spark` or `salesforceDataCloud`
  if (IsAmong(path, kOtherKinds)) throw Unsupported(fmt::format("A connection of kind {}", path));
  // Refuses: a connection with `parameters`
  if (IsAmong(path, kRefused)) throw Unsupported(fmt::format("A connection with {}", path));
  if (std::ranges::none_of(fields, [&](const auto& field) { return IsUnder(field.first, path); })) {
    throw Invalid(fmt::format("Unknown field '{}' of a connection.", path));
  }
}

void ReadFields(const Json& object, const std::string& prefix, const FieldsByPath& fields) {
  for (const auto& member : object.items()) {
    const std::string path = prefix + CamelCase(member.key());
    if (member.value().is_null() || IsAmong(path, kOutputOnly)) continue;
    CheckKnown(path, fields);
    const Json value = path == kCloudSqlType ? DatabaseTypeName(member.value()) : member.value();
    const auto leaf = std::ranges::find(fields, path, &FieldsByPath::value_type::first);
    const bool is_leaf = leaf != fields.end();
    if (is_leaf ? !value.is_string() : !value.is_object()) {
      throw Invalid(
          fmt::format("Field '{}' of a connection must be {}.", path, is_leaf ? "a string" : "an object"));
    }
    if (is_leaf) {
      *leaf->second = value;
    } else {
      ReadFields(value, path + '.', fields);
    }
  }
}

void Require(std::string_view path, const std::string& value) {
  if (value.empty()) throw Invalid(fmt::format("A connection needs {}.", path));
}

Error BadField(std::string_view path, const std::string& value, std::string_view form) {
  return Invalid(fmt::format("Invalid {} '{}'. It must be {}.", path, value, form));
}

void ValidateAlloyDb(const ExternalConnection& connection) {
  // Refuses: other connectors than `google-alloydb`
  if (connection.connector != kAlloyDbConnector)
    throw Unsupported(fmt::format("The connector {}", connection.connector));
  Require(kDatabase, connection.alloydb.name);
  Require(kUser, connection.alloydb.user);
  const std::string& instance = connection.alloydb.instance;
  if (!instance.empty() && !AlloyDbInstance::Parse(instance, "")) {
    throw BadField(kInstance, instance,
                   "//alloydb.googleapis.com/projects/P/locations/L/clusters/C/instances/I");
  }
}

void ValidateCloudSql(const ExternalConnection& connection) {
  Require(kCloudSqlInstance, connection.cloud_sql.instance);
  Require(kCloudSqlDatabase, connection.cloud_sql.name);
  Require(kCloudSqlType, connection.cloud_sql_type);
  if (connection.cloud_sql_type == "MYSQL") throw Unsupported("A connection to Cloud SQL for MySQL");
  if (connection.cloud_sql_type != "POSTGRES")
    throw BadField(kCloudSqlType, connection.cloud_sql_type, "POSTGRES");
}

Error NotOneKind() {
  return Invalid(
      fmt::format("A connection needs either cloudSql, aws, azure, cloudResource, cloudSpanner or {} \"{}\".",
                  kConnector, kAlloyDbConnector));
}

// Returns whether the path is of such settings.
bool PatchCloudSettings(ExternalConnection& connection, const ExternalConnection& changes,
                        const std::string& path) {
  const std::vector<std::string> parts = Split(path, '.');
  const std::optional<ConnectionKind> kind = CloudKindNamed(parts[0]);
  if (!kind) return false;
  if (kind != connection.cloud_kind) throw Invalid("The kind of a connection cannot be changed.");
  Json settings = connection.cloud.json();
  Json wanted = changes.cloud.json();
  Json* own = &settings;
  Json* given = &wanted;
  for (size_t i = 1; i < parts.size(); ++i) {
    if (own->is_primitive() != own->is_null() || given->is_primitive() != given->is_null())
      throw Invalid(fmt::format("Unknown field '{}' of a connection.", path));
    own = &(*own)[parts[i]];
    given = &(*given)[parts[i]];
  }
  *own = *given;
  connection.cloud = ReadCloudSettings(*kind, settings);
  return true;
}

}  // namespace

ExternalConnection ConnectionFromResource(const ConnectionName& name, const Json& resource) {
  ExternalConnection connection{name};
  Json others = Json::object();
  for (const auto& [key, value] : resource.items()) {
    const std::optional<ConnectionKind> kind = CloudKindNamed(key);
    if (!kind) {
      others[key] = value;
    } else if (!value.is_null()) {
      if (connection.cloud_kind) throw NotOneKind();
      connection.cloud_kind = kind;
      connection.cloud = ReadCloudSettings(*kind, value);
    }
  }
  ReadFields(others, "", FieldsOf(connection));
  return connection;
}

Json ToResource(ExternalConnection connection) {
  if (!connection.cloud_kind)
    (connection.is_alloydb() ? connection.alloydb : connection.cloud_sql).service_account =
        connection.ServiceAccount();
  Json resource = {{"name", connection.name.ResourceName()}};
  for (const auto& [path, value] : FieldsOf(connection)) {
    if (value->empty() || IsUnder(path, kCloudSqlCredential)) continue;
    At(resource, path == kPassword ? kSecretType : path) = path == kPassword ? "PLAINTEXT" : *value;
  }
  if (connection.cloud_kind)
    resource[ConnectionKindName(connection.kind())] = DescribeCloudSettings(connection);
  resource["creationTime"] = std::to_string(connection.created_ms);
  resource["lastModifiedTime"] = std::to_string(connection.modified_ms);
  resource["hasCredential"] = !connection.database().user.empty();
  return resource;
}

void ApplyUpdateMask(ExternalConnection& connection, ExternalConnection changes, const std::string& mask) {
  if (mask.empty()) throw Invalid("updateMask is required, and lists the fields to change.");
  const std::string connector = connection.connector;
  const FieldsByPath fields = FieldsOf(connection);
  const FieldsByPath changed = FieldsOf(changes);
  for (const std::string& spelled : Split(mask, ',')) {
    const std::string masked = CamelCase(TrimSpace(spelled));
    if (PatchCloudSettings(connection, changes, masked)) continue;
    CheckKnown(masked, fields);
    // As in Google's API, a change to where a Cloud SQL connection leads takes its credential away.
    const bool resets_credential = IsUnder(masked, "cloudSql") && !IsUnder(masked, kCloudSqlCredential);
    for (size_t i = 0; i < fields.size(); ++i) {
      const auto& [path, value] = fields[i];
      if (IsUnder(path, masked) || (resets_credential && IsUnder(path, kCloudSqlCredential)))
        *value = *changed[i].second;
    }
  }
  if (connection.connector != connector) throw Invalid(fmt::format("{} cannot be changed.", kConnector));
}

void Validate(const ExternalConnection& connection) {
  ExternalConnection copy = connection;
  const bool is_cloud_sql = std::ranges::any_of(FieldsOf(copy), [](const auto& field) {
    return IsUnder(field.first, "cloudSql") && !field.second->empty();
  });
  const bool kinds[] = {is_cloud_sql, connection.is_alloydb(), connection.cloud_kind.has_value()};
  if (std::ranges::count(kinds, true) != 1) throw NotOneKind();
  if (connection.cloud_kind) return ValidateCloudSettings(connection);
  if (!IsAmong(connection.tls_mode, {"", "MODE_UNSPECIFIED", "DISABLE", "ENCRYPT_VERIFY_NONE",
                                     "ENCRYPT_VERIFY_CA", "ENCRYPT_VERIFY_CA_AND_HOST"}))
    throw BadField(kTlsMode, connection.tls_mode,
                   "DISABLE, ENCRYPT_VERIFY_NONE, ENCRYPT_VERIFY_CA or ENCRYPT_VERIFY_CA_AND_HOST");
  is_cloud_sql ? ValidateCloudSql(connection) : ValidateAlloyDb(connection);
  // The value is not repeated, as it may be a URL with a password in it.
  if (!connection.host_port.empty() && !HostPort::Parse(connection.host_port)) {
    throw Invalid(fmt::format("Invalid {}. It must be HOST:PORT.", kHostPort));
  }
}

JsonBag ToDocument(ExternalConnection connection) {
  Json document = {{"policy", JsonCodec::Write(connection.policy)},
                   {"created", connection.created_ms},
                   {"modified", connection.modified_ms}};
  for (const auto& [path, value] : FieldsOf(connection)) {
    if (!value->empty()) document["fields"][path] = *value;
  }
  if (connection.cloud_kind) {
    document["kind"] = ConnectionKindName(connection.kind());
    document["cloud"] = connection.cloud.json();
  }
  return JsonBag(std::move(document));
}

ExternalConnection ConnectionFromDocument(const ConnectionName& name, const JsonBag& document) {
  const Json& json = document.json();
  ExternalConnection connection{
      .name = name, .created_ms = json.at("created"), .modified_ms = json.at("modified")};
  connection.policy = ReadStored<IamPolicy>(json.at("policy"));
  connection.policy.version = connection.policy.version.value_or(1);
  for (const auto& [path, value] : FieldsOf(connection))
    *value = FindString(ObjectOrEmpty(json, "fields"), path).value_or("");
  connection.cloud_kind = CloudKindNamed(FindString(json, "kind").value_or(""));
  connection.cloud = JsonBag(ObjectOrEmpty(json, "cloud"));
  return connection;
}

}  // namespace nq
