#include "warehouse/write/insert_all.h"
#include "api/rest/common.h"
#include "api/router.h"
#include "base/json_fields.h"
#include "warehouse/operation.h"

namespace nq::api::insert_all_routes {
namespace {

Response InsertAll(const Request& request, Backend& backend) {
  const formats::InsertRequest rows(request.TextBody());
  warehouse::Operation operation(backend.services, request.NewContext());
  const std::vector<warehouse::RowError> errors =
      warehouse::InsertAll(operation, TableNameFrom(request), rows);
  operation.Execute();
  Json reply = {{"kind", "bigquery#tableDataInsertAllResponse"}};
  for (const auto& [index, error] : errors) {
    const Json described = {{"reason", ReasonName(error.reason)},
                            {"location", error.location},
                            {"debugInfo", ""},
                            {"message", error.message}};
    reply["insertErrors"].push_back({{"index", index}, {"errors", Json::array({described})}});
  }
  return JsonResponse(reply);
}

const RouteSet kRoutes([](Router& router) { router.Add("POST", kTablePath + "/insertAll", InsertAll); });

}  // namespace
}  // namespace nq::api::insert_all_routes
