#include "warehouse/access/roles.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/json_fields.h"
#include "base/text.h"

namespace nq::warehouse {
namespace {

// The role's own name, and then those of the predefined roles that include it.
std::vector<std::string_view> Granting(Role role) {
  switch (role) {
    case Role::kDataViewer:
      return {"bigquery.dataViewer",
              "bigquery.dataEditor",
              "bigquery.dataOwner",
              "bigquery.admin",
              "bigquery.studioAdmin",
              "viewer",
              "editor",
              "owner"};
    case Role::kUser:
      return {"bigquery.user", "bigquery.admin", "bigquery.studioAdmin", "editor", "owner"};
    case Role::kConnectionUser:
      return {"bigquery.connectionUser",
              "bigquery.connectionAdmin",
              "bigquery.admin",
              "bigquery.studioAdmin",
              "editor",
              "owner"};
    case Role::kConnectionAdmin:
      return {"bigquery.connectionAdmin", "bigquery.admin", "bigquery.studioAdmin", "owner"};
    case Role::kAlloyDbClient:
      return {"alloydb.client", "alloydb.editor", "alloydb.admin", "editor", "owner"};
    case Role::kBigtableAdmin:
      return {"bigtable.admin", "editor", "owner"};
    case Role::kBigtableUser:
      return {"bigtable.user", "bigtable.admin", "editor", "owner"};
    case Role::kBigtableReader:
      return {"bigtable.reader", "bigtable.user", "bigtable.admin", "viewer", "editor", "owner"};
    case Role::kSpannerViewer:
      return {"spanner.viewer", "spanner.databaseAdmin", "spanner.admin", "viewer", "editor", "owner"};
    case Role::kSpannerRoleUser:
      return {"spanner.fineGrainedAccessUser", "spanner.databaseAdmin", "spanner.admin", "editor", "owner"};
    case Role::kSpannerDataBoost:
      return {"spanner.databaseReaderWithDataBoost", "spanner.databaseAdmin", "spanner.admin", "editor",
              "owner"};
    case Role::kPubSubViewer:
      return {"pubsub.viewer", "pubsub.editor", "pubsub.admin", "viewer", "editor", "owner"};
    case Role::kPubSubPublisher:
      return {"pubsub.publisher", "pubsub.editor", "pubsub.admin", "editor", "owner"};
    case Role::kSpannerUser:
      return {"spanner.databaseUser", "spanner.databaseAdmin", "spanner.admin", "editor", "owner"};
    case Role::kSpannerReader:
      return {"spanner.databaseReader",
              "spanner.databaseReaderWithDataBoost",
              "spanner.databaseUser",
              "spanner.databaseAdmin",
              "spanner.admin",
              "viewer",
              "editor",
              "owner"};
    case Role::kCloudSqlClient:
      return {"cloudsql.client", "cloudsql.editor", "cloudsql.admin", "editor", "owner"};
  }
  throw Internal("unknown role");
}

// An address without the "user:" or "group:" before it.
std::string_view AddressOf(std::string_view member) { return member.substr(member.find(':') + 1); }

}  // namespace

IamPolicy EnforcedPolicyFrom(const Json& json) {
  IamPolicy policy = IamPolicyFrom(json);
  for (const IamPolicy::Binding& binding : policy.bindings) {
    // Refuses: a condition in the policy of `--iam`
    if (binding.condition) throw Unsupported("A condition in an IAM binding");
  }
  return policy;
}

bool Covers(std::string_view member, const Caller& caller) {
  if (member == "allUsers") return true;
  const auto is_group = [&](const std::string& group) {
    return EqualsIgnoreCase(AddressOf(group), AddressOf(member));
  };
  if (member.starts_with("group:") && std::ranges::any_of(caller.groups, is_group)) return true;
  if (caller.member.empty()) return false;
  if (member.starts_with("domain:"))
    return AsciiLower(caller.member).ends_with('@' + AsciiLower(AddressOf(member)));
  return member == "allAuthenticatedUsers" || EqualsIgnoreCase(member, caller.member);
}

bool HasRole(const IamPolicy& policy, const Caller& caller, Role role) {
  const std::vector<std::string_view> granting = Granting(role);
  return std::ranges::any_of(policy.bindings, [&](const IamPolicy::Binding& binding) {
    return std::ranges::any_of(
               granting,
               [&](std::string_view name) { return binding.role == fmt::format("roles/{}", name); }) &&
           std::ranges::any_of(binding.members,
                               [&](const std::string& member) { return Covers(member, caller); });
  });
}

Error RoleMissing(const Caller& caller, Role role, std::string_view resource) {
  const std::string who = caller.member.empty() ? "A caller with no X-Emulator-Caller header" : caller.member;
  return {Reason::kAccessDenied,
          fmt::format("Access Denied: {}: {} does not have roles/{} in the --iam policy.", resource, who,
                      Granting(role)[0])};
}

}  // namespace nq::warehouse
