#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace nq::api {

class Router;
struct Guard;

// Serves a router over HTTP from construction until destruction, which hangs up on its clients.
class Server {
 public:
  // Port 0 picks a free one. Throws Invalid if it cannot listen.
  Server(Router& router, const Guard& guard, const std::string& host, int port);
  ~Server();

  int port() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string PercentDecode(std::string_view text);
std::string PercentEncode(std::string_view text);

}  // namespace nq::api
