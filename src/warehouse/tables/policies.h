#pragma once

#include <cstdint>
#include <string>

#include "base/error.h"
#include "model/iam_policy.h"
#include "model/names.h"
#include "model/table_metadata.h"
#include "storage/table.h"
#include "warehouse/operation.h"

// A table's row access policies, and its IAM policy.
namespace nq::warehouse {

// Checks the policy, and adds it or replaces the one with its id.
RowPolicy PutPolicy(Operation& operation, const TableName& name, RowPolicy policy);

// The last policy goes only by `force`, as that opens the table to everyone.
void DeletePolicy(Operation& operation, const TableName& name, const std::string& id, bool force);
// Returns how many there were.
int64_t DeleteAllPolicies(Operation& operation, const TableName& name);

// Throws conditionNotMet if the policy names another etag than the table's has.
IamPolicy SetIamPolicy(Operation& operation, const TableName& name, IamPolicy policy);

// Throws notFound.
const RowPolicy& PolicyOf(const Table& table, const std::string& id);
Error PolicyExists(const TableName& table, const std::string& id);

}  // namespace nq::warehouse
