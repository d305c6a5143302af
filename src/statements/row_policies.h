#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "statements/scope.h"

// Row access policies, which a table keeps among its internal properties.
namespace nq::statements {

struct RowPolicy {
  std::string id;
  std::string filter;  // GoogleSQL over the table's columns
  std::vector<std::string> grantees;
  int64_t created_ms = 0;
  int64_t modified_ms = 0;
};

bool HasPolicies(const catalog::Table& table);
std::vector<RowPolicy> PoliciesOf(const catalog::Table& table);  // sorted by id
std::optional<RowPolicy> FindPolicy(const catalog::Table& table, const std::string& id);
// The internal properties, with the table's policies in place of their own.
catalog::Properties WithPoliciesOf(const catalog::Table& table, const catalog::Properties& internal);

// GoogleSQL for the rows that the caller may see; empty if that is all of them.
std::string RowFilter(const Caller& caller, const catalog::Table& table);
// Throws accessDenied unless the caller may see all rows.
void RequireFullAccess(const Caller& caller, const catalog::Table& table);

// Throws accessDenied unless the caller is the owner of `what`. Results and sessions hold rows that policies
// let only their owner see.
void RequireOwner(const Caller& caller, const std::string& owner, const std::string& what);

// Adds the source's policies to the table's own, as a copy does. Throws Invalid if an id is taken.
void AddPoliciesOf(const catalog::Table& source, catalog::Table& table);

// Checks the policy, and adds it or replaces the one with its id.
RowPolicy PutPolicy(Scope& scope, catalog::Transaction& transaction, catalog::Table table, RowPolicy policy);
// An empty id drops all. The last policy goes only that way or by `force`, as that opens the table to
// everyone.
void DeletePolicy(catalog::Transaction& transaction, catalog::Table table, const std::string& id, bool force);

Error PolicyNotFound(const catalog::TableName& table, const std::string& id);
Error PolicyExists(const catalog::TableName& table, const std::string& id);
// The API's RowAccessPolicyReference.
Json PolicyReference(const catalog::TableName& table, const std::string& id);

// Throws Invalid unless it is an IAM member, such as "user:ada@example.com".
void CheckMember(const std::string& member);

}  // namespace nq::statements
