#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "api/guard.h"
#include "api/server.h"
#include "api/storage_port.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/instance.h"

namespace nq::cli {
namespace {

// Ready once SIGINT or SIGTERM has come. If the server has not stopped soon after, the process just ends,
// which costs no more than a kill does. Call it before any other thread starts, so that all inherit the
// blocked signals.
std::future<void> WatchForStopSignal() {
  static constexpr std::chrono::milliseconds kPatience{1500};
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::promise<void> signalled;
  std::future<void> stop = signalled.get_future();
  std::thread([signals, signalled = std::move(signalled)]() mutable {
    int received = 0;
    sigwait(&signals, &received);
    signalled.set_value();
    std::this_thread::sleep_for(kPatience);
    _exit(0);
  }).detach();
  return stop;
}

void StopAtEndOfInput() {
  std::thread([] {
    for (char ignored = 0; read(STDIN_FILENO, &ignored, 1) > 0;) {
    }
    kill(getpid(), SIGTERM);
  }).detach();
}

// A stop signal cancels the seeds' jobs.
void Seed(Instance& instance, const std::future<void>& stop) {
  std::future<void> seeded = std::async(std::launch::async, [&instance] { instance.Seed(); });
  while (seeded.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (stop.wait_for(std::chrono::seconds(0)) == std::future_status::ready) instance.jobs().CancelAll();
  }
  seeded.get();
}

void WarnIfReachable(const std::string& host, const ServeCommand& command) {
  if (host.starts_with("127.") || host == "localhost" || host == "::1") return;
  log::Warning(fmt::format("Anyone who can reach {}{} can read and change all of this server's data.", host,
                           command.token.empty() ? "" : " and has the token"));
}

}  // namespace

std::string HostAndPort(const std::string& host, int port) {
  return fmt::format("{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port);
}

void Serve(const ServeCommand& command) {
  const std::future<void> stop = WatchForStopSignal();
  if (command.stop_at_eof) StopAtEndOfInput();
  const Address& address = command.address;
  Instance instance(command.instance);
  Seed(instance, stop);

  const api::Guard guard{command.token, command.allowed_hosts};
  const api::Server server(instance.router(), guard, address.host, address.port);
  const api::StoragePort storage({instance.services(), instance.jobs()}, command.token, address.grpc_host,
                                 address.grpc_port);
  WarnIfReachable(address.host, command);
  if (address.grpc_host != address.host) WarnIfReachable(address.grpc_host, command);
  log::Announce("Storage API on " + HostAndPort(address.grpc_host, storage.port()));
  log::Announce("Listening on http://" + HostAndPort(address.host, server.port()));
  stop.wait();
  instance.jobs().CancelAll();
}

}  // namespace nq::cli
