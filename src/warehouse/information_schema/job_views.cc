#include <cctype>
#include <span>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/json_bag.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "warehouse/information_schema/metadata_view.h"

namespace nq::warehouse {
namespace {

// The API's members under the views' names: totalBytesBilled is total_bytes_billed.
Json SnakeCased(const Json& json) {
  if (!json.is_structured()) return json;
  Json renamed = json.is_array() ? Json::array() : Json::object();
  for (const auto& member : json.items()) {
    std::string name;
    for (const char c : member.key())
      name +=
          std::isupper(static_cast<unsigned char>(c)) != 0 ? "_" + AsciiLower({&c, 1}) : std::string(1, c);
    (json.is_array() ? renamed.emplace_back() : renamed[name]) = SnakeCased(member.value());
  }
  return renamed;
}

Json RowOf(const Json& job) {
  const Json& configuration = RequireObject(job, "configuration");
  const Json& statistics = ObjectOrEmpty(job, "statistics");
  const std::string type = FindString(configuration, "jobType").value_or("QUERY");
  Json row = Json::object();
  for (const Json* part :
       {&ObjectOrEmpty(configuration, AsciiLower(type)), &ObjectOrEmpty(statistics, "query"), &statistics,
        &ObjectOrEmpty(job, "status"), &RequireObject(job, "jobReference")}) {
    for (const auto& member : part->items()) {
      if (part != &statistics || member.key() != "query")
        row.update(SnakeCased({{member.key(), member.value()}}));
    }
  }
  row["job_type"] = type;
  row["user_email"] = job.value("user_email", Json());
  row["transaction_id"] = ObjectOrEmpty(statistics, "transactionInfo").value("transactionId", Json());
  row["dml_statistics"] = row.value("dml_stats", Json());
  for (const auto& label : ObjectOrEmpty(configuration, "labels").items()) {
    row["labels"].push_back({{"key", label.key()}, {"value", label.value()}});
  }
  return row;
}

void ListJobs(const Coverage& coverage, Json& rows, bool own_only) {
  if (coverage.jobs == nullptr) return;
  const std::string& member = coverage.operation.context().caller.member;
  for (const JsonBag& job : coverage.jobs->ListJobs(coverage.project)) {
    Json row = RowOf(job.json());
    if (FindString(row, "location").value_or("US") != coverage.location) continue;
    if (own_only && !member.empty() && FindString(row, "user_email") != member.substr(member.find(':') + 1))
      continue;
    rows.push_back(std::move(row));
  }
}

}  // namespace

std::span<const MetadataView> JobViews() {
  static const std::string kTable = "STRUCT<project_id STRING, dataset_id STRING, table_id STRING>";
  static const std::string kColumns =
      "creation_time TIMESTAMP, project_id, project_number INT64, user_email, job_id, job_type, "
      "statement_type, priority, "
      "start_time TIMESTAMP, end_time TIMESTAMP, query, state, reservation_id, total_bytes_processed INT64, "
      "total_slot_ms INT64, "
      "error_result STRUCT<reason STRING, location STRING, debug_info STRING, message STRING>, cache_hit "
      "BOOL, "
      "destination_table " +
      kTable + ", referenced_tables ARRAY<" + kTable +
      ">, labels ARRAY<STRUCT<key STRING, value STRING>>, "
      "total_bytes_billed INT64, transaction_id, parent_job_id, session_info STRUCT<session_id STRING>, "
      "dml_statistics STRUCT<inserted_row_count INT64, deleted_row_count INT64, updated_row_count INT64>, "
      "total_modified_partitions INT64, transferred_bytes INT64, edition";
  const auto all = [](const Coverage& coverage, Json& rows) { ListJobs(coverage, rows, /*own_only=*/false); };
  const auto own = [](const Coverage& coverage, Json& rows) { ListJobs(coverage, rows, /*own_only=*/true); };
  static const std::vector<MetadataView> kViews = {
      {"JOBS", kColumns, all, true},
      {"JOBS_BY_PROJECT", kColumns, all, true},
      {"JOBS_BY_USER", kColumns, own, true},
  };
  return kViews;
}

}  // namespace nq::warehouse
