#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/json.h"
#include "base/temp_file.h"

// HTTP to a server of objects. No redirect or proxy is followed, as either would lead to a host that the user
// did not name.
namespace nq::connectors {

struct FileRange {
  const TempFile* file = nullptr;
  int64_t offset = 0;
  int64_t end = 0;
};

struct StorageCall {
  bool reads() const { return std::string_view(method) == "GET" || std::string_view(method) == "HEAD"; }

  const char* method = "GET";
  std::string url;
  std::string uri;  // of the object, for messages
  std::vector<std::string> headers;
  FileRange body;
  std::string_view bytes;                        // the body, if that has no file
  const char* server = "STORAGE_EMULATOR_HOST";  // the setting that names it, for messages
  std::string aws_region;                        // with these two, the call is signed as for S3
  std::string aws_keys;                          // "ID:SECRET"
};

// When to give up on a call.
struct Patience {
  std::shared_ptr<CancelToken> cancel = std::make_shared<CancelToken>();
  std::chrono::seconds silence{60};
  std::chrono::seconds whole{0};  // for one try; this and the next are zero for no limit
  size_t reply_bytes = 0;
  int tries = 6;
  std::chrono::milliseconds first_pause{100};  // each is twice the last
  std::chrono::milliseconds longest_pause{2'000};
  // Whether to try again. Google's clients do after these.
  bool (*may_pass)(long status) = [](long status) {
    return status == 408 || status == 429 || (status / 100 == 5 && status != 501);
  };
};

struct StorageReply {
  static constexpr long kNotFound = 404;
  static constexpr long kPreconditionFailed = 412;

  // These throw unless the call succeeded.
  const std::shared_ptr<TempFile>& Bytes() const;
  Json Parsed() const;

  StorageCall call;
  long status = 0;
  int tries = 0;
  std::map<std::string, std::string> headers;  // by name in lower case
  std::shared_ptr<TempFile> body;
};

// Makes the reply's call, and tries again after a status that may pass or a broken connection. Returns the
// cause if there is no reply in the end.
std::optional<std::string> Exchange(StorageReply& reply, const Patience& patience);
// The same, and throws that cause as a failure of storage.
StorageReply Send(const StorageCall& call, const Patience& patience);

std::string EscapeForUrl(const std::string& text);

}  // namespace nq::connectors
