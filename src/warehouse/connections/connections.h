#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/connection.h"
#include "warehouse/access/roles.h"
#include "warehouse/operation.h"

// The rules for connections.
namespace nq::warehouse {

// Throws notFound.
ExternalConnection GetConnection(Operation& operation, const ConnectionName& name);
// Those in the location of a name whose id is empty, by id.
std::vector<ExternalConnection> ListConnections(Operation& operation, const ConnectionName& location);

// These three take the connection's lock. One with no id is given one.
ExternalConnection CreateConnection(Operation& operation, ExternalConnection connection);
ExternalConnection ChangeConnection(Operation& operation, const ConnectionName& name,
                                    const std::function<void(ExternalConnection&)>& change);
void DeleteConnection(Operation& operation, const ConnectionName& name);

// Whether --iam or the connection's own policy gives the caller the role. Without --iam, everyone has it.
bool HasRoleOn(const Operation& operation, const ExternalConnection& connection, Role role);

// Finds the connection that SQL names, and checks that the caller may use it and that it may reach its
// database. DEFAULT names a cloudResource connection in the operation's location.
ExternalConnection UseConnection(Operation& operation, const std::string& name);
// The same, and it must be of that kind. `purpose` is for the message: "an Iceberg table".
ExternalConnection UseConnection(Operation& operation, const std::string& name, ConnectionKind kind,
                                 std::string_view purpose);
// The same for a cloudResource connection, which must be in the location of the dataset, if that has a name.
ExternalConnection UseCloudResource(Operation& operation, const std::string& name, std::string_view purpose,
                                    const DatasetName& dataset);

}  // namespace nq::warehouse
