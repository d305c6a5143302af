#include "api/gcs/common.h"

#include <absl/time/time.h>

#include "base/json_bag.h"
#include "base/json_fields.h"
#include "catalog/catalog.h"
#include "connectors/local/local_store.h"
#include "warehouse/notes.h"

namespace nq::api::gcs {

const connectors::Buckets& BucketsOf(const Backend& backend) {
  return connectors::LocalBuckets(backend.services.store);
}

connectors::BucketInfo GetBucket(const Backend& backend, const std::string& bucket) {
  std::optional<connectors::BucketInfo> found = BucketsOf(backend).FindBucket(bucket);
  if (!found) throw Error(Reason::kNotFound, "The specified bucket does not exist.");
  return std::move(*found);
}

Json ReadNotes(const Backend& backend, const std::string& key) {
  return backend.services.catalog.snapshot().FindDocument(key).value_or(JsonBag()).json();
}

void WriteNotes(const Request& request, Backend& backend, const std::string& key, const Json& notes) {
  warehouse::StoreNote(backend.services, request.NewContext(), key,
                       notes.is_null() ? std::nullopt : std::optional(JsonBag(notes)));
}

void CheckCondition(const Request& request, const std::string& parameter, int64_t value) {
  if (request.QueryCount(parameter + "Match").value_or(value) != value ||
      request.QueryCount(parameter + "NotMatch") == value) {
    throw Error(Reason::kConditionNotMet, "At least one of the pre-conditions you specified did not hold.");
  }
}

std::string Rfc3339(int64_t micros) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromUnixMicros(micros), absl::UTCTimeZone());
}

}  // namespace nq::api::gcs
