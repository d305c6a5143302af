#include "connectors/http/json_post.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/thread_context.h"
#include "connectors/http/storage_call.h"

namespace nq::connectors {

std::string PostReply::Excerpt() const {
  constexpr size_t kExcerptBytes = 1024;
  return ParseJson(Dump(std::string(TrimSpace(body).substr(0, kExcerptBytes)))).get<std::string>();
}

PostReply Post(const JsonPost& post, const std::string& body) {
  StorageReply reply{.call = {.method = "POST", .url = post.url, .headers = post.headers, .bytes = body}};
  reply.call.headers.emplace_back("Content-Type: application/json");
  const Patience patience{.cancel = ThreadContext::Get()->cancel,
                          .silence = limits::kRemoteCall,
                          .whole = limits::kRemoteCall,
                          .reply_bytes = limits::kRemoteReplyBytes,
                          .tries = post.retries + 1,
                          .first_pause = std::chrono::milliseconds(5),
                          .longest_pause = std::chrono::milliseconds(250),
                          .may_pass = [](long status) {
                            return status == 408 || status == 429 || status == 500 || status == 503 ||
                                   status == 504;
                          }};
  if (const std::optional<std::string> failure = Exchange(reply, patience))
    throw QueryError(fmt::format("No reply was received from {}: {}", post.name, *failure));
  return {reply.status, reply.body->Read(0, reply.body->size())};
}

// By the parser that will also choose where to connect.
bool IsLoopbackUrl(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* found = nullptr;
  if (!(url.starts_with("http://") || url.starts_with("https://")) ||
      curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parsed.get(), CURLUPART_HOST, &found, 0) != CURLUE_OK)
    return false;
  const std::unique_ptr<char, decltype(&curl_free)> owned(found, curl_free);
  const std::string host = AsciiLower(found);
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &address) == 1);
}

}  // namespace nq::connectors
