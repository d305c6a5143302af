#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nq {

struct HostPort {
  // Reads "host", "host:port" or "[IPv6]:port". Nothing for anything else, a socket's path included.
  static std::optional<HostPort> Parse(std::string_view text);

  std::string host;
  int port = 5432;
};

}  // namespace nq
