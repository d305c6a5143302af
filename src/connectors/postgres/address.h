#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nq::connectors {

struct HostPort {
  // Reads "host", "host:port" or "[IPv6]:port". Nothing for anything else, a socket's path included.
  static std::optional<HostPort> Parse(std::string_view text);

  std::string host;
  int port = 5432;
};

// A PostgreSQL database, and how to sign in to it.
struct PostgresLogin {
  HostPort address;
  std::string database;
  std::string user;
  std::string password;
};

}  // namespace nq::connectors
