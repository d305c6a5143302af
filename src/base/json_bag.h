#pragma once

#include <memory>
#include <string>

#include "base/json.h"

namespace nq {

// An immutable JSON object, cheap to copy.
class JsonBag {
 public:
  JsonBag() = default;
  explicit JsonBag(Json object);

  const Json& json() const;
  // A copy with the member set, or removed if the value is null.
  JsonBag With(const std::string& key, Json value) const;

 private:
  std::shared_ptr<const Json> json_;
};

}  // namespace nq
