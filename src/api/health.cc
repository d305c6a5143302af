#include <fmt/format.h>

#include <ctime>

#include "api/router.h"
#include "jobs/activity.h"
#include "platform/system.h"
#include "warehouse/services.h"

namespace nq::api {
namespace {

// The server listens only once the engine, the catalog and the seeds are ready.
Response Healthy(const Request& /*request*/, Backend& /*backend*/) { return {.body = R"({"status":"ok"})"}; }

Response Metrics(const Request& /*request*/, Backend& backend) {
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8",
          .body = fmt::format("{}# TYPE process_cpu_seconds_total counter\n"
                              "process_cpu_seconds_total {}\n"
                              "# TYPE process_resident_memory_bytes gauge\n"
                              "process_resident_memory_bytes {}\n",
                              jobs::MetricsText(backend.services.state),
                              static_cast<double>(std::clock()) / CLOCKS_PER_SEC, ResidentBytes())};
}

const RouteSet routes([](Router& router) {
  router.Add("GET", "/healthz", Healthy);
  router.Add("GET", "/readyz", Healthy);
  router.Add("GET", "/metrics", Metrics);
});

}  // namespace
}  // namespace nq::api
