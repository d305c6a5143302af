#pragma once

#include <string>

#include "base/context.h"

namespace nq::sql {

// The value of SESSION_USER().
inline std::string SessionUser(const Context& context) {
  const std::string& member = context.caller.member;
  return member.empty() ? "anonymous@localhost" : member.substr(member.find(':') + 1);
}

}  // namespace nq::sql
