#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/json_bag.h"
#include "model/json_codec.h"

namespace nq {

// Google's Policy: who has which role on a resource.
struct IamPolicy {
  struct Binding {
    std::string role;
    std::vector<std::string> members;
    std::optional<JsonBag> condition;
  };

  // Gives the role to the member, or takes it away.
  void Set(const std::string& role, const std::string& member, bool is_granted);
  // What setIamPolicy stores in place of this one. Throws conditionNotMet if `wanted` has another etag.
  IamPolicy ReplacedBy(IamPolicy wanted) const;

  std::optional<int> version;
  std::string etag = "ACAB";  // that of a policy which was never set
  std::vector<Binding> bindings;
  JsonBag echo;
};

void Transcode(JsonCodec& codec, IamPolicy& policy);
void Transcode(JsonCodec& codec, IamPolicy::Binding& binding);

// Reads a policy that a user has written, which has an etag only if it names one.
IamPolicy IamPolicyFrom(const Json& json);

// Throws Invalid unless it is an IAM member, such as "user:ada@example.com".
void ValidateMember(const std::string& member);

}  // namespace nq
