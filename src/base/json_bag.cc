#include "base/json_bag.h"

#include "base/json_fields.h"

namespace nq {

JsonBag::JsonBag(Json object)
    : json_(object.is_null() ? nullptr : std::make_shared<const Json>(std::move(object))) {}

const Json& JsonBag::json() const {
  static const Json kEmpty = Json::object();
  return json_ ? *json_ : kEmpty;
}

JsonBag JsonBag::With(const std::string& key, Json value) const {
  Json copy = json();
  if (value.is_null()) {
    copy.erase(key);
  } else {
    copy[key] = std::move(value);
  }
  return JsonBag(std::move(copy));
}

}  // namespace nq
