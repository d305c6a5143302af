#include "statements/table_iam.h"

#include <utility>

#include "base/json_fields.h"
#include "base/text.h"
#include "platform/chance.h"
#include "statements/row_policies.h"

namespace nq::statements {

Json IamPolicyOf(const catalog::Table& table) {
  return table.internal.json().value("iamPolicy", Json{{"etag", "ACAB"}});
}

catalog::TablePtr SetIamPolicy(catalog::Transaction& transaction, catalog::Table table, const Json& policy) {
  const std::string etag = FindString(policy, "etag").value_or("");
  if (!etag.empty() && etag != RequireString(IamPolicyOf(table), "etag")) {
    throw Error(Reason::kConditionNotMet,
                "There were concurrent policy changes. Read the policy again and retry.");
  }
  Json stored = {{"version", FindInt(policy, "version").value_or(1)}, {"etag", Base64Encode(RandomHex(9))}};
  for (const Json& binding : ArrayOrEmpty(policy, "bindings")) {
    RequireString(binding, "role");
    const std::vector<std::string> members = StringList(binding, "members");
    for (const std::string& member : members) CheckMember(member);
    if (!members.empty()) stored["bindings"].push_back(binding);
  }
  table.internal = table.internal.With("iamPolicy", std::move(stored));
  return transaction.PutTable(std::move(table));
}

}  // namespace nq::statements
