#include "connectors/http/storage_call.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <thread>
#include <utility>

#include "base/json_fields.h"
#include "base/text.h"
#include "platform/authorities.h"
#include "stores/store_errors.h"

namespace nq::connectors {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr long kConnectSeconds = 10;
constexpr long kUploadBufferBytes = 1L << 20;
constexpr std::chrono::milliseconds kCancelCheck{50};

Error CallFailure(const StorageCall& call, std::string_view cause) {
  return errors::StorageFailure(call.reads() ? "read" : "write", call.uri,
                                fmt::format("{}: {}", call.server, cause));
}

// One try of a call.
class Attempt {
 public:
  explicit Attempt(StorageReply& reply) : reply_(reply), unsent_(reply.call.body) {
    const StorageCall& call = reply.call;
    reply.body = std::make_shared<TempFile>();
    for (const std::string& header : call.headers) curl_slist_append(headers_.get(), header.c_str());
    CURL* curl = easy_.get();
    curl_easy_setopt(curl, CURLOPT_URL, call.url.c_str());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call.method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(curl, CURLOPT_CAINFO, TrustedAuthorities().c_str());
    if (std::string_view(call.method) == "HEAD") curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    if (!call.aws_keys.empty()) {
      curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", call.aws_region).c_str());
      curl_easy_setopt(curl, CURLOPT_USERPWD, call.aws_keys.c_str());
    } else {
      curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    }
    if (unsent_.file == nullptr) unsent_.end = std::ssize(call.bytes);
    if (!call.reads() && std::string_view(call.method) != "DELETE") {
      curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, kUploadBufferBytes);
      curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
      curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(unsent_.end - unsent_.offset));
      curl_easy_setopt(curl, CURLOPT_READFUNCTION, Supply);
      curl_easy_setopt(curl, CURLOPT_READDATA, this);
    }
    curl_multi_add_handle(multi_.get(), curl);
  }
  ~Attempt() { curl_multi_remove_handle(multi_.get(), easy_.get()); }
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

  CURLcode Run(const Patience& patience) {
    curl_easy_setopt(easy_.get(), CURLOPT_TIMEOUT, static_cast<long>(patience.whole.count()));
    curl_easy_setopt(easy_.get(), CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(patience.reply_bytes));
    for (int running = 1; curl_multi_perform(multi_.get(), &running) == CURLM_OK && running > 0;) {
      patience.cancel->Check();
      if (SteadyClock::now() - last_progress_ > patience.silence) return CURLE_OPERATION_TIMEDOUT;
      curl_multi_poll(multi_.get(), nullptr, 0, kCancelCheck.count(), nullptr);
    }
    if (failure_) std::rethrow_exception(failure_);
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &reply_.status);
    reply_.headers.clear();
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, header)) != nullptr;)
      reply_.headers[AsciiLower(header->name)] = header->value;
    int left = 0;
    const CURLMsg* outcome = curl_multi_info_read(multi_.get(), &left);
    return outcome == nullptr ? CURLE_FAILED_INIT : outcome->data.result;
  }

 private:
  static size_t Receive(char* data, size_t /*one*/, size_t length, void* self) {
    auto& attempt = *static_cast<Attempt*>(self);
    attempt.last_progress_ = SteadyClock::now();
    try {
      attempt.reply_.body->Append({data, length});
      return length;
    } catch (...) {
      attempt.failure_ = std::current_exception();
      return CURL_WRITEFUNC_ERROR;
    }
  }

  static size_t Supply(char* out, size_t /*one*/, size_t room, void* self) {
    auto& attempt = *static_cast<Attempt*>(self);
    attempt.last_progress_ = SteadyClock::now();
    FileRange& body = attempt.unsent_;
    try {
      const size_t length = std::min<size_t>(room, body.end - body.offset);
      const int64_t offset = std::exchange(body.offset, body.offset + length);
      return body.file == nullptr ? attempt.reply_.call.bytes.copy(out, length, offset)
                                  : body.file->Read(offset, length).copy(out, length);
    } catch (...) {
      attempt.failure_ = std::current_exception();
      return CURL_READFUNC_ABORT;
    }
  }

  StorageReply& reply_;
  FileRange unsent_;
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all};
  const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  SteadyClock::time_point last_progress_ = SteadyClock::now();
  std::exception_ptr failure_;
};

bool IsBroken(CURLcode code) {
  return code == CURLE_GOT_NOTHING || code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
         code == CURLE_PARTIAL_FILE;
}

}  // namespace

std::optional<std::string> Exchange(StorageReply& reply, const Patience& patience) {
  for (auto pause = patience.first_pause;; pause = std::min(pause * 2, patience.longest_pause)) {
    patience.cancel->Check();
    const CURLcode code = Attempt(reply).Run(patience);
    if (code == CURLE_FILESIZE_EXCEEDED)
      return fmt::format("The reply is larger than {}MB", patience.reply_bytes >> 20);
    if (++reply.tries == patience.tries ||
        !(code == CURLE_OK ? patience.may_pass(reply.status) : IsBroken(code)))
      return code == CURLE_OK ? std::nullopt : std::optional<std::string>(curl_easy_strerror(code));
    for (auto left = pause; left.count() > 0 && !patience.cancel->cancelled(); left -= kCancelCheck)
      std::this_thread::sleep_for(std::min(left, kCancelCheck));
  }
}

StorageReply Send(const StorageCall& call, const Patience& patience) {
  StorageReply reply{.call = call};
  if (const std::optional<std::string> failure = Exchange(reply, patience)) throw CallFailure(call, *failure);
  return reply;
}

const std::shared_ptr<TempFile>& StorageReply::Bytes() const {
  if (status / 100 == 3)
    throw CallFailure(call, fmt::format("HTTP {}, a redirect, which is not followed", status));
  if (status / 100 != 2) throw CallFailure(call, fmt::format("HTTP {} {}", status, body->Read(0, 300)));
  return body;
}

Json StorageReply::Parsed() const { return ParseJson(Bytes()->Read(0, body->size())); }

std::string EscapeForUrl(const std::string& text) {
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return escaped.get();
}

}  // namespace nq::connectors
