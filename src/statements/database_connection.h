#pragma once

#include <string>

#include "catalog/connections.h"
#include "connectors/postgres/address.h"
#include "statements/scope.h"

// What EXPORT DATA WITH CONNECTION and EXTERNAL_QUERY share.
namespace nq::statements {

// Finds the connection that SQL names, and checks that the caller may use it and that it may reach its
// database.
catalog::Connection UseConnection(Scope& scope, const std::string& name);

// The name of its AlloyDB or Cloud SQL instance; empty if it has none.
std::string InstanceOf(const catalog::Connection& connection);

// The address is the connection's own, or else the one that a flag gives the instance.
connectors::PostgresLogin LoginOf(const catalog::Connection& connection, const std::string& instance,
                                  const Settings& settings);

// Whether they are one region, or a multi-region and the region that it is paired with.
bool LocationReaches(const std::string& location, const std::string& region);

}  // namespace nq::statements
