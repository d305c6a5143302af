#include "net/relay.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "net/channel.h"
#include "net/google_hosts.h"
#include "net/listener.h"
#include "platform/authorities.h"
#include "platform/system.h"

namespace nq::net {
namespace {

using Url = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;
using Easy = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

// Null if it is none.
Url ParseUrl(const std::string& text, unsigned flags) {
  Url url(curl_url(), curl_url_cleanup);
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), flags) != CURLUE_OK) url.reset();
  return url;
}

std::string PartOf(const Url& url, CURLUPart part, unsigned flags) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, flags);
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return text == nullptr ? "" : text;
}

// A connection that libcurl has made, through whatever proxy.
class Outgoing final : public Channel {
 public:
  explicit Outgoing(Easy easy) : Channel(SocketOf(easy)), easy_(std::move(easy)) {}

  bool uses_proxy() const {
    long used = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_USED_PROXY, &used);
    return used != 0;
  }

  int64_t Read(std::span<char> out) override {
    size_t count = 0;
    const CURLcode code = curl_easy_recv(easy_.get(), out.data(), out.size(), &count);
    return Outcome(code, count);
  }

  int64_t Write(std::string_view bytes) override {
    size_t count = 0;
    const CURLcode code = curl_easy_send(easy_.get(), bytes.data(), bytes.size(), &count);
    return Outcome(code, count);
  }

 private:
  static int SocketOf(const Easy& easy) {
    curl_socket_t socket = CURL_SOCKET_BAD;
    curl_easy_getinfo(easy.get(), CURLINFO_ACTIVESOCKET, &socket);
    return socket;
  }

  static int64_t Outcome(CURLcode code, size_t count) {
    return code == CURLE_OK ? static_cast<int64_t>(count) : code == CURLE_AGAIN ? kWouldBlock : kBroken;
  }

  Easy easy_;
};

// A client may send its next request, for another host, on the same connection. That one must not follow.
uint64_t BodyBytes(const RequestHead& head) {
  if (!head.Header("transfer-encoding").empty() || !head.Header("upgrade").empty()) return UINT64_MAX;
  const std::string text = head.Header("content-length");
  uint64_t length = 0;
  std::from_chars(text.data(), text.data() + text.size(), length);
  return length;
}

std::array<int, 2> StopPipe() {
  const auto ends = OpenPipe();
  if (!ends) throw Error(Reason::kResourcesExceeded, std::string(kOutOfDescriptors));
  return *ends;
}

}  // namespace

