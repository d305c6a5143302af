#include "storage/newer_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "base/thread_context.h"
#include "engine/vector.h"
#include "storage/physical_table.h"

namespace nq::storage {
namespace {

struct Newest {
  std::mutex mutex;
  int64_t version = 0;
  std::atomic<bool> has_unknown = false;
};

// The tables that a request's statements ask about, by id.
struct Asked {
  std::mutex mutex;
  std::map<int64_t, std::weak_ptr<const PhysicalTable>> tables;
};

int64_t NewestVersion(int64_t id) {
  Asked& asked = ThreadContext::Get()->state->Of<Asked>();
  const std::lock_guard asked_lock(asked.mutex);
  const std::shared_ptr<const PhysicalTable> physical = asked.tables[id].lock();
  if (!physical) return INT64_MAX;
  Newest& newest = physical->caches().Of<Newest>();
  const std::lock_guard lock(newest.mutex);
  return newest.version;
}

}  // namespace

void AnnounceRows(const PhysicalTable& physical, int64_t version) {
  Newest& newest = physical.caches().Of<Newest>();
  const std::lock_guard lock(newest.mutex);
  newest.version = std::max(newest.version, version);
}

void AnnounceOldRows(const PhysicalTable& physical) { physical.caches().Of<Newest>().has_unknown = true; }

std::string HasNoNewerRows(const Context& context, engine::Database& database, const Table& table) {
  Newest& newest = table.physical->caches().Of<Newest>();
  if (newest.has_unknown) {
    const auto rows =
        engine::Connection(database, context)
            .Fetch("SELECT coalesce(max(born), 0) FROM " + table.physical->sql(), {TypeKind::kInt64});
    AnnounceRows(*table.physical, rows.at(0).at(0).int64());
    newest.has_unknown = false;
  }
  Asked& asked = context.state->Of<Asked>();
  const std::lock_guard lock(asked.mutex);
  asked.tables[table.physical->id()] = table.physical;
  return fmt::format("nq_newest_version({}) <= {}", table.physical->id(), table.version);
}

engine::ScalarKernel NewestVersionKernel() {
  return {
      .name = "nq_newest_version",
      .parameters = {Type(TypeKind::kInt64)},
      .result = TypeKind::kInt64,
      .run = [](std::span<const engine::VectorReader> arguments, size_t rows, engine::VectorWriter& result) {
        for (size_t row = 0; row < rows; ++row)
          result.Set(row, NewestVersion(arguments[0].Get<int64_t>(row)));
      }};
}

}  // namespace nq::storage
