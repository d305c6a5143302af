#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "base/json_bag.h"
#include "model/names.h"
#include "types/schema.h"

namespace nq {

struct DmlCounts {
  int64_t total() const { return inserted + updated + deleted; }

  int64_t inserted = 0;
  int64_t updated = 0;
  int64_t deleted = 0;
};

struct ExportCounts {
  int64_t rows = 0;
  int64_t files = 0;
};

struct LoadStatistics {
  int64_t files = 0;
  int64_t file_bytes = 0;
  int64_t rows = 0;
  int64_t bytes = 0;
  int64_t bad_rows = 0;
};

struct ExtractStatistics {
  std::vector<int64_t> file_counts;  // one for each URI
  int64_t bytes = 0;
};

struct CopyStatistics {
  int64_t rows = 0;
  int64_t bytes = 0;
};

enum class DdlOperation { kCreate, kReplace, kSkip, kAlter, kDrop };

// The two steps of one statement, as measured: from its start until it is prepared, and from then to its end.
struct QueryWork {
  int64_t start_ms = 0;
  int64_t prepared_ms = 0;
  int64_t end_ms = 0;
  int64_t rows_read = 0;  // in the partitions that the filters leave
  int64_t rows_written = 0;
};

struct QueryStatistics {
  std::string statement_type;    // "SELECT", "EXPORT_DATA"
  std::optional<Schema> schema;  // of the result, or of the table that DDL or DML works on
  std::vector<TableName> referenced_tables;
  std::vector<RoutineReference> referenced_routines;
  std::vector<TableName> referenced_views;
  std::vector<JsonBag> undeclared;  // parameters, in a dry run
  bool applies_row_policy = false;
  std::optional<QueryWork> work;
  int64_t bytes_processed = 0;
  int64_t bytes_billed = 0;
  std::optional<int64_t> partitions;
  bool is_estimate = false;  // of a dry run
  std::optional<DmlCounts> dml;
  std::optional<DdlOperation> ddl_operation;
  std::optional<DatasetName> ddl_dataset;
  std::optional<TableName> ddl_table;
  std::optional<RoutineReference> ddl_routine;
  std::optional<PolicyReference> ddl_policy;
  std::optional<int64_t> dropped_policies;
  std::optional<ExportCounts> exported;
  std::optional<LoadStatistics> loaded;
  std::optional<JsonBag> training;  // the API's MlStatistics
};

// Where in its script a child job stands.
struct ScriptStatistics {
  enum class Kind { kStatement, kExpression };

  struct Frame {
    Position start;
    Position end;
    std::string procedure;  // empty in the script itself
    std::string text;
  };

  Kind kind = Kind::kStatement;
  std::vector<Frame> frames;  // the innermost first
};

// What a job's work has counted. One of the first four is set, unless the job has failed.
struct JobStatistics {
  std::optional<QueryStatistics> query;
  std::optional<LoadStatistics> load;
  std::optional<ExtractStatistics> extract;
  std::optional<CopyStatistics> copy;
  std::optional<ScriptStatistics> script;
  std::string session;
  std::string transaction;
};

// The members of the API's JobStatistics, its times aside.
Json ToJson(const JobStatistics& statistics);
JobStatistics JobStatisticsFrom(const Json& json);

// The same with the query's plan and timeline, which take longer to write.
Json ToJsonWithPlan(const JobStatistics& statistics);

}  // namespace nq
