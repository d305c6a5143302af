#include "api/rest/connection_resource.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/json_fields.h"
#include "base/text.h"
#include "connectors/postgres/address.h"

namespace nq::api {
namespace {

using namespace catalog::connection_field;
using Paths = std::vector<std::string_view>;

constexpr std::string_view kAlloyDbConnector = "google-alloydb";
constexpr std::string_view kCloudSqlCredential = "cloudSql.credential";
constexpr std::string_view kSecretType = "configuration.authentication.usernamePassword.password.secretType";

const Paths kSettable = {"friendlyName",
                         "description",
                         "kmsKeyName",
                         kConnector,
                         kHostPort,
                         kInstance,
                         kDatabase,
                         kUser,
                         kPassword,
                         kServiceAccount,
                         "configuration.network.privateServiceConnect.networkAttachment",
                         kCloudSqlInstance,
                         kCloudSqlDatabase,
                         kCloudSqlType,
                         kCloudSqlUser,
                         kCloudSqlPassword,
                         kCloudSqlServiceAccount};
const Paths kOutputOnly = {"name", "creationTime", "lastModifiedTime", "hasCredential", kSecretType};
const Paths kOtherKinds = {"aws", "azure", "cloudResource", "cloudSpanner", "spark", "salesforceDataCloud"};

bool IsAmong(std::string_view path, const Paths& paths) {
  return std::find(paths.begin(), paths.end(), path) != paths.end();
}

// Whether `path` is `parent` or inside it.
bool IsUnder(std::string_view path, std::string_view parent) {
  return path.starts_with(parent) && (path.size() == parent.size() || path[parent.size()] == '.');
}

void CheckKnown(const std::string& path) {
  if (IsAmong(path, kOtherKinds)) throw Unsupported(fmt::format("A connection of kind {}", path));
  if (std::none_of(kSettable.begin(), kSettable.end(), [&](auto known) { return IsUnder(known, path); })) {
    throw Invalid(fmt::format("Unknown field '{}' of a connection.", path));
  }
}

std::string CamelCase(std::string_view name) {
  std::string camel;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool after_underscore = name[i] == '_' && i + 1 < name.size();
    camel +=
        after_underscore ? static_cast<char>(std::toupper(static_cast<unsigned char>(name[++i]))) : name[i];
  }
  return camel;
}

// Google's clients send an enum as its number.
Json DatabaseTypeName(const Json& value) { return value == 1 ? "POSTGRES" : value == 2 ? "MYSQL" : value; }

void Flatten(const Json& object, const std::string& prefix, Json& fields) {
  for (const auto& member : object.items()) {
    const std::string path = prefix + CamelCase(member.key());
    if (member.value().is_null() || IsAmong(path, kOutputOnly)) continue;
    CheckKnown(path);
    const Json value = path == kCloudSqlType ? DatabaseTypeName(member.value()) : member.value();
    const bool is_leaf = IsAmong(path, kSettable);
    if (is_leaf ? !value.is_string() : !value.is_object()) {
      throw Invalid(
          fmt::format("Field '{}' of a connection must be {}.", path, is_leaf ? "a string" : "an object"));
    }
    if (!is_leaf) {
      Flatten(value, path + '.', fields);
    } else if (!value.get_ref<const std::string&>().empty()) {
      fields[path] = value;
    }
  }
}

void Require(const catalog::Connection& connection, std::string_view path) {
  if (connection.field(path).empty()) throw Invalid(fmt::format("A connection needs {}.", path));
}

Error BadField(const catalog::Connection& connection, std::string_view path, std::string_view form) {
  return Invalid(fmt::format("Invalid {} '{}'. It must be {}.", path, connection.field(path), form));
}

void ValidateAlloyDb(const catalog::Connection& connection) {
  if (connection.field(kConnector) != kAlloyDbConnector) {
    throw Unsupported(fmt::format("The connector {}", connection.field(kConnector)));
  }
  for (const std::string_view path : {kDatabase, kUser}) Require(connection, path);
  const std::string instance = connection.field(kInstance);
  if (!instance.empty() && !catalog::AlloyDbInstance::Parse(instance, "")) {
    throw BadField(connection, kInstance,
                   "//alloydb.googleapis.com/projects/P/locations/L/clusters/C/instances/I");
  }
}

void ValidateCloudSql(const catalog::Connection& connection) {
  for (const std::string_view path : {kCloudSqlInstance, kCloudSqlDatabase, kCloudSqlType}) {
    Require(connection, path);
  }
  if (connection.field(kCloudSqlType) == "MYSQL") throw Unsupported("A connection to Cloud SQL for MySQL");
  if (connection.field(kCloudSqlType) != "POSTGRES") throw BadField(connection, kCloudSqlType, "POSTGRES");
}

Json& At(Json& resource, std::string_view path) {
  Json* member = &resource;
  for (const std::string& name : Split(path, '.')) member = &(*member)[name];
  return *member;
}

}  // namespace

