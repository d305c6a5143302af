#pragma once

#include <string>

#include "model/connection.h"
#include "model/host_port.h"
#include "warehouse/services.h"

namespace nq::connectors {

// A PostgreSQL database, and how to sign in to it.
struct PostgresLogin {
  HostPort address;
  std::string database;
  std::string user;
  std::string password;
};

// The address is the connection's own, or else the one that a flag gives the instance.
PostgresLogin LoginOf(const ExternalConnection& connection, const std::string& instance,
                      const warehouse::Settings& settings);

// Whether they are one region, or a multi-region and the region that it is paired with.
bool LocationReaches(const std::string& location, const std::string& region);

}  // namespace nq::connectors
