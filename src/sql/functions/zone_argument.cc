#include "sql/functions/zone_argument.h"

#include "base/error.h"
#include "sql/functions/cached.h"

namespace nq::sql {

TimeZone ZoneNamed(std::string_view name) {
  if (name == "UTC") return {};
  if (name.empty()) throw QueryError("Invalid empty time zone");
  return Cached<TimeZone::Named>(name);
}

}  // namespace nq::sql