Destination Destination::Parse(const std::string& target) {
  constexpr std::string_view kScheme = "http://";
  const std::string rest = target.substr(AsciiLower(target).starts_with(kScheme) ? kScheme.size() : 0);
  const size_t end = std::min(rest.find_first_of("/?"), rest.size());
  // libcurl spells a host in one way, so that no other spelling of one of Google's gets past.
  const Url url = ParseUrl(std::string(kScheme) + rest.substr(0, end), CURLU_DISALLOW_USER);
  const std::string host = url ? HostName(PartOf(url, CURLUPART_HOST, 0)) : "";
  if (host.empty() ||
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.:[]") != std::string::npos)
    throw Invalid("The request names no valid host.");
  const std::string path = rest.substr(end);
  return {host, PartOf(url, CURLUPART_PORT, CURLU_DEFAULT_PORT), path.starts_with('/') ? path : '/' + path};
}

class Relay::State {
 public:
  State(std::string endpoint, std::string caller, Proxies proxies)
      : endpoint_(std::move(endpoint)), caller_(std::move(caller)), proxies_(std::move(proxies)) {
    listener_ = std::make_unique<Listener>("127.0.0.1", 0, "the proxy", "", [this](int socket) {
      try {
        threads_.Run([this, socket] { Serve(socket); });
      } catch (const std::system_error&) {
        shutdown(socket, SHUT_RDWR);  // no thread could start; the next that does closes it
      }
    });
  }

  ~State() {
    listener_.reset();
    stopping_ = true;
    close(stop_[1]);
  }

  int port() const { return listener_->port(); }

 private:
  void Serve(int socket) const {
    const Descriptor owned(socket);
    Channel client(socket);
    try {
      if (std::optional<RequestHead> head = ReadHead(client, stop_[0])) Route(client, *std::move(head));
    } catch (...) {
      const Error error = CurrentError();
      Refuse(client, error.reason == Reason::kNotFound ? 502 : HttpStatus(error.reason), error.message);
    }
  }

  void Route(Channel& client, RequestHead head) const {
    head.Erase("proxy-authorization");
    head.Erase("proxy-connection");
    const bool is_tunnel = head.method == "CONNECT";

    if (!is_tunnel && head.target.starts_with('/')) return ToServer(client, std::move(head));

    const Destination to = Destination::Parse(head.target);
    if (IsGoogleHost(to.host)) {
      // Some clients tunnel plain HTTP too.
      if (is_tunnel && to.port == "80") return ServeInTunnel(client);
      if (!is_tunnel) head.target = to.path;
      head.Set("Host", to.host);
      return ToServer(client, std::move(head));
    }
    const std::string& proxy = is_tunnel ? proxies_.https_proxy : proxies_.http_proxy;
    Outgoing server(Connect(fmt::format("http://{}:{}", to.host, to.port), proxy, is_tunnel));
    if (is_tunnel) {
      if (WriteAll(client, kTunnelIsOpen, stop_[0])) Splice(client, server, stop_[0]);
      return;
    }
    if (head.Header("upgrade").empty()) head.Set("Connection", "close");
    if (!server.uses_proxy() || proxy.starts_with("socks")) {
      head.target = to.path;
    } else if (const Url url = ParseUrl(proxy, CURLU_GUESS_SCHEME);
               url && !PartOf(url, CURLUPART_USER, 0).empty()) {
      head.Set("Proxy-Authorization",
               "Basic " + Base64Encode(PartOf(url, CURLUPART_USER, CURLU_URLDECODE) + ':' +
                                       PartOf(url, CURLUPART_PASSWORD, CURLU_URLDECODE)));
    }
    if (WriteAll(server, head.Text(), stop_[0])) Splice(client, server, stop_[0], BodyBytes(head));
  }

  void ServeInTunnel(Channel& client) const {
    if (!WriteAll(client, kTunnelIsOpen, stop_[0])) return;
    if (std::optional<RequestHead> head = ReadHead(client, stop_[0])) ToServer(client, *std::move(head));
  }

  void ToServer(Channel& client, RequestHead head) const {
    head.Set("Connection", "close");
    if (!caller_.empty() && head.target.starts_with("/computeMetadata/"))
      head.Set("X-Emulator-Caller", caller_);
    Outgoing server(Connect(endpoint_, "", /*is_tunnel=*/false));
    if (WriteAll(server, head.Text(), stop_[0])) Splice(client, server, stop_[0]);
  }

  // Throws notFound.
  Easy Connect(const std::string& url, const std::string& proxy, bool is_tunnel) const {
    Easy easy(curl_easy_init(), curl_easy_cleanup);
    CURL* curl = easy.get();
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PROXY, proxy.c_str());
    curl_easy_setopt(curl, CURLOPT_CAINFO, TrustedAuthorities().c_str());
    curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, TrustedAuthorities().c_str());
    curl_easy_setopt(curl, CURLOPT_NOPROXY, proxies_.no_proxy.c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPPROXYTUNNEL, is_tunnel ? 1L : 0L);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, ShouldStop);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, this);
    if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK)
      throw Error(Reason::kNotFound, fmt::format("Cannot reach {}: {}", url.substr(url.find("//") + 2),
                                                 curl_easy_strerror(code)));
    return easy;
  }

  static int ShouldStop(void* self, curl_off_t /*to_receive*/, curl_off_t /*received*/,
                        curl_off_t /*to_send*/, curl_off_t /*sent*/) {
    return static_cast<const State*>(self)->stopping_ ? 1 : 0;
  }

  const std::string endpoint_;
  const std::string caller_;
  const Proxies proxies_;
  const std::array<int, 2> stop_ = StopPipe();  // closing its writing end wakes every thread
  const Descriptor stop_reader_{stop_[0]};
  std::atomic<bool> stopping_ = false;
  ThreadPool threads_{1024};
  std::unique_ptr<Listener> listener_;
};

Relay::Relay(std::string endpoint, std::string caller, Proxies proxies)
    : state_(std::make_unique<State>(std::move(endpoint), std::move(caller), std::move(proxies))) {}

Relay::~Relay() = default;

int Relay::port() const { return state_->port(); }

}  // namespace nq::net
