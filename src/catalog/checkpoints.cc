#include "catalog/checkpoints.h"

#include <chrono>
#include <filesystem>
#include <functional>

#include "base/error.h"
#include "base/limits.h"
#include "base/log.h"
#include "engine/sql_text.h"
#include "types/type.h"

namespace nq::catalog {
namespace {

constexpr uintmax_t kGrowth = 16 * limits::kMiB;  // between two checkpoints
constexpr std::chrono::milliseconds kPatience{200};

uintmax_t SizeOf(const std::string& file) {
  std::error_code missing;
  const uintmax_t size = std::filesystem::file_size(file, missing);
  return missing ? 0 : size;
}

bool IsUsable(engine::Database& database) try {
  engine::Connection(database).Execute("FROM d.entries LIMIT 1");
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

Checkpoints::Checkpoints(engine::Database& database, std::function<void()> tidy)
    : database_(database), tidy_(std::move(tidy)) {
  engine::Connection connection(database);
  connection.Execute("SET GLOBAL checkpoint_threshold = '1000TB'");
  file_ =
      connection.Fetch("SELECT path FROM duckdb_databases() WHERE database_name = 'd'", {TypeKind::kString})
          .at(0)
          .at(0)
          .string();
  due_at_ = SizeOf(file_) + kGrowth;
}

// Large writes go straight to the file, and only a checkpoint frees the space of dropped tables.
uintmax_t Checkpoints::BytesOnDisk() const { return SizeOf(file_) + SizeOf(file_ + ".wal"); }

Checkpoints::Pass Checkpoints::Admit() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !running_; });
  if (closed_) Reopen();
  ++writers_;
  return {this, [this](void* /*self*/) {
            const std::lock_guard leaving(mutex_);
            --writers_;
            changed_.notify_all();
          }};
}

void Checkpoints::RunIfDue() {
  std::unique_lock lock(mutex_);
  if (running_ || BytesOnDisk() < due_at_) return;
  running_ = true;
  // A long load must not hold up the other writers, so it puts the checkpoint off.
  const bool alone = changed_.wait_for(lock, kPatience, [this] { return writers_ == 0; });
  if (!alone || Run()) due_at_ = BytesOnDisk() + kGrowth;
  running_ = false;
  changed_.notify_all();
}

// False if it is worth trying again after the next commit.
bool Checkpoints::Run() {
  tidy_();
  try {
    engine::Connection(database_).Execute("CHECKPOINT d");
    return true;
  } catch (const Error& error) {
    if (IsUsable(database_)) return false;  // a reader, or the dropping of a table, was in the way
    log::Warning("A checkpoint failed, and the data folder is opened again: " + error.message);
  }
  closed_ = true;
  try {
    Reopen();
  } catch (const Error& error) {
    log::Warning("The data folder cannot be opened: " + error.message);
  }
  return true;
}

void Checkpoints::Reopen() {
  engine::Connection connection(database_);
  connection.Execute("DETACH DATABASE IF EXISTS d");
  connection.Execute("ATTACH " + engine::StringSql(file_) + " AS d");
  closed_ = false;
}

}  // namespace nq::catalog
