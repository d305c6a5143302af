#include <fmt/format.h>
#include <re2/re2.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "api/router.h"
#include "base/error.h"
#include "base/json_fields.h"
#include "jobs/saved_state.h"
#include "schedules/scheduler.h"
#include "warehouse/services.h"

namespace nq::api::snapshots_routes {
namespace {

// Limit: snapshots
constexpr size_t kMostSnapshots = 100;

struct Snapshots {
  std::mutex mutex;
  std::map<std::string, std::unique_ptr<jobs::SavedState>> by_name;
};

Snapshots& SnapshotsOf(Backend& backend) { return backend.services.state.Of<Snapshots>(); }

const std::string& NameIn(const Request& request) {
  const std::string& name = request.Path("name");
  if (!RE2::FullMatch(name, R"([\w.-]{1,128})"))
    throw Invalid("The name of a snapshot has 1 to 128 letters, digits, dots, dashes and underscores.");
  if (const Json body = request.JsonBody(); !body.empty())
    throw Invalid(fmt::format("A call on a snapshot takes no member, such as {:?}.", body.begin().key()));
  return name;
}

Error NoSuchSnapshot(const std::string& name) { return {Reason::kNotFound, "Not found: Snapshot " + name}; }

Response Save(const Request& request, Backend& backend) {
  const std::string& name = NameIn(request);
  auto& [mutex, by_name] = SnapshotsOf(backend);
  const std::lock_guard lock(mutex);
  if (by_name.size() >= kMostSnapshots && !by_name.contains(name))
    throw Invalid(fmt::format("At most {} snapshots can be kept. Delete one.", kMostSnapshots));
  by_name[name] = std::make_unique<jobs::SavedState>(backend.services, backend.jobs);
  return NoContent();
}

Response Restore(const Request& request, Backend& backend) {
  const std::string& name = NameIn(request);
  auto& [mutex, by_name] = SnapshotsOf(backend);
  const std::lock_guard lock(mutex);
  const auto found = by_name.find(name);
  if (found == by_name.end()) throw NoSuchSnapshot(name);
  backend.scheduler.Reset([&state = *found->second] { state.Restore(); });
  return NoContent();
}

Response Delete(const Request& request, Backend& backend) {
  const std::string& name = NameIn(request);
  auto& [mutex, by_name] = SnapshotsOf(backend);
  const std::lock_guard lock(mutex);
  if (by_name.erase(name) == 0) throw NoSuchSnapshot(name);
  return NoContent();
}

Response List(const Request& /*request*/, Backend& backend) {
  auto& [mutex, by_name] = SnapshotsOf(backend);
  const std::lock_guard lock(mutex);
  Json names = Json::array();
  for (const auto& [name, state] : by_name) names.push_back(name);
  return JsonResponse({{"snapshots", names}});
}

const RouteSet routes([](Router& router) {
  router.Add("GET", "/nearquery/v1/snapshots", List);
  router.Add("PUT", "/nearquery/v1/snapshots/{name}", Save);
  router.Add("DELETE", "/nearquery/v1/snapshots/{name}", Delete);
  router.Add("POST", "/nearquery/v1/snapshots/{name}:restore", Restore);
});

}  // namespace
}  // namespace nq::api::snapshots_routes
