#include <fmt/format.h>

#include <utility>

#include "api/rest/common.h"
#include "api/router.h"
#include "api/server.h"
#include "base/json_fields.h"
#include "catalog/operations.h"
#include "statements/logical_size.h"
#include "statements/partition_summary.h"
#include "statements/scope.h"
#include "statements/table_definition.h"
#include "statements/table_writer.h"

namespace nq::api::tables_routes {
namespace {

const std::vector<std::string> kSettable = {"friendlyName",
                                            "description",
                                            "labels",
                                            "expirationTime",
                                            "clustering",
                                            "requirePartitionFilter",
                                            "encryptionConfiguration",
                                            "defaultCollation",
                                            "defaultRoundingMode",
                                            "maxStaleness",
                                            "tableConstraints",
                                            "resourceTags"};
// What makes a table what it is. An update that leaves one of these out keeps it.
const std::vector<std::string> kDefining = {"timePartitioning", "rangePartitioning", "view",
                                            "materializedView", "externalDataConfiguration"};

Json Summary(const catalog::Table& table) {
  return {{"kind", "bigquery#table"},
          {"id", table.name.ToString()},
          {"tableReference", ToJson(table.name)},
          {"type", TableKindName(table.kind)},
          {"creationTime", std::to_string(table.created_ms)}};
}

Response TableResponse(const Request& request, Backend& backend, const catalog::Table& table) {
  Json json = Summary(table);
  json["etag"] = Etag(table.modified_ms);
  json["selfLink"] = fmt::format("{}/bigquery/v2/projects/{}/datasets/{}/tables/{}", request.Origin(),
                                 table.name.project, table.name.dataset, PercentEncode(table.name.table));
  if (!table.schema.empty()) json["schema"] = SchemaToJson(table.schema);
  json.update(table.properties.json());
  statements::Scope scope(backend.services, request.NewContext());
  const std::string bytes = std::to_string(TableBytes(scope, table));
  for (const char* key : {"numBytes", "numTotalLogicalBytes", "numActiveLogicalBytes"}) json[key] = bytes;
  for (const char* key : {"numLongTermBytes", "numLongTermLogicalBytes"}) json[key] = "0";
  json["numRows"] = std::to_string(table.num_rows);
  json["lastModifiedTime"] = std::to_string(table.modified_ms);
  json["location"] = table.location;
  return JsonResponse(json);
}

catalog::TableKind KindOf(const Json& properties) {
  if (FindObject(properties, "view") != nullptr) return catalog::TableKind::kView;
  if (FindObject(properties, "materializedView") != nullptr) return catalog::TableKind::kMaterializedView;
  return FindObject(properties, "externalDataConfiguration") != nullptr ? catalog::TableKind::kExternal
                                                                        : catalog::TableKind::kTable;
}

catalog::Properties PropertiesFrom(const Request& request, const catalog::Properties& current,
                                   const Json& body) {
  if (FindMember(body, "biglakeConfiguration") != nullptr)
    throw Unsupported("A table with biglakeConfiguration");
  std::vector<std::string> keys = kSettable;
  for (const std::string& key : kDefining) {
    if (FindMember(body, key) != nullptr) keys.push_back(key);
  }
  return ApplyProperties(request, current, body, keys);
}

void CheckSameDefinition(const Json& before, const Json& after) {
  const auto partitioning = [](const Json& properties) {
    const Json* by_time = FindObject(properties, "timePartitioning");
    const Json& by_range = ObjectOrEmpty(properties, "rangePartitioning");
    const Json& range = ObjectOrEmpty(by_range, "range");
    return std::tuple(by_time != nullptr ? FindString(*by_time, "type").value_or("DAY") : "",
                      FindString(by_time != nullptr ? *by_time : by_range, "field"), FindInt(range, "start"),
                      FindInt(range, "end"), FindInt(range, "interval"));
  };
  if (KindOf(before) != KindOf(after)) throw Invalid("The type of a table cannot be changed.");
  if (partitioning(before) != partitioning(after))
    throw Invalid("Cannot change the partitioning of a table.");
}

// A field that does not mention policyTags keeps those that it has; an empty list of names removes them.
void KeepPolicyTags(const Schema& before, const Json& described, Schema& schema) {
  const Json& fields = ArrayOrEmpty(described, "fields");
  for (size_t i = 0; i < schema.size(); ++i) {
    const std::optional<size_t> old = FindField(before, schema[i].name);
    if (!old) continue;
    if (!fields[i].contains("policyTags")) schema[i].policy_tags = before[*old].policy_tags;
    KeepPolicyTags(before[*old].fields, fields[i], schema[i].fields);
  }
}

Response InsertTable(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  const Context context = request.NewContext();
  catalog::Table table{.name = {request.Path("project"), request.Path("dataset"),
                                RequireString(RequireObject(body, "tableReference"), "tableId")},
                       .kind = KindOf(body),
                       .schema = SchemaFromJson(ObjectOrEmpty(body, "schema")),
                       .properties = PropertiesFrom(request, {}, body)};
  catalog::Transaction transaction(backend.services.catalog, context, {table.name});
  statements::Scope scope(backend.services, context);
  statements::CheckKeys(scope, table);
  const catalog::TablePtr created =
      CreateTable(transaction, statements::WithDerivedSchema(backend.services, context, std::move(table)));
  transaction.Commit();
  return TableResponse(request, backend, *created);
}

Response GetTable(const Request& request, Backend& backend) {
  statements::Scope scope(backend.services, request.NewContext());
  return TableResponse(request, backend, *DescribedTable(scope, TableNameFrom(request)));
}

Response ChangeTable(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  const catalog::TableName name = TableNameFrom(request);
  statements::Scope scope(backend.services, request.NewContext());
  catalog::Transaction transaction(backend.services.catalog, scope.context(), {name});
  const catalog::TablePtr before = transaction.snapshot().GetTable(name);
  CheckIfMatch(request, before->modified_ms);
  catalog::Table table = *before;
  table.properties = PropertiesFrom(request, table.properties, body);
  CheckSameDefinition(before->properties.json(), table.properties.json());
  if (const Json* described = FindObject(body, "schema")) {
    Schema schema = SchemaFromJson(*described);
    KeepPolicyTags(table.schema, *described, schema);
    if (table.kind == catalog::TableKind::kTable) {
      table = WithSchema(scope, transaction, std::move(table), schema);
    } else if (table.kind != catalog::TableKind::kSnapshot) {
      table.schema = std::move(schema);
    }
  }
  if (ObjectOrEmpty(table.properties.json(), "tableConstraints") !=
      ObjectOrEmpty(before->properties.json(), "tableConstraints"))
    statements::CheckKeys(scope, table);
  const catalog::TablePtr changed = UpdateTable(
      transaction, statements::WithDerivedSchema(backend.services, scope.context(), std::move(table)));
  transaction.Commit();
  return TableResponse(request, backend, *changed);
}

Response RemoveTable(const Request& request, Backend& backend) {
  const catalog::TableName name = TableNameFrom(request);
  catalog::Transaction transaction(backend.services.catalog, request.NewContext(), {name});
  DeleteTable(transaction, name);
  transaction.Commit();
  return NoContent();
}

Response ListTables(const Request& request, Backend& backend) {
  const catalog::Snapshot snapshot = backend.services.catalog.snapshot();
  const std::vector<catalog::TablePtr> tables =
      snapshot.ListTables(snapshot.GetDataset(DatasetNameFrom(request))->name);
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const auto& table : tables) names.push_back(table->name.table);
  Json reply = {{"kind", "bigquery#tableList"}, {"etag", Etag(NowMillis())}, {"totalItems", tables.size()}};
  AddPage(
      request, names,
      [&tables](size_t index) {
        const Json& properties = tables[index]->properties.json();
        Json item = Summary(*tables[index]);
        CopyMembers(properties,
                    {"friendlyName", "labels", "expirationTime", "timePartitioning", "rangePartitioning",
                     "clustering", "requirePartitionFilter"},
                    item);
        if (const Json* view = FindObject(properties, "view"))
          item["view"]["useLegacySql"] = FindBool(*view, "useLegacySql").value_or(true);
        return item;
      },
      "tables", reply);
  return JsonResponse(reply);
}

const RouteSet routes([](Router& router) {
  router.Add("POST", kDatasetPath + "/tables", InsertTable);
  router.Add("GET", kDatasetPath + "/tables", ListTables);
  router.Add("GET", kTablePath, GetTable);
  router.Add("PATCH", kTablePath, ChangeTable);
  router.Add("PUT", kTablePath, ChangeTable);
  router.Add("DELETE", kTablePath, RemoveTable);
});

}  // namespace
}  // namespace nq::api::tables_routes
