#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

// Limits that a user can meet; others stand beside their use. ./dev docs lists both in docs/limits.md.
namespace nq::limits {

inline constexpr size_t kMiB = size_t{1} << 20;

// SQL
// Google's limit: characters in a query
inline constexpr size_t kQueryCharacters = size_t{1024} * 1024;
// Google's limit: parameters of a query
inline constexpr size_t kQueryParameters = 10'000;
// Limit: depth of expressions, queries, types and blocks; a chain such as `a + b + c` counts each operator
inline constexpr int kSqlDepth = 1'000;
// Limit: a query with its views and functions written out
inline constexpr size_t kExpandedSqlBytes = 64 * kMiB;
// Google's limit: depth of views
inline constexpr int kViewDepth = 16;
// Google's limit: iterations of a recursive table
inline constexpr int kRecursiveIterations = 500;
// Google's limit: depth of procedure calls
inline constexpr int kCallDepth = 50;
// Kept: sessions
inline constexpr size_t kSessions = 1'000;
// Kept: an idle session
inline constexpr std::chrono::hours kSessionIdleTime{24};
// Limit: steps of a script
inline constexpr int64_t kScriptSteps = 1'000'000;

// Values
// Google's limit: a value, or a row of a file after decompression
inline constexpr size_t kValueBytes = 100 * kMiB;
// Limit: elements of a generated or concatenated array
inline constexpr int64_t kGeneratedArrayElements = 16'000'000;
// Google's limit: depth of JSON
inline constexpr int kJsonDepth = 500;
// Google's limit: a result of `REPEAT`, `LPAD` or `RPAD`; a width in `FORMAT`
inline constexpr size_t kPaddedBytes = kMiB;
// Google's limit: elements that `JSON_SET` and its like may pad an array to
inline constexpr size_t kJsonArrayElements = 1'000'000;
// Limit: pairs of characters that `EDIT_DISTANCE` compares
inline constexpr int64_t kEditDistanceCells = 4'000'000'000;
// Google's limit: vertices of a geography
inline constexpr size_t kGeographyVertices = 1'000'000;
// Limit: rows in a partition of `ST_CLUSTERDBSCAN`
inline constexpr size_t kClusteredGeographies = 5'000;
// Limit: memory of a JavaScript function, on each thread
inline constexpr size_t kJavaScriptBytes = 256 * kMiB;
// Limit: one call of a JavaScript function
inline constexpr std::chrono::seconds kJavaScriptCall{60};

// Remote functions
// Google's limit: the arguments of one row
inline constexpr size_t kRemoteCallBytes = 5 * kMiB;
// Google's limit: a reply, of `--ai-endpoint` too
inline constexpr size_t kRemoteReplyBytes = 15 * kMiB;
// Google's limit: the wait for a reply, of `--ai-endpoint` too
inline constexpr std::chrono::minutes kRemoteCall{20};
// Google's limit: retries of a request
inline constexpr int kRemoteRetries = 20;

// Tables
// Google's limit: columns
inline constexpr size_t kColumns = 10'000;
// Google's limit: depth of records
inline constexpr int kRecordDepth = 15;
// Google's limit: characters in a column's name
inline constexpr size_t kColumnNameCharacters = 300;
// Google's limit: the id of a dataset, table or job
inline constexpr size_t kIdBytes = 1'024;
// Google's limit: characters in a column's description
inline constexpr size_t kColumnDescriptionCharacters = 1'024;
// Google's limit: characters in another description
inline constexpr size_t kDescriptionCharacters = 16'384;
// Google's limit: clustering columns
inline constexpr size_t kClusteringColumns = 4;
// Google's limit: labels
inline constexpr size_t kLabels = 64;

// Time travel
// Kept: replaced rows of a table, or as many as it has live ones
inline constexpr int64_t kKeptDeadRows = 100'000;
// Kept: commits of a table
inline constexpr size_t kTableCommits = 100'000;
// Kept: dropped or replaced tables, and as many rewritten ones
inline constexpr size_t kFormerTables = 100;
// Kept: rows in each of those two kinds, the latest table aside
inline constexpr int64_t kFormerRows = 2'000'000;

// Requests
// Limit: a body after decompression, uploads aside
inline constexpr size_t kRequestBytes = 12 * kMiB;
// Google's limit: rows of an `insertAll`
inline constexpr size_t kInsertAllRows = 50'000;
// Google's limit: characters in an `insertId`
inline constexpr size_t kInsertIdCharacters = 128;
// Kept: an `insertId`
inline constexpr std::chrono::seconds kInsertIdLifetime{60};
// Kept: unfinished uploads
inline constexpr size_t kOpenUploads = 1'000;
// Kept: an unfinished upload
inline constexpr std::chrono::hours kUploadLifetime{24};
// Limit: rows in a page; the rest are on the next
inline constexpr size_t kPageRows = 100'000;
// Limit: a page of rows, likewise
inline constexpr size_t kPageBytes = 20 * kMiB;

// Jobs
// Google's limit: the time of a job
inline constexpr std::chrono::hours kJobDuration{6};
// Limit: jobs that run at once; more wait as `PENDING`
inline constexpr size_t kRunningJobs = 64;
// Limit: continuous queries, besides those
inline constexpr size_t kContinuousQueries = 64;
// Limit: a continuous query's wait for its destination
inline constexpr std::chrono::minutes kContinuousOutage{10};
// Kept: finished jobs with their results, and as many statements of scripts
inline constexpr size_t kJobHistory = 2'000;
// Kept: ids of expired jobs, which cannot be used again; up to twice as many
inline constexpr size_t kExpiredJobIds = 250'000;
// Google's limit: URIs of a load
inline constexpr size_t kLoadUris = 10'000;
// Google's limit: hive partition keys
inline constexpr size_t kHivePartitionKeys = 10;
// Google's limit: rows that autodetection reads
inline constexpr size_t kAutodetectRows = 500;
// Kept: notices of a job, the first ones
inline constexpr size_t kNotices = 50;
// Kept: bad rows in a job's `status.errors`, the first ones
inline constexpr size_t kListedBadRows = 100;
// Kept: one result in memory; a larger one goes to a temporary file
inline constexpr size_t kResultBytesInMemory = kMiB;
// Kept: all results in memory
inline constexpr size_t kRetainedResultMemory = 64 * kMiB;
// Kept: results in temporary files
inline constexpr size_t kRetainedResultFiles = 100;
// Google's limit: URIs of an extract
inline constexpr size_t kExtractUris = 500;
// Google's limit: sources of a copy
inline constexpr size_t kCopySources = 1'200;
// Google's limit: an Avro block
inline constexpr size_t kAvroBlockBytes = 16 * kMiB;
// Limit: an Avro default
inline constexpr size_t kAvroDefaultBytes = size_t{64} * 1024;
// Google's limit: an exported file, unless `--export-shard-bytes` says otherwise
inline constexpr int64_t kDefaultShardBytes = int64_t{1} << 30;

// The Storage API
// Google's limit: streams of a read session
inline constexpr size_t kReadStreams = 1'000;
// Kept: read sessions
inline constexpr size_t kReadSessions = 1'000;
// Kept: a read session
inline constexpr std::chrono::hours kReadSessionLifetime{6};
// Google's limit: a row restriction
inline constexpr size_t kRowRestrictionBytes = kMiB;
// Google's limit: an append
inline constexpr size_t kAppendBytes = 20 * kMiB;
// Kept: write streams
inline constexpr size_t kWriteStreams = 10'000;

// Every thread that parses, analyses or runs SQL has a stack of this size, which kSqlDepth relies on.
inline constexpr size_t kStackBytes = 64 * kMiB;

}  // namespace nq::limits
