#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/json_bag.h"
#include "model/json_codec.h"
#include "model/names.h"
#include "model/notes.h"

namespace nq {

// What users set on a dataset.
struct DatasetOptions {
  bool ignores_case() const { return case_insensitive.value_or(false); }
  int64_t time_travel_hours() const { return max_time_travel_hours.value_or(168); }

  Notes notes;
  ColumnDefaults column_defaults;
  std::optional<int64_t> table_lifetime_ms;
  std::optional<int64_t> partition_lifetime_ms;
  std::optional<int64_t> max_time_travel_hours;
  std::optional<bool> case_insensitive;
  JsonBag echo;  // the access list among it, as that is shown and not enforced
};

struct Dataset {
  DatasetName name;
  std::string location = "US";
  int64_t created_ms = 0;
  int64_t modified_ms = 0;  // grows with every change, and so serves as the etag
  DatasetOptions options;
  std::string owner;  // of a session's temporary tables: the caller who alone may use them
};

using DatasetPtr = std::shared_ptr<const Dataset>;

// The members of the API's Dataset that users set.
void Transcode(JsonCodec& codec, DatasetOptions& options);

// Throws Invalid for what BigQuery refuses.
void Validate(const DatasetOptions& options);

}  // namespace nq
