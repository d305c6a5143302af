#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "base/shared_state.h"
#include "platform/clock.h"

namespace nq {

// Who asks: an IAM member such as "user:ada@example.com", and its groups. Empty if anonymous.
struct Caller {
  std::string member;
  std::vector<std::string> groups;
};

// What every operation knows about the request that it serves. Copies share the cancel token and the state.
struct Context {
  Caller caller;
  std::string project;   // the one that is billed, and the default for names
  std::string location;  // empty until it is known
  std::string session;
  std::string time_zone = "UTC";
  int64_t start_micros = NowMicros();  // CURRENT_TIMESTAMP()
  std::shared_ptr<CancelToken> cancel = std::make_shared<CancelToken>();
  // What generated SQL refers to by number, such as scans and compiled JavaScript. It ends with the request.
  std::shared_ptr<SharedState> state = std::make_shared<SharedState>();
};

}  // namespace nq
