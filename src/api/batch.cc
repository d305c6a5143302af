#include <fmt/format.h>

#include "api/multipart.h"
#include "api/router.h"
#include "api/server.h"
#include "base/text.h"
#include "platform/chance.h"

// Several calls in one request. They run in order, and each fails alone.
namespace nq::api::batch_routes {
namespace {

Response Answer(Router& router, const Request& batch, const BatchedCall& call) {
  std::string_view target = call.head.target;
  if (!target.starts_with('/'))
    target.remove_prefix(std::min(target.find('/', target.find("//") + 2), target.size()));
  const size_t mark = std::min(target.find('?'), target.size());
  Request request{.stream_body = [&call](const auto& receive) { receive(call.body); },
                  .method = call.head.method,
                  .query = ParseForm(std::string(target.substr(std::min(mark + 1, target.size())))),
                  .headers = batch.headers};
  for (const auto& [name, value] : call.head.headers) request.headers[AsciiLower(name)] = value;
  request.headers["host"] = batch.Header("host");
  if (const std::string method = call.head.Header("x-http-method-override"); !method.empty())
    request.method = AsciiUpper(method);
  const bool is_api_call = target.starts_with("/storage/v1/") || target.starts_with("/bigquery/v2/");
  if (!is_api_call || request.Query("alt") == "media")
    return ErrorResponse(
        Invalid("A batch holds only calls of BigQuery and of Cloud Storage's JSON API, and no uploads or "
                "downloads."));
  return router.Dispatch(target.substr(0, mark), request);
}

// "<ID>" gives "<response-ID>".
std::string ResponseId(std::string id) { return id.insert(id.starts_with('<') ? 1 : 0, "response-"); }

Response RunBatch(Router& router, const Request& batch) {
  // Limit: the replies of a batch
  constexpr size_t kMostBytes = size_t{100} << 20;
  const std::string boundary = "batch_" + RandomHex(32);
  Response reply{.content_type = "multipart/mixed; boundary=" + boundary};
  for (const BatchedCall& call : ReadBatch(batch.Header("content-type"), batch.TextBody())) {
    const Response answer =
        reply.body.size() < kMostBytes
            ? Answer(router, batch, call)
            : ErrorResponse(
                  {Reason::kResponseTooLarge, "The batch's reply is too large, so this call was not made."});
    if (answer.hangs_up) return {.hangs_up = true};
    reply.body += fmt::format("--{}\r\nContent-Type: application/http\r\n", boundary);
    if (!call.content_id.empty())
      reply.body += fmt::format("Content-ID: {}\r\n", ResponseId(call.content_id));
    reply.body += fmt::format("\r\nHTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n\r\n{}\r\n",
                              answer.status, StatusText(answer.status), answer.content_type,
                              answer.body.size(), answer.body);
  }
  reply.body += fmt::format("--{}--\r\n", boundary);
  return reply;
}

const RouteSet kRoutes([](Router& router) {
  for (const char* path : {"/batch", "/batch/storage/v1", "/batch/bigquery/v2"})
    router.Add("POST", path,
               [&router](const Request& request, Backend& /*backend*/) { return RunBatch(router, request); });
});

}  // namespace

}  // namespace nq::api::batch_routes
