#include "model/iam_policy.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/json_codec.h"
#include "platform/chance.h"

namespace nq {

void IamPolicy::Set(const std::string& role, const std::string& member, bool is_granted) {
  const auto found = std::ranges::find(bindings, role, &Binding::role);
  std::vector<std::string>& members =
      (found != bindings.end() ? *found : bindings.emplace_back(role)).members;
  if (!is_granted) {
    std::erase(members, member);
  } else if (std::ranges::count(members, member) == 0) {
    members.push_back(member);
  }
}

IamPolicy IamPolicy::ReplacedBy(IamPolicy wanted) const {
  if (!wanted.etag.empty() && wanted.etag != etag) {
    throw Error(Reason::kConditionNotMet,
                "There were concurrent policy changes. Read the policy again and retry.");
  }
  for (const Binding& binding : wanted.bindings) std::ranges::for_each(binding.members, ValidateMember);
  std::erase_if(wanted.bindings, [](const Binding& binding) { return binding.members.empty(); });
  wanted.version = wanted.version.value_or(1);
  wanted.etag = Base64Encode(RandomHex(9));
  return wanted;
}

void Transcode(JsonCodec& codec, IamPolicy& policy) {
  codec.Echoed(policy.echo, {"auditConfigs"});
  codec.Member("version", policy.version);
  codec.Member("etag", policy.etag);
  codec.Member("bindings", policy.bindings);
}

void Transcode(JsonCodec& codec, IamPolicy::Binding& binding) {
  codec.Required("role", binding.role);
  codec.Member("members", binding.members);
  codec.Member("condition", binding.condition);
}

IamPolicy IamPolicyFrom(const Json& json) {
  if (!json.is_object()) throw Invalid("An IAM policy is a JSON object with \"bindings\".");
  return JsonCodec::Read(json, IamPolicy{.etag = ""});
}

void ValidateMember(const std::string& member) {
  if (member == "allUsers" || member == "allAuthenticatedUsers") return;
  for (const std::string_view kind :
       {"user:", "group:", "serviceAccount:", "domain:", "principal:", "principalSet:", "projectOwner:",
        "projectEditor:", "projectViewer:", "specialGroup:"}) {
    if (member.starts_with(kind) && member.size() > kind.size()) return;
  }
  throw Invalid(fmt::format(
      "Invalid IAM member \"{}\": it must start with its type, as in user:ada@example.com", member));
}

}  // namespace nq
