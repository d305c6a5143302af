#include "warehouse/write/streaming_rules.h"

#include <fmt/format.h>

#include <list>
#include <map>
#include <mutex>

#include "base/notices.h"
#include "base/text.h"
#include "platform/clock.h"
#include "sql/functions/time/calendar.h"
#include "storage/partitions.h"
#include "storage/rows.h"
#include "types/civil.h"
#include "types/text_form.h"
#include "warehouse/access/capture_rules.h"
#include "warehouse/write/recent_writes.h"

namespace nq::warehouse {
namespace {

constexpr int64_t kBufferedMicros = kMicrosPerDay / 48;  // half an hour

// The versions at which rows were lately streamed into each table.  Thread-safe.
class StreamingBuffers {
 public:
  void Add(const Table& before, const Table& after) {
    const std::lock_guard lock(mutex_);
    if (runs_.size() > 2 * tables_after_sweep_) Sweep();
    std::list<Run>& runs = runs_[{after.name, after.birth}];
    Expire(runs);
    const int64_t now = NowMicros();
    if (runs.empty() || runs.back().last != before.version || now - runs.back().micros > kMicrosPerSecond)
      runs.push_back({.first = after.version, .micros = now});
    runs.back().last = after.version;
    runs.back().rows += after.num_rows - before.num_rows;
  }

  void Clear() {
    const std::lock_guard lock(mutex_);
    runs_.clear();
  }

  std::optional<StreamingBuffer> Describe(const Table& table) {
    const std::lock_guard lock(mutex_);
    const std::list<Run>* runs = RunsOf(table);
    if (runs == nullptr) return std::nullopt;
    StreamingBuffer buffer{.oldest_micros = runs->front().micros};
    for (const Run& run : *runs) buffer.rows += run.rows;
    return buffer;
  }

  // Engine SQL for whether a row is in the buffer; empty if none is.
  std::string ConditionOn(const Table& table) {
    const std::lock_guard lock(mutex_);
    const std::list<Run>* runs = RunsOf(table);
    if (runs == nullptr) return "";
    std::vector<std::string> ranges;
    for (const Run& run : *runs) ranges.push_back(fmt::format("({}, {})", run.first, run.last));
    return fmt::format("EXISTS (FROM (VALUES {}) runs(low, high) WHERE born BETWEEN low AND high)",
                       Join(ranges, ", "));
  }

 private:
  // Versions of about one time, with no other write between them.
  struct Run {
    int64_t first = 0;
    int64_t last = 0;
    int64_t micros = 0;
    int64_t rows = 0;
  };

  static void Expire(std::list<Run>& runs) {
    const int64_t now = NowMicros();
    while (!runs.empty() && std::abs(now - runs.front().micros) > kBufferedMicros) runs.pop_front();
  }

  // Null if it has none.
  const std::list<Run>* RunsOf(const Table& table) {
    const auto found = runs_.find({table.name, table.birth});
    if (found == runs_.end()) return nullptr;
    Expire(found->second);
    return found->second.empty() ? nullptr : &found->second;
  }

  // This visits every table, so it is done only when their number has doubled.
  void Sweep() {
    for (auto& [table, runs] : runs_) Expire(runs);
    std::erase_if(runs_, [](const auto& entry) { return entry.second.empty(); });
    tables_after_sweep_ = runs_.size();
  }

  std::mutex mutex_;
  std::map<std::pair<TableName, int64_t>, std::list<Run>> runs_;
  size_t tables_after_sweep_ = 0;
};

bool IsWithin(int64_t day, int64_t days_before, int64_t days_after) {
  const int64_t today = sql::DateOf(NowMicros());
  return day >= today - days_before && day <= today + days_after;
}

}  // namespace

void NoteStreamedRows(Services& services, const Table& before, const Table& after) {
  services.state.Of<StreamingBuffers>().Add(before, after);
}

void ForgetStreamingBuffers(Services& services) { services.state.Of<StreamingBuffers>().Clear(); }

std::optional<StreamingBuffer> StreamingBufferOf(Services& services, const Table& table) {
  return services.settings.strict ? services.state.Of<StreamingBuffers>().Describe(table) : std::nullopt;
}

void CheckNotStreaming(Operation& operation, const Table& table, const std::string& condition) {
  const std::string is_buffered = operation.services().state.Of<StreamingBuffers>().ConditionOn(table);
  if (is_buffered.empty()) return;
  const std::string query = fmt::format("SELECT true FROM {} AND ({}) AND {} LIMIT 1",
                                        storage::LiveRows(table), condition, is_buffered);
  if (operation.transaction().engine().Fetch(query, {TypeKind::kBool}).empty()) return;
  RefuseIfStrict(operation.services().settings.strict,
                 QueryError(fmt::format("UPDATE or DELETE statement over table {}.{}.{} would affect rows in "
                                        "the streaming buffer, which is not supported",
                                        table.name.project, table.name.dataset, table.name.table)));
}

void CheckRenamable(Operation& operation, const Table& table) {
  if (operation.services().state.Of<StreamingBuffers>().ConditionOn(table).empty()) return;
  RefuseIfStrict(
      operation.services().settings.strict,
      QueryError(fmt::format("Cannot rename {} because it has streaming data.", table.name.ToString())));
}

void NoteCopyOfStreamedRows(Operation& operation, const Table& source) {
  NoteReadOfCapturedRows(source, "a copy, clone or snapshot");
  if (operation.services().state.Of<StreamingBuffers>().ConditionOn(source).empty()) return;
  Notify(fmt::format(
      "BigQuery would leave the rows that were just streamed into {} out of a copy, clone or snapshot.",
      source.name.ToString()));
}

void CheckStreamedPartition(Operation& operation, const Table& table, const std::string& id) {
  constexpr int64_t kDaysBefore = 31;
  constexpr int64_t kDaysAfter = 16;
  if (id.empty() || !table.has_ingestion_time()) return;
  if (IsWithin(sql::DateOf(storage::RequirePartitions(table).StartOf(id)), kDaysBefore, kDaysAfter)) return;
  RefuseIfStrict(
      operation.services().settings.strict,
      Invalid(fmt::format(
          "The destination table's partition {}${} is outside the allowed bounds. You can only stream to "
          "partitions within {} days in the past and {} days in the future relative to the current date.",
          table.name.table, id, kDaysBefore, kDaysAfter)));
}

std::optional<Error> StreamedTimeError(const Table& table, const Field& column, const Value& value) {
  constexpr int64_t kDaysBefore = 3650;
  constexpr int64_t kDaysAfter = 366;
  if (value.is_null() || IsWithin(column.kind == TypeKind::kDate ? value.int64() : sql::DateOf(value.int64()),
                                  kDaysBefore, kDaysAfter))
    return std::nullopt;
  return Error(Reason::kInvalid,
               fmt::format("Value {} for field {} of the destination table {} is outside the allowed bounds. "
                           "You can only stream to date range within {} days in the past and {} days in the "
                           "future relative to the current date.",
                           ToText(value), column.name, table.name.ToString(), kDaysBefore, kDaysAfter),
               column.name);
}

}  // namespace nq::warehouse
