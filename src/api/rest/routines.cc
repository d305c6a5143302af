#include "statements/routines.h"

#include <utility>

#include "api/rest/common.h"
#include "api/router.h"
#include "base/json_fields.h"
#include "base/text.h"

namespace nq::api::routines_routes {
namespace {

const std::string kRoutinePath = kDatasetPath + "/routines/{routine}";

catalog::TableName NameIn(const Request& request, std::string id) {
  return {request.Path("project"), request.Path("dataset"), std::move(id)};
}

int64_t VersionOf(const catalog::Properties& routine) { return *FindInt(routine.json(), "lastModifiedTime"); }

Json Resource(const catalog::Properties& routine) {
  return routine.With("etag", Etag(VersionOf(routine))).json();
}

catalog::Properties Existing(const catalog::Snapshot& snapshot, const catalog::TableName& name) {
  snapshot.GetDataset(name.parent());
  if (auto routine = snapshot.FindDocument(statements::RoutineKey(name))) return *routine;
  throw statements::RoutineNotFound(name);
}

Json Defined(const Json& body, const catalog::TableName& name) {
  for (const char* member : {"remoteFunctionOptions", "sparkOptions", "pythonOptions"}) {
    if (FindMember(body, member) != nullptr) throw Unsupported(std::string("A routine with ") + member);
  }
  Json routine = {{"routineReference", statements::RoutineReference(name)},
                  {"routineType", RequireString(body, "routineType")},
                  {"language", FindString(body, "language").value_or("SQL")},
                  {"definitionBody", RequireString(body, "definitionBody")}};
  for (const char* member : {"description", "determinismLevel", "dataGovernanceType", "securityMode"}) {
    if (const auto text = FindString(body, member)) routine[member] = *text;
  }
  CopyMembers(body, {"arguments", "returnType", "returnTableType", "importedLibraries", "strictMode"},
              routine);
  return routine;
}

Response Store(const Request& request, Backend& backend, const catalog::TableName& name, const Json& body,
               bool is_new) {
  statements::Scope scope(backend.services, request.NewContext());
  catalog::Transaction transaction = scope.Begin({name});
  if (is_new) {
    scope.snapshot().GetDataset(name.parent());
    if (scope.snapshot().FindDocument(statements::RoutineKey(name))) throw statements::RoutineExists(name);
  } else {
    CheckIfMatch(request, VersionOf(Existing(scope.snapshot(), name)));
  }
  Json routine = Defined(body, name);
  statements::CheckRoutine(scope, routine);
  const catalog::Properties stored = statements::PutRoutine(transaction, name, std::move(routine));
  transaction.Commit();
  return JsonResponse(Resource(stored));
}

Response InsertRoutine(const Request& request, Backend& backend) {
  const Json body = request.JsonBody();
  const std::string id = RequireString(RequireObject(body, "routineReference"), "routineId");
  return Store(request, backend, NameIn(request, id), body, /*is_new=*/true);
}

Response UpdateRoutine(const Request& request, Backend& backend) {
  return Store(request, backend, NameIn(request, request.Path("routine")), request.JsonBody(),
               /*is_new=*/false);
}

Response GetRoutine(const Request& request, Backend& backend) {
  return JsonResponse(
      Resource(Existing(backend.services.catalog.snapshot(), NameIn(request, request.Path("routine")))));
}

Response DeleteRoutine(const Request& request, Backend& backend) {
  const catalog::TableName name = NameIn(request, request.Path("routine"));
  catalog::Transaction transaction(backend.services.catalog, request.NewContext(), {name});
  Existing(transaction.snapshot(), name);
  transaction.DropDocument(statements::RoutineKey(name));
  transaction.Commit();
  return NoContent();
}

Response ListRoutines(const Request& request, Backend& backend) {
  const catalog::Snapshot snapshot = backend.services.catalog.snapshot();
  snapshot.GetDataset(DatasetNameFrom(request));
  const std::string filter = request.Query("filter").value_or("");
  if (!filter.empty() && !filter.starts_with("routineType:")) throw Invalid("Invalid filter: " + filter);
  std::vector<std::string> members = {"etag",         "routineReference", "routineType",
                                      "creationTime", "lastModifiedTime", "language"};
  if (const auto mask = request.Query("readMask")) members = Split(*mask + ",routineReference", ',');
  const std::string prefix = statements::RoutineKey(NameIn(request, ""));
  std::vector<std::string> ids;
  std::vector<catalog::Properties> routines;
  for (const auto& [key, routine] : snapshot.ListDocuments(prefix)) {
    if (!filter.empty() && filter != "routineType:" + RequireString(routine.json(), "routineType")) continue;
    ids.push_back(key.substr(prefix.size()));
    routines.push_back(routine);
  }
  Json reply = Json::object();
  const auto item = [&](size_t index) {
    const Json resource = Resource(routines[index]);
    Json summary;
    for (const std::string& member : members) CopyMembers(resource, {member.c_str()}, summary);
    return summary;
  };
  AddPage(request, ids, item, "routines", reply);
  return JsonResponse(reply);
}

const RouteSet routes([](Router& router) {
  router.Add("POST", kDatasetPath + "/routines", InsertRoutine);
  router.Add("GET", kDatasetPath + "/routines", ListRoutines);
  router.Add("GET", kRoutinePath, GetRoutine);
  router.Add("PUT", kRoutinePath, UpdateRoutine);
  router.Add("DELETE", kRoutinePath, DeleteRoutine);
});

}  // namespace
}  // namespace nq::api::routines_routes
