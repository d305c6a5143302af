#include "cli/pull/remote_api.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <set>
#include <thread>
#include <utility>

#include "api/server.h"
#include "base/error.h"
#include "base/json_fields.h"
#include "cli/client/rest_client.h"
#include "platform/authorities.h"

namespace nq::cli {
namespace {

constexpr std::string_view kGoogle = "https://bigquery.googleapis.com";
constexpr int kMostAttempts = 9;  // which takes about a minute
constexpr size_t kMostReplyBytes = size_t{256} << 20;

size_t AppendReply(char* data, size_t size, size_t count, void* reply) {
  auto& text = *static_cast<std::string*>(reply);
  return text.append(data, size * count).size() <= kMostReplyBytes ? size * count : 0;
}

}  // namespace

struct RemoteApi::Reply {
  // BigQuery reports most limits on rates with a 403.
  bool IsPassing() const {
    return was_cut_off || status == 429 || status >= 500 ||
           (status == 403 && (reason == "rateLimitExceeded" || reason == "quotaExceeded"));
  }

  long status = 0;
  Json body;
  std::string reason;
  std::string message;
  bool was_cut_off = false;
  std::optional<std::chrono::seconds> retry_after;
};

RemoteApi::RemoteApi(std::string endpoint, std::string token)
    : endpoint_(std::move(endpoint)), token_(std::move(token)) {
  if (endpoint_.empty() && token_.empty())
    throw Invalid(
        "pull needs a token for BigQuery: NEARQUERY_ACCESS_TOKEN=$(gcloud auth print-access-token)");
  if (!RE2::FullMatch(token_, "[!-~]*"))
    throw Invalid("The token has a space, or a character that is not ASCII.");
  if (endpoint_.empty()) endpoint_ = kGoogle;
  if (!RE2::FullMatch(endpoint_, R"(https?://[^/@?#\s]+[^@?#\s]*)"))
    throw Invalid("--from must be an http:// or https:// URL with no user and no query");
  while (endpoint_.ends_with('/')) endpoint_.pop_back();
}

RemoteApi::Reply RemoteApi::Send(const std::string& url, bool posts) const {
  // It keeps its connection open between calls.
  thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                                curl_easy_cleanup);
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  if (!token_.empty()) curl_slist_append(headers.get(), ("Authorization: Bearer " + token_).c_str());
  std::string text;
  CURL* curl = handle.get();
  curl_easy_reset(curl);
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CAINFO, TrustedAuthorities().c_str());
  curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, TrustedAuthorities().c_str());
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, 120L);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, AppendReply);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &text);
  // The way to Google may lead through the user's proxy. As with --endpoint, that to another server does not.
  if (endpoint_ != kGoogle) curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
  if (posts) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, "{}");

  const CURLcode code = curl_easy_perform(curl);
  if (code == CURLE_GOT_NOTHING || code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
      code == CURLE_PARTIAL_FILE)
    return {.message = curl_easy_strerror(code), .was_cut_off = true};
  if (code != CURLE_OK)
    throw Unreachable(fmt::format("Cannot reach {}: {}", endpoint_, curl_easy_strerror(code)));
  Reply reply;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  if (curl_header* header = nullptr;
      curl_easy_header(curl, "Retry-After", 0, CURLH_HEADER, -1, &header) == CURLHE_OK) {
    curl_off_t seconds = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
    reply.retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, 60));
  }
  reply.message = fmt::format("HTTP status {}", reply.status);
  if (!text.starts_with('{') || !Json::accept(text)) return reply;
  reply.body = ParseJson(text);
  const Json& error = ObjectOrEmpty(reply.body, "error");
  reply.message = FindString(error, "message").value_or(reply.message);
  if (const Json& causes = ArrayOrEmpty(error, "errors"); !causes.empty())
    reply.reason = FindString(causes[0], "reason").value_or("");
  return reply;
}

Json RemoteApi::Call(const std::string& url, bool posts) const {
  Reply reply = Send(url, posts);
  std::chrono::milliseconds pause(250);
  for (int attempt = 1; reply.IsPassing(); ++attempt, pause *= 2) {
    if (attempt == kMostAttempts)
      throw Error(Reason::kRateLimitExceeded,
                  fmt::format("Gave up on {} after {} attempts: {}", url, attempt, reply.message));
    std::this_thread::sleep_for(reply.retry_after ? *reply.retry_after : pause);
    reply = Send(url, posts);
  }
  if (!reply.body.is_object())
    throw Unreachable(fmt::format("{} does not answer as BigQuery does: {}", endpoint_, reply.message));
  if (reply.status == 200) return std::move(reply.body);
  if (reply.status == 401) throw Error(Reason::kAuthError, "The token was refused: " + reply.message);
  throw Error(reply.status == 403 ? Reason::kAccessDenied
                                  : (reply.status == 404 ? Reason::kNotFound : Reason::kInvalid),
              reply.message);
}

std::string RemoteApi::UrlOf(const std::vector<std::string>& path) const {
  std::string url = endpoint_ + "/bigquery/v2/projects";
  for (const std::string& segment : path) url += "/" + api::PercentEncode(segment);
  return url;
}

Json RemoteApi::Get(const std::vector<std::string>& path, const Parameters& parameters) const {
  std::string url = UrlOf(path);
  for (char mark = '?'; const auto& [name, value] : parameters)
    url += fmt::format("{}{}={}", std::exchange(mark, '&'), name, api::PercentEncode(value));
  return Call(url, /*posts=*/false);
}

std::vector<Json> RemoteApi::List(const std::vector<std::string>& path, const std::string& member) const {
  Parameters parameters = {{member == "rowAccessPolicies" ? "pageSize" : "maxResults", "1000"}};
  std::vector<Json> items;
  for (std::set<std::string> tokens;;) {
    const Json page = Get(path, parameters);
    std::ranges::copy(ArrayOrEmpty(page, member), std::back_inserter(items));
    const std::string token = parameters["pageToken"] = FindString(page, "nextPageToken").value_or("");
    if (token.empty()) return items;
    if (!tokens.insert(token).second) throw Unreachable(endpoint_ + " gives the same page again and again");
  }
}

Json RemoteApi::GetIamPolicy(const std::vector<std::string>& path) const {
  return Call(UrlOf(path) + ":getIamPolicy", /*posts=*/true);
}

}  // namespace nq::cli
