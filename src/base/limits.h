#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

// Every limit that a user can meet. docs/limits.md lists them.
namespace nq::limits {

inline constexpr size_t kMiB = size_t{1} << 20;

// SQL
inline constexpr size_t kQueryCharacters = size_t{1024} * 1024;
inline constexpr size_t kQueryParameters = 10'000;
inline constexpr int kSqlDepth = 1'000;                 // nested expressions, queries and blocks
inline constexpr size_t kExpandedSqlBytes = 64 * kMiB;  // with views and functions inlined
inline constexpr int kViewDepth = 16;
inline constexpr int kRecursiveIterations = 500;
inline constexpr int kCallDepth = 50;
inline constexpr size_t kSessions = 1'000;
inline constexpr std::chrono::hours kSessionIdleTime{24};
inline constexpr int64_t kScriptSteps = 1'000'000;

// Values
inline constexpr size_t kValueBytes = 100 * kMiB;  // one value, or one row of a file
inline constexpr int64_t kGeneratedArrayElements = 16'000'000;
inline constexpr int kJsonDepth = 500;
inline constexpr size_t kPaddedBytes = kMiB;  // a result of REPEAT, LPAD or RPAD; a width in FORMAT
inline constexpr size_t kJsonArrayElements = 1'000'000;  // that JSON_SET and its like may pad to
inline constexpr int64_t kEditDistanceCells = 4'000'000'000;
inline constexpr size_t kGeographyVertices = 1'000'000;
inline constexpr size_t kClusteredGeographies = 5'000;  // in one partition of ST_CLUSTERDBSCAN
inline constexpr size_t kJavaScriptBytes = 256 * kMiB;
inline constexpr std::chrono::seconds kJavaScriptCall{60};

// Calls of a remote function's endpoint, and of --ai-endpoint
inline constexpr size_t kRemoteCallBytes = 5 * kMiB;  // the arguments of one row, and those of one request
inline constexpr size_t kRemoteReplyBytes = 15 * kMiB;
inline constexpr std::chrono::minutes kRemoteCall{20};
inline constexpr int kRemoteRetries = 20;

// Tables
inline constexpr size_t kColumns = 10'000;
inline constexpr int kRecordDepth = 15;
inline constexpr size_t kColumnNameCharacters = 300;
inline constexpr size_t kIdBytes = 1'024;  // of a dataset, table or job
inline constexpr size_t kColumnDescriptionCharacters = 1'024;
inline constexpr size_t kDescriptionCharacters = 16'384;
inline constexpr size_t kClusteringColumns = 4;
inline constexpr size_t kPartitions = 10'000;
inline constexpr size_t kLabels = 64;

inline constexpr size_t kNotices = 50;  // of one job

// Kept for time travel
inline constexpr int64_t kKeptDeadRows = 100'000;  // in a table, or as many as it has live rows
inline constexpr size_t kTableCommits = 100'000;   // of one table
inline constexpr size_t kFormerTables = 100;       // that were dropped, and as many that were rewritten
inline constexpr int64_t kFormerRows = 2'000'000;  // in those, the latest aside

// Requests
inline constexpr size_t kRequestBytes = 12 * kMiB;  // uploads aside
inline constexpr size_t kInsertAllRows = 50'000;
inline constexpr size_t kInsertIdCharacters = 128;
inline constexpr std::chrono::seconds kInsertIdLifetime{60};
inline constexpr size_t kOpenUploads = 1'000;
inline constexpr std::chrono::hours kUploadLifetime{24};
inline constexpr size_t kPageRows = 100'000;
inline constexpr size_t kPageBytes = 20 * kMiB;

// Jobs
inline constexpr std::chrono::hours kJobDuration{6};
inline constexpr size_t kRunningJobs = 64;                    // more wait as PENDING
inline constexpr size_t kContinuousQueries = 64;              // besides those; more are refused
inline constexpr std::chrono::minutes kContinuousOutage{10};  // for which one waits for its destination
inline constexpr size_t kJobHistory = 2'000;                  // and as many of scripts' statements
inline constexpr size_t kExpiredJobIds = 250'000;
inline constexpr size_t kLoadUris = 10'000;
inline constexpr size_t kHivePartitionKeys = 10;
inline constexpr size_t kAutodetectRows = 500;
inline constexpr size_t kListedBadRows = 100;               // in a job's status.errors
inline constexpr size_t kResultBytesInMemory = kMiB;        // a larger result goes to a temporary file
inline constexpr size_t kRetainedResultMemory = 64 * kMiB;  // of all jobs; the oldest expire first
inline constexpr size_t kRetainedResultFiles = 100;
inline constexpr size_t kExtractUris = 500;
inline constexpr size_t kCopySources = 1'200;
inline constexpr size_t kAvroBlockBytes = 16 * kMiB;
inline constexpr size_t kAvroDefaultBytes = size_t{64} * 1024;
inline constexpr int64_t kDefaultShardBytes = int64_t{1} << 30;

// The Storage API
inline constexpr size_t kReadStreams = 1'000;  // of one session
inline constexpr size_t kReadSessions = 1'000;
inline constexpr std::chrono::hours kReadSessionLifetime{6};
inline constexpr size_t kRowRestrictionBytes = kMiB;
inline constexpr size_t kAppendBytes = 20 * kMiB;
inline constexpr size_t kWriteStreams = 10'000;

// Every thread that parses, analyses or runs SQL has a stack of this size, which kSqlDepth relies on.
inline constexpr size_t kStackBytes = 64 * kMiB;

}  // namespace nq::limits