catalog::Properties ConnectionFields(const Json& resource) {
  Json fields = Json::object();
  Flatten(resource, "", fields);
  return catalog::Properties(std::move(fields));
}

catalog::Properties ApplyUpdateMask(const catalog::Properties& current, const catalog::Properties& changes,
                                    const std::string& mask) {
  if (mask.empty()) throw Invalid("updateMask is required, and lists the fields to change.");
  Json fields = current.json();
  for (const std::string& spelled : Split(mask, ',')) {
    const std::string masked = CamelCase(TrimSpace(spelled));
    CheckKnown(masked);
    // As in Google's API, a change to where a Cloud SQL connection leads takes its credential away.
    const bool resets_credential = IsUnder(masked, "cloudSql") && !IsUnder(masked, kCloudSqlCredential);
    for (const std::string_view path : kSettable) {
      if (!IsUnder(path, masked) && !(resets_credential && IsUnder(path, kCloudSqlCredential))) continue;
      fields.erase(path);
      if (const Json* value = FindMember(changes.json(), path)) fields[path] = *value;
    }
  }
  if (FindString(fields, kConnector) != FindString(current.json(), kConnector)) {
    throw Invalid(fmt::format("{} cannot be changed.", kConnector));
  }
  return catalog::Properties(std::move(fields));
}

void ValidateConnection(const catalog::Connection& connection) {
  const bool is_cloud_sql = std::any_of(kSettable.begin(), kSettable.end(), [&](std::string_view path) {
    return IsUnder(path, "cloudSql") && !connection.field(path).empty();
  });
  if (is_cloud_sql == connection.is_alloydb()) {
    throw Invalid(
        fmt::format("A connection needs either cloudSql or {} \"{}\".", kConnector, kAlloyDbConnector));
  }
  is_cloud_sql ? ValidateCloudSql(connection) : ValidateAlloyDb(connection);
  const std::string address = connection.field(kHostPort);
  // The value is not repeated, as it may be a URL with a password in it.
  if (!address.empty() && !connectors::HostPort::Parse(address)) {
    throw Invalid(fmt::format("Invalid {}. It must be HOST:PORT.", kHostPort));
  }
}

Json ToResource(const catalog::Connection& connection) {
  Json resource = {{"name", connection.name.ResourceName()}};
  for (const auto& field : connection.fields.json().items()) {
    if (field.key() == kPassword) {
      At(resource, kSecretType) = "PLAINTEXT";
    } else if (!IsUnder(field.key(), kCloudSqlCredential)) {
      At(resource, field.key()) = field.value();
    }
  }
  At(resource, connection.is_alloydb() ? kServiceAccount : kCloudSqlServiceAccount) =
      connection.service_account();
  resource["creationTime"] = std::to_string(connection.created_ms);
  resource["lastModifiedTime"] = std::to_string(connection.modified_ms);
  resource["hasCredential"] = !connection.field(connection.is_alloydb() ? kUser : kCloudSqlUser).empty();
  return resource;
}

}  // namespace nq::api
