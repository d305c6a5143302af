#include "api/rest/common.h"
#include "api/rest/row_page.h"
#include "api/router.h"
#include "base/json_fields.h"

namespace nq::api::tabledata_routes {
namespace {

Response ListRows(const Request& request, Backend& backend) {
  return RowsResponse(
      backend.services, request.NewContext(), TableNameFrom(request), PageRequest::FromQueryString(request),
      {{"kind", "bigquery#tableDataList"}, {"etag", Etag(NowMillis())}}, /*with_schema=*/false);
}

const RouteSet routes([](Router& router) { router.Add("GET", kTablePath + "/data", ListRows); });

}  // namespace
}  // namespace nq::api::tabledata_routes
