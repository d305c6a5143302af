#include "api/rest/common.h"
#include "api/uploads.h"
#include "base/json_fields.h"
#include "jobs/queue.h"

namespace nq::api::job_uploads_routes {
namespace {

Response StartLoad(const Upload& upload, Backend& backend) {
  if (FindObject(ObjectOrEmpty(upload.metadata, "configuration"), "load") == nullptr) {
    throw Invalid("An upload needs a job with configuration.load");
  }
  return InsertedJobResponse(upload.end,
                             *backend.jobs.Insert(upload.start.NewContext(), upload.metadata, upload.data));
}

const RouteSet kRoutes([](Router& router) {
  AddUploadRoutes(router, "/upload" + kProjectPath + "/jobs", StartLoad);
  AddUploadRoutes(router, "/resumable/upload" + kProjectPath + "/jobs", StartLoad);
});

}  // namespace
}  // namespace nq::api::job_uploads_routes
