#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "api/http.h"
#include "formats/storage_api/row_serializer.h"
#include "model/names.h"
#include "warehouse/services.h"

namespace nq::api {

enum class TimestampFormat { kSeconds, kMicros, kIso8601 };

// Which rows of a table a request wants, and how they are spelled.
struct PageRequest {
  static PageRequest FromQueryString(const Request& request);
  static PageRequest FromBody(const Json& body);

  int64_t first = 0;
  std::optional<int64_t> max_rows;
  TimestampFormat timestamps = TimestampFormat::kSeconds;
  std::string selected_fields;               // "a,b.c"; empty for all
  std::optional<formats::WireFormat> arrow;  // if jobs.query asks for ARROW
};

// `reply`, with the table's totalRows, a page of its rows and, if more follow, a pageToken.
Response RowsResponse(warehouse::Services& services, const Context& context, const TableName& table,
                      const PageRequest& page, Json reply, bool with_schema);

// The same with one Arrow batch for the rows. Clients read the rest from the job's stream in the Storage API.
Response ArrowResponse(warehouse::Services& services, const Context& context, const TableName& table,
                       const PageRequest& page, Json reply);

}  // namespace nq::api
