#pragma once

#include <string>
#include <vector>

// A call that a query makes to a server of the user's.
namespace nq::connectors {

struct JsonPost {
  std::string url;
  std::string name;  // of the server, for messages: "endpoint https://..."
  std::vector<std::string> headers;
  int retries = 0;  // after a 408, 429, 500, 503 or 504, or a broken connection
};

struct PostReply {
  bool succeeded() const { return status == 200; }
  // The start of the body, as UTF-8.
  std::string Excerpt() const;

  long status = 0;
  std::string body;
};

// Under a ThreadContext, whose cancelling stops it. Throws QueryError if no whole reply comes within the
// limits.
PostReply Post(const JsonPost& post, const std::string& body);

// Whether it is an http:// or https:// URL of localhost, 127.0.0.0/8 or [::1].
bool IsLoopbackUrl(const std::string& url);

}  // namespace nq::connectors
