// EXPORT DATA WITH CONNECTION to AlloyDB.

#include <fmt/format.h>

#include "base/json_fields.h"
#include "base/text.h"
#include "connectors/postgres/table_sink.h"
#include "statements/database_connection.h"
#include "statements/export_destination.h"
#include "statements/iam.h"

namespace nq::statements {
namespace {

Error BadInstanceUri(const std::string& uri) {
  return QueryError(fmt::format(
      "URI: {} is invalid for AlloyDB. Correct format must be: https://alloydb.googleapis.com/v1/projects/"
      "PROJECT_ID/locations/LOCATION/clusters/CLUSTER_ID/instances/INSTANCE_ID",
      uri));
}

Error EditionTooLow(const std::string& edition) {
  return QueryError(fmt::format(
      "Exports to AlloyDB are only supported for the Enterprise or Enterprise Plus editions, and the server "
      "runs with --edition {}.",
      edition));
}

Error OtherLocation(std::string_view what, const std::string& location,
                    const catalog::AlloyDbInstance& instance) {
  return QueryError(
      fmt::format("Cannot export to an AlloyDB instance in {} from a {} in {}. They must be in the same "
                  "region, or pair US "
                  "with us-central1 or EU with europe-west4.",
                  instance.location, what, catalog::CanonicalLocation(location)));
}

Error OtherInstance(const catalog::Connection& connection, const catalog::AlloyDbInstance& instance) {
  return QueryError(
      fmt::format("Connection {} is for {} instance {}, not for AlloyDB instance {} of the uri.",
                  connection.name.ToString(), connection.is_alloydb() ? "AlloyDB" : "Cloud SQL",
                  InstanceOf(connection), instance.name));
}

connectors::PostgresTarget ParseTarget(const std::string& text) {
  const Json options = ParseJson(text);
  if (!options.is_object()) throw Invalid("it must be a JSON object");
  for (const auto& option : options.items()) {
    const std::string& key = option.key();
    if (key != "table" && key != "schema" && key != "max_parallel_connections" && key != "write_mode") {
      throw Invalid(fmt::format(
          "unknown key '{}'; the keys are table, schema, max_parallel_connections and write_mode", key));
    }
  }
  connectors::PostgresTarget target{FindString(options, "schema").value_or(""),
                                    FindString(options, "table").value_or("")};
  if (target.table.empty()) throw Invalid("key 'table' is missing or empty");
  // One connection meets any ceiling, and several could not commit as one.
  if (const int64_t ceiling = FindInt(options, "max_parallel_connections").value_or(1); ceiling < 1) {
    throw Invalid(fmt::format("max_parallel_connections must be at least 1, not {}", ceiling));
  }
  const std::string mode = FindString(options, "write_mode").value_or("APPEND");
  target.upsert = EqualsIgnoreCase(mode, "UPSERT");
  if (!target.upsert && !EqualsIgnoreCase(mode, "APPEND")) {
    throw Invalid(fmt::format("write_mode must be APPEND or UPSERT, not '{}'", mode));
  }
  return target;
}

connectors::PostgresTarget TargetOf(const ExportOptions& options) {
  const std::string text = options.RequiredText("alloydb_options");
  try {
    return ParseTarget(text);
  } catch (const Error& error) {
    throw QueryError("Invalid alloydb_options: " + error.message);
  }
}

void CheckAllowed(const Settings& settings, const Context& context) {
  if (settings.edition == "standard" || settings.edition == "on-demand")
    throw EditionTooLow(settings.edition);
  if (settings.iam_policy.empty()) return;
  const Json policy = ParseIamPolicy(settings.iam_policy);
  for (const Role role : {Role::kUser, Role::kDataViewer}) {
    if (!HasRole(policy, context.caller, role))
      throw RoleMissing(context.caller, role, "Project " + context.project);
  }
}

class AlloyDbDestination final : public ExportDestination {
 public:
  AlloyDbDestination(Scope& scope, catalog::Connection connection, catalog::AlloyDbInstance instance,
                     connectors::PostgresTarget target)
      : scope_(scope),
        connection_(std::move(connection)),
        instance_(std::move(instance)),
        target_(std::move(target)) {}

  void Check(const Schema& schema) override {
    const std::string& connection_location = connection_.name.location;
    const std::string data_location = scope_.context().location;
    if (!data_location.empty() && !LocationReaches(data_location, instance_.location)) {
      throw OtherLocation("dataset or job", data_location, instance_);
    }
    if (!LocationReaches(connection_location, instance_.location)) {
      throw OtherLocation("connection", connection_location, instance_);
    }
    scope_.SuggestLocation(catalog::CanonicalLocation(connection_location));
    const std::string own_instance = InstanceOf(connection_);
    if (!own_instance.empty() && own_instance != instance_.name) throw OtherInstance(connection_, instance_);
    connectors::CheckAlloyDbTypes(schema);
    login_ = LoginOf(connection_, instance_.name, scope_.services().settings);
  }

  Counts Write(const Rows& rows) override {
    const auto sink = connectors::NewPostgresSink(login_, target_, rows.schema, scope_.context().cancel);
    const int64_t row_count = engine::Pump(*scope_.Read(rows), *sink);
    sink->Commit();
    return {row_count, 0};
  }

 private:
  Scope& scope_;
  catalog::Connection connection_;
  catalog::AlloyDbInstance instance_;
  connectors::PostgresTarget target_;
  connectors::PostgresLogin login_;
};

}  // namespace

std::unique_ptr<ExportDestination> ExportToAlloyDb(const ExportRequest& request) {
  if (!request.connection) throw QueryError("CONNECTION clause is required for AlloyDB export");
  request.options.AllowOnly({"alloydb_options"}, "ALLOYDB");
  auto instance = catalog::AlloyDbInstance::Parse(request.uri, "https:");
  if (!instance) throw BadInstanceUri(request.uri);
  connectors::PostgresTarget target = TargetOf(request.options);
  CheckAllowed(request.scope.services().settings, request.scope.context());
  return std::make_unique<AlloyDbDestination>(request.scope,
                                              UseConnection(request.scope, *request.connection),
                                              *std::move(instance), std::move(target));
}

}  // namespace nq::statements
