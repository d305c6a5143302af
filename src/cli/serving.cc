#include "cli/serving.h"

#include <fmt/format.h>

#include "api/sign_in.h"
#include "base/json_fields.h"
#include "cli/commands.h"

namespace nq::cli {

Serving::Serving(Instance& instance, api::Guard guard, const Address& address)
    : instance_(instance),
      guard_(std::move(guard)),
      host_(address.host),
      storage_({instance.services(), instance.jobs(), instance.scheduler()}, guard_, address.grpc_host,
               address.grpc_port) {
  api::AddSignInRoutes(instance.router(), guard_);
  instance.router().Add("POST", "/nearquery/v1/environment",
                        [this](const api::Request& request, api::Backend& /*backend*/) {
                          return DescribeEnvironment(request);
                        });
  instance.scheduler().Load();
  const std::lock_guard lock(mutex_);
  server_ = std::make_unique<api::Server>(instance.router(), guard_, storage_, address.host, address.port);
  instance.scheduler().Start();  // not before, or a port that is taken would cut a run short
}

Serving::~Serving() {
  instance_.scheduler().Stop();
  instance_.jobs().CancelAll();
}

std::string Serving::endpoint() const { return "http://" + HostAndPort(Reachable(host_), port()); }

api::Response Serving::DescribeEnvironment(const api::Request& request) {
  const Json body = request.JsonBody();
  const std::string caller = FindString(body, "caller").value_or("");
  if (!caller.empty()) CheckCaller(caller);
  const std::string account = api::OrAnonymous(caller);
  Json reply = {{"account", account},
                {"accessToken", api::NewAccessToken(guard_, account)},
                {"project", instance_.services().settings.project},
                {"grpcPort", grpc_port()},
                {"authority", guard_.secrets->authority().Pem()},
                {"privateKey", guard_.secrets->signing_key().Pem()}};
  if (const Json* relay = FindObject(body, "relay")) {
    const auto text = [relay](const char* key) { return FindString(*relay, key).value_or(""); };

    reply["relayPort"] = RelayPort(caller, {text("httpProxy"), text("httpsProxy"), text("noProxy")});
  }
  return api::JsonResponse(reply);
}

int Serving::RelayPort(const std::string& caller, const net::Relay::Proxies& proxies) {
  // Limit: callers for whom one server gives an environment
  constexpr size_t kMostRelays = 100;
  const std::lock_guard lock(mutex_);
  if (relays_.size() == kMostRelays && !relays_.contains({caller, proxies}))
    throw Invalid(fmt::format("One server gives environments for at most {} callers.", kMostRelays));
  return relays_.try_emplace({caller, proxies}, endpoint(), caller, proxies).first->second.port();
}

}  // namespace nq::cli
