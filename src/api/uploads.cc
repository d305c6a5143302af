#include "api/uploads.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <list>
#include <mutex>

#include "api/multipart.h"
#include "api/server.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "platform/chance.h"

namespace nq::api {
namespace {

using Clock = std::chrono::steady_clock;

// "bytes FIRST-LAST/TOTAL". A `*` leaves a part out.
struct ContentRange {
  std::optional<int64_t> first;
  std::optional<int64_t> last;
  std::optional<int64_t> total;
};

ContentRange ParseContentRange(const std::string& header) {
  const auto malformed = [&] { return Invalid(fmt::format("Invalid Content-Range: {}", header)); };
  const auto number = [&](const std::string& text) -> std::optional<int64_t> {
    int64_t value = 0;
    if (text == "*") return std::nullopt;
    if (!absl::SimpleAtoi(text, &value) || value < -1 || value == INT64_MAX) throw malformed();
    return value;
  };
  const size_t slash = header.find('/');
  if (!header.starts_with("bytes ") || slash == std::string::npos) throw malformed();
  const std::string span = header.substr(6, slash - 6);
  const size_t dash = span.find('-');
  ContentRange range{.total = number(header.substr(slash + 1))};
  if (span == "*") return range;
  if (dash == std::string::npos) throw malformed();
  range.first = number(span.substr(0, dash));
  range.last = number(span.substr(dash + 1));
  if (!range.first) throw malformed();
  return range;
}

struct Session {
  std::string id = RandomHex(32);
  Clock::time_point started = Clock::now();
  Request start;
  Json metadata;
  std::mutex mutex;  // guards the rest
  std::shared_ptr<TempFile> data;
  std::optional<Response> answer;  // kept for a client that missed it
};

// Appends what is new in the request, and returns whether the upload is complete.
bool AddChunk(const Request& request, TempFile& data) {
  const std::string header = request.Header("content-range");
  const ContentRange range = header.empty() ? ContentRange{.first = 0} : ParseContentRange(header);
  const int64_t held = data.size();
  int64_t position = range.first.value_or(held);
  if (position > held) {
    throw Invalid(
        fmt::format("The chunk starts at byte {}, but only {} bytes have been uploaded", position, held));
  }
  request.stream_body([&](std::string_view piece) {
    const auto known = static_cast<size_t>(std::clamp<int64_t>(held - position, 0, std::ssize(piece)));
    data.Append(piece.substr(known));
    position += std::ssize(piece);
  });
  if ((range.last && position != *range.last + 1) || (range.total && data.size() > *range.total)) {
    data.Truncate(held);
    throw Invalid(fmt::format("The Content-Range '{}' does not match the bytes that were sent", header));
  }
  return range.total ? data.size() == *range.total : range.first && !range.last;
}

Response Incomplete(const Request& request, int64_t held) {
  Response response{.status = 308};
  if (held > 0) response.headers.emplace_back("Range", fmt::format("bytes=0-{}", held - 1));
  // Go's client asks for this, as its HTTP library would follow a 308.
  if (request.Header("x-guploader-no-308") == "yes") {
    response.status = 200;
    response.headers.emplace_back("X-HTTP-Status-Code-Override", "308");
  }
  return response;
}

class Uploads {
 public:
  Uploads(std::string pattern, UploadHandler finish)
      : pattern_(std::move(pattern)), finish_(std::move(finish)) {}

  Response Handle(const Request& request, Backend& backend) {
    if (const std::optional<std::string> id = request.Query("upload_id"))
      return Continue(*id, request, backend);
    const std::string content_type = request.Header("content-type");
    const std::string type =
        request.Query("uploadType").value_or(content_type.starts_with("multipart/") ? "multipart" : "media");
    if (request.method == "DELETE") throw Invalid("Required parameter is missing: upload_id");
    if (type == "resumable") return Start(request);

    const auto data = std::make_shared<TempFile>();
    if (type == "media") {
      request.stream_body([&](std::string_view piece) { data->Append(piece); });
      return finish_({request, request, Json::object(), content_type, data}, backend);
    }
    if (type != "multipart")
      throw Invalid(fmt::format("Invalid uploadType '{}': expected media, multipart or resumable", type));
    MultipartReader parts(content_type, *data);
    request.stream_body([&](std::string_view piece) { parts.Add(piece); });
    parts.Finish();
    const Json metadata = ParseJson(parts.metadata());
    if (!metadata.is_object()) throw Invalid("The first part of a multipart upload must be a JSON object");
    return finish_({request, request, metadata, parts.data_type(), data}, backend);
  }

 private:
  Response Start(const Request& request) {
    const auto session = std::make_shared<Session>();
    session->metadata = request.JsonBody();
    session->start = request;
    session->start.stream_body = nullptr;
    {
      const std::lock_guard lock(mutex_);
      open_.push_back(session);
      Trim(open_);
    }
    const size_t open = pattern_.find('{');
    const std::string location = fmt::format(
        "{}{}{}{}?uploadType=resumable&upload_id={}", request.Origin(), pattern_.substr(0, open),
        PercentEncode(request.path.begin()->second), pattern_.substr(pattern_.find('}') + 1), session->id);
    return {.headers = {{"Location", location}, {"X-GUploader-UploadID", session->id}}};
  }

  Response Continue(const std::string& id, const Request& request, Backend& backend) {
    const std::shared_ptr<Session> session = Find(id);
    const std::lock_guard lock(session->mutex);
    if (request.method == "DELETE") {
      Close(session, false);
      return {.status = 499};
    }
    if (session->answer) return *session->answer;
    if (session->data == nullptr) session->data = std::make_shared<TempFile>();
    if (!AddChunk(request, *session->data)) return Incomplete(request, session->data->size());
    try {
      session->answer =
          finish_({session->start, request, session->metadata, session->start.Header("x-upload-content-type"),
                   std::exchange(session->data, nullptr)},
                  backend);
    } catch (...) {
      session->answer = ErrorResponse(CurrentError());
    }
    Close(session, true);
    return *session->answer;
  }

  using Sessions = std::list<std::shared_ptr<Session>>;

  static void Trim(Sessions& sessions) {
    const Clock::time_point oldest = Clock::now() - limits::kUploadLifetime;
    while (!sessions.empty() &&
           (sessions.size() > limits::kOpenUploads || sessions.front()->started < oldest)) {
      sessions.pop_front();
    }
  }

  std::shared_ptr<Session> Find(const std::string& id) {
    const std::lock_guard lock(mutex_);
    for (Sessions* sessions : {&open_, &finished_}) {
      Trim(*sessions);
      for (const std::shared_ptr<Session>& session : *sessions) {
        if (session->id == id) return session;
      }
    }
    throw Error(Reason::kNotFound, "Not found: the upload has expired, was cancelled or never began");
  }

  void Close(const std::shared_ptr<Session>& session, bool finished) {
    const std::lock_guard lock(mutex_);
    open_.remove(session);
    if (finished) finished_.push_back(session);
    Trim(finished_);
  }

  const std::string pattern_;
  const UploadHandler finish_;
  std::mutex mutex_;  // guards the lists, which are apart so that finished uploads push out no open one
  Sessions open_;
  Sessions finished_;
};

}  // namespace

void AddUploadRoutes(Router& router, const std::string& pattern, const UploadHandler& finish) {
  const auto uploads = std::make_shared<Uploads>(pattern, finish);
  for (const char* method : {"POST", "PUT", "DELETE"}) {
    router.Add(method, pattern, [uploads](const Request& request, Backend& backend) {
      return uploads->Handle(request, backend);
    });
  }
}

}  // namespace nq::api
