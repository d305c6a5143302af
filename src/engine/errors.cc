#include <fmt/format.h>

#include "base/json_fields.h"
#include "engine/duck.h"
#include "types/text_form.h"

namespace nq::engine {
namespace {

constexpr std::string_view kKernelMark = "nq-kernel:";
constexpr std::string_view kScanMark = "nq-scan:";
// What the engine puts before the real error if another thread meets that while a stream starts.
constexpr std::string_view kClosedStream =
    "Invalid Input Error: Attempting to execute an unsuccessful or closed pending query result\nError: ";
constexpr std::string_view kOutOfMemory =
    "Resources exceeded during query execution: the query could not be executed in the allotted memory.";
constexpr std::string_view kDamaged =
    "The data folder's database, tables.duckdb with its log tables.duckdb.wal, is damaged. Restore the "
    "folder from "
    "a backup, or start with a new one.";
constexpr std::string_view kDiskFull = "Resources exceeded: the server's disk is full.";

// The first rule whose two fragments both occur in the engine's message gives BigQuery's.
struct Rule {
  std::string_view kind;
  std::string_view fragment;
  Reason reason;
  std::string_view message;
};

constexpr Rule kRules[] = {
    {"Out of Range Error", "DECIMAL", Reason::kInvalidQuery, "numeric overflow"},
    {"Out of Range Error", "HUGEINT", Reason::kInvalidQuery, "numeric overflow"},
    {"Out of Range Error", "INT128", Reason::kInvalidQuery, "numeric overflow"},
    {"Out of Range Error", "of INT64", Reason::kInvalidQuery, "Integer Overflow"},
    {"Out of Range Error", "Overflow", Reason::kInvalidQuery, "int64 overflow"},
    {"Out of Range Error", "", Reason::kInvalidQuery, "A value is out of range"},
    {"Conversion Error", "INT64", Reason::kInvalidQuery, "int64 overflow"},
    {"Conversion Error", "DECIMAL", Reason::kInvalidQuery, "numeric overflow"},
    {"Invalid Input Error", "More than one row returned by a subquery", Reason::kInvalidQuery,
     "Scalar subquery produced more than one element"},
    {"Parser Error", "Max expression depth", Reason::kResourcesExceeded,
     "Resources exceeded during query execution: the query is too complex."},
    {"Binder Error", "recursion depth", Reason::kResourcesExceeded,
     "Resources exceeded during query execution: the query is too complex."},
    {"Parser Error", "memory exhausted", Reason::kResourcesExceeded,
     "Resources exceeded during query execution: the query is too complex."},
    {"Out of Memory Error", "", Reason::kResourcesExceeded, kOutOfMemory},
    {"TransactionContext Error", "failed to allocate", Reason::kResourcesExceeded, kOutOfMemory},
    {"TransactionContext Error", "could not allocate", Reason::kResourcesExceeded, kOutOfMemory},
    {"TransactionContext Error", "failed to pin", Reason::kResourcesExceeded, kOutOfMemory},
    {"", "std::bad_alloc", Reason::kResourcesExceeded, kOutOfMemory},
    // A stream can lose its worker's error. Those that we open can fail only in these ways.
    {"INTERRUPT Error", "", Reason::kResourcesExceeded,
     "Resources exceeded: the rows could not be read to their end. The server is out of memory, or its data "
     "folder "
     "is damaged."},
    {"", "Too many open files", Reason::kResourcesExceeded, kOutOfDescriptors},
    {"", "Corrupt database file", Reason::kInvalid, kDamaged},
    {"IO Error", "Could not read", Reason::kInvalid, kDamaged},
    {"Serialization Error", "", Reason::kInvalid, kDamaged},
    {"IO Error", "Permission denied", Reason::kInvalid,
     "The server lacks permission to use its data folder's files."},
    {"IO Error", "Could not set lock", Reason::kInvalid,
     "Another program has the data folder's tables.duckdb open."},
    {"", "No space left on device", Reason::kResourcesExceeded, kDiskFull},
    {"", "Disk quota exceeded", Reason::kResourcesExceeded, kDiskFull},
    {"", "File too large", Reason::kResourcesExceeded, kDiskFull},
};

}  // namespace

std::string EncodeKernelError(const Error& error) {
  return fmt::format("{}{:c}{}", kKernelMark, 'a' + static_cast<int>(error.reason), error.message);
}

std::string EncodeScanError(int64_t scan_id) { return fmt::format("{}{}", kScanMark, scan_id); }

Error TranslateError(std::string_view engine_message, const Context* context) {
  if (engine_message.starts_with(kClosedStream)) engine_message.remove_prefix(kClosedStream.size());
  // A mark counts only straight after the error's kind: further on it would be a user's text.
  const size_t colon = engine_message.find(": ");
  const std::string_view text = engine_message.substr(colon == std::string_view::npos ? 0 : colon + 2);
  if (text.starts_with(kKernelMark)) {
    const auto reason = static_cast<Reason>(text[kKernelMark.size()] - 'a');
    std::string message(text.substr(kKernelMark.size() + 1));
    return reason == Reason::kInvalidQuery ? QueryError(std::move(message))
                                           : Error(reason, std::move(message));
  }
  if (context != nullptr && text.starts_with(kScanMark)) {
    const std::string_view id = text.substr(kScanMark.size(), text.find('\n') - kScanMark.size());
    if (auto error = ScanError(*context, ParseInt64(id).value_or(0))) return *std::move(error);
  }
  for (const Rule& rule : kRules) {
    if (engine_message.starts_with(rule.kind) &&
        engine_message.find(rule.fragment) != std::string_view::npos) {
      return {rule.reason, std::string(rule.message), rule.reason == Reason::kInvalidQuery ? "query" : ""};
    }
  }
  return Internal(fmt::format("{:.600}", engine_message));
}

Error CurrentCallbackError() {
  try {
    throw;
  } catch (const std::runtime_error& error) {
    const Json parts = Json::parse(error.what(), nullptr, /*allow_exceptions=*/false);
    if (!parts.contains("exception_type")) return CurrentError();
    return TranslateError(parts.value("exception_type", "") +
                          " Error: " + parts.value("exception_message", ""));
  } catch (...) {
    return CurrentError();
  }
}

Error DamagedDatabase() { return Invalid(std::string(kDamaged)); }

}  // namespace nq::engine
