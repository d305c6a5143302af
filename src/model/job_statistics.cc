#include "model/job_statistics.h"

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/json_fields.h"
#include "model/json_codec.h"
#include "model/query_plan.h"

namespace nq {

// These are not in an unnamed namespace, where JsonCodec could not find them.

static std::vector<std::string_view> NamesOf(DdlOperation /*operation*/) {
  return {"CREATE", "REPLACE", "SKIP", "ALTER", "DROP"};
}

static std::vector<std::string_view> NamesOf(ScriptStatistics::Kind /*kind*/) {
  return {"STATEMENT", "EXPRESSION"};
}

static void Transcode(JsonCodec& codec, DmlCounts& counts) {
  for (const auto& [key, count] : {std::pair("insertedRowCount", &counts.inserted),
                                   {"deletedRowCount", &counts.deleted},
                                   {"updatedRowCount", &counts.updated}}) {
    if (codec.reading() || *count > 0) codec.Member(key, *count);
  }
}

static void Transcode(JsonCodec& codec, ExportCounts& counts) {
  codec.Member("fileCount", counts.files);
  codec.Member("rowCount", counts.rows);
}

static void Transcode(JsonCodec& codec, LoadStatistics& load) {
  codec.Member("inputFiles", load.files);
  codec.Member("inputFileBytes", load.file_bytes);
  codec.Member("outputRows", load.rows);
  codec.Member("outputBytes", load.bytes);
  codec.Member("badRecords", load.bad_rows);
}

static void Transcode(JsonCodec& codec, ExtractStatistics& extract) {
  constexpr std::string_view kCounts = "destinationUriFileCounts";
  if (codec.reading()) {
    for (const std::string& count : StringList(codec.in(), kCounts))
      extract.file_counts.push_back(std::stoll(count));
  } else {
    for (const int64_t count : extract.file_counts) codec.out()[kCounts].push_back(std::to_string(count));
  }
  codec.Member("inputBytes", extract.bytes);
}

static void Transcode(JsonCodec& codec, CopyStatistics& copy) {
  codec.Member("copiedRows", copy.rows);
  codec.Member("copiedLogicalBytes", copy.bytes);
}

static void Transcode(JsonCodec& codec, QueryStatistics& query) {
  codec.Member("totalBytesProcessed", query.bytes_processed);
  codec.Member("totalBytesBilled", query.bytes_billed);
  codec.Member("totalPartitionsProcessed", query.partitions);
  codec.Member("referencedTables", query.referenced_tables);
  codec.Member("referencedRoutines", query.referenced_routines);
  codec.Member("referencedLogicalViews", query.referenced_views);

  codec.Member("schema", query.schema);
  codec.Required("statementType", query.statement_type);
  codec.Member("dmlStats", query.dml);
  codec.Member("ddlOperationPerformed", query.ddl_operation);
  codec.Member("ddlTargetDataset", query.ddl_dataset);
  codec.Member("ddlTargetTable", query.ddl_table);
  codec.Member("ddlTargetRoutine", query.ddl_routine);
  codec.Member("ddlTargetRowAccessPolicy", query.ddl_policy);
  codec.Member("ddlAffectedRowAccessPolicyCount", query.dropped_policies);
  codec.Member("exportDataStatistics", query.exported);
  codec.Member("loadQueryStatistics", query.loaded);
  codec.Member("mlStatistics", query.training);
  if (codec.reading()) return;
  Json& out = codec.out();
  out["cacheHit"] = false;
  for (const JsonBag& parameter : query.undeclared)
    out["undeclaredQueryParameters"].push_back(parameter.json());
  out["estimatedBytesProcessed"] = std::to_string(query.bytes_processed);
  out["transferredBytes"] = "0";
  if (query.is_estimate) out["totalBytesProcessedAccuracy"] = "PRECISE";
  if (query.dml) out["numDmlAffectedRows"] = std::to_string(query.dml->total());
}

static void Transcode(JsonCodec& codec, ScriptStatistics::Frame& frame) {
  codec.Member("startLine", frame.start.line);
  codec.Member("startColumn", frame.start.column);
  codec.Member("endLine", frame.end.line);
  codec.Member("endColumn", frame.end.column);
  codec.Member("text", frame.text);
  codec.Member("procedureId", frame.procedure);
}

static void Transcode(JsonCodec& codec, ScriptStatistics& script) {
  codec.Member("evaluationKind", script.kind);
  codec.Member("stackFrames", script.frames);
}

static void Transcode(JsonCodec& codec, JobStatistics& statistics) {
  if (!codec.reading() && statistics.query)
    codec.Member("totalBytesProcessed", statistics.query->bytes_processed);
  codec.Member("query", statistics.query);
  if (statistics.query && (codec.reading() || statistics.query->applies_row_policy)) {
    codec.Nested("rowLevelSecurityStatistics", [&](JsonCodec& security) {
      security.Member("rowLevelSecurityApplied", statistics.query->applies_row_policy);
    });
  }
  codec.Member("load", statistics.load);
  codec.Member("extract", statistics.extract);
  codec.Member("copy", statistics.copy);
  codec.Member("scriptStatistics", statistics.script);
  codec.Nested("sessionInfo", [&](JsonCodec& info) { info.Member("sessionId", statistics.session); });
  codec.Nested("transactionInfo",
               [&](JsonCodec& info) { info.Member("transactionId", statistics.transaction); });
}

Json ToJson(const JobStatistics& statistics) { return JsonCodec::Write(statistics); }

Json ToJsonWithPlan(const JobStatistics& statistics) {
  Json json = ToJson(statistics);
  if (statistics.query && statistics.query->work)
    json["query"].update(PlanOf(*statistics.query, *statistics.query->work));
  return json;
}

JobStatistics JobStatisticsFrom(const Json& json) {
  auto statistics = JsonCodec::Read<JobStatistics>(json);
  if (statistics.query) statistics.query->work = WorkIn(ObjectOrEmpty(json, "query"));
  return statistics;
}

}  // namespace nq
