#include "api/storage_port.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "platform/system.h"

namespace nq::api {
namespace {

constexpr int kOn = 1;
constexpr int kFirstByteSeconds = 10;

int Listen(const std::string& host, int port) {
  const addrinfo wanted{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int fault = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found))
    throw Invalid(fmt::format("Cannot listen on {} for the Storage API: {}", host, gai_strerror(fault)));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned(found, freeaddrinfo);
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    const int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof kOn);
    setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof kOn);  // connections inherit it
    setsockopt(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, &kFirstByteSeconds, sizeof kFirstByteSeconds);
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 && listen(listener, SOMAXCONN) == 0)
      return listener;
    close(listener);
  }
  throw Invalid(fmt::format(
      "Cannot listen on {}:{} for the Storage API. Is the port in use? --grpc-port names another.", host,
      port));
}

decltype(&NearqueryGrpcServer) LoadModule() {
  void* module = dlopen((ProgramFolder() / "libnearquery_grpc.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* factory = module == nullptr ? nullptr : dlsym(module, "NearqueryGrpcServer");
  if (factory == nullptr) throw Internal(std::string("cannot load the gRPC module: ") + dlerror());
  return reinterpret_cast<decltype(&NearqueryGrpcServer)>(factory);
}

}  // namespace

StoragePort::StoragePort(const Backend& backend, std::string token, const std::string& host, int port)
    : backend_(backend),
      token_(std::move(token)),
      socket_(Listen(host, port)),
      acceptor_([this] { AcceptAll(); }) {}

StoragePort::~StoragePort() {
  shutdown(socket_, SHUT_RDWR);
  acceptor_.join();
  close(socket_);
}

int StoragePort::port() const {
  sockaddr_in6 address{};  // IPv4's has its port in the same place
  socklen_t length = sizeof address;
  getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &length);
  return ntohs(address.sin6_port);
}

void StoragePort::AcceptAll() {
  while (true) {
    const int connection = AcceptConnection(socket_);
    if (connection < 0) {
      if (errno == EINVAL) return;                                 // shut down
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // out of descriptors, perhaps
      continue;
    }
    // A connection is accepted once it has sent something. One that has hung up only tested the port.
    constexpr char kTlsHandshake = 0x16;
    char first = 0;
    if (recv(connection, &first, 1, MSG_PEEK) == 0) {
      close(connection);
      continue;
    }
    try {
      if (!server_) server_.reset(LoadModule()(backend_, token_));
      server_->Serve(connection, first == kTlsHandshake);
    } catch (const Error& error) {
      log::Warning(error.message);
      close(connection);
    }
  }
}

}  // namespace nq::api
