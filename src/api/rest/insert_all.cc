#include "statements/insert_all.h"

#include "api/rest/common.h"
#include "api/router.h"
#include "base/json_fields.h"

namespace nq::api::insert_all_routes {
namespace {

Response InsertAll(const Request& request, Backend& backend, statements::RecentInsertIds& recent) {
  const formats::InsertRequest rows(request.TextBody());
  const Context context = request.NewContext();
  statements::Scope scope(backend.services, context);
  Json reply = {{"kind", "bigquery#tableDataInsertAllResponse"}};
  for (const auto& [index, error] : statements::InsertAll(scope, TableNameFrom(request), rows, recent)) {
    const Json described = {{"reason", ReasonName(error.reason)},
                            {"location", error.location},
                            {"debugInfo", ""},
                            {"message", error.message}};
    reply["insertErrors"].push_back({{"index", index}, {"errors", Json::array({described})}});
  }
  return JsonResponse(reply);
}

const RouteSet kRoutes([](Router& router) {
  router.Add("POST", kTablePath + "/insertAll",
             [recent = std::make_shared<statements::RecentInsertIds>()](
                 const Request& request, Backend& backend) { return InsertAll(request, backend, *recent); });
});

}  // namespace
}  // namespace nq::api::insert_all_routes
