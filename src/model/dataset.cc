#include "model/dataset.h"

#include "base/error.h"
#include "base/json_fields.h"

namespace nq {

void Transcode(JsonCodec& codec, DatasetOptions& options) {
  codec.Echoed(options.echo, {"access", "defaultEncryptionConfiguration", "externalCatalogDatasetOptions",
                              "resourceTags", "storageBillingModel"});
  Transcode(codec, options.notes);
  Transcode(codec, options.column_defaults);
  codec.Member("defaultTableExpirationMs", options.table_lifetime_ms);
  codec.Member("defaultPartitionExpirationMs", options.partition_lifetime_ms);
  codec.Member("maxTimeTravelHours", options.max_time_travel_hours);
  codec.Member("isCaseInsensitive", options.case_insensitive);
  if (!codec.reading()) return;
  ArrayOrEmpty(codec.in(), "access");  // for its check, as GRANT adds to the list
  RefuseMembers(codec.in(), "A dataset",
                {"externalDatasetReference", "failoverReservationId", "linkedDatasetSource", "replicas"});
  if (options.table_lifetime_ms == 0) options.table_lifetime_ms.reset();
}

void Validate(const DatasetOptions& options) {
  constexpr int64_t kHourMs = 3'600'000;
  Validate(options.notes);
  Validate(options.column_defaults);
  if (options.table_lifetime_ms.value_or(kHourMs) < kHourMs)
    throw Invalid("The default table expiration must be at least one hour (3600000 ms).");
  if (const int64_t hours = options.time_travel_hours(); hours < 48 || hours > 168 || hours % 24 != 0)
    throw Invalid("maxTimeTravelHours must be a multiple of 24 from 48 to 168.");
}

}  // namespace nq
