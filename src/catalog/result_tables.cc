#include <algorithm>
#include <deque>
#include <mutex>

#include "base/limits.h"
#include "catalog/contents.h"
#include "engine/stored_rows.h"
#include "model/names.h"
#include "storage/table.h"

namespace nq::catalog {

std::deque<TablePtr>& ResultTables::Pool::QueueOf(const Table& table) {
  return table.result->on_disk() ? on_disk : in_memory;
}

void ResultTables::Add(const TablePtr& table) {
  const std::lock_guard lock(mutex_);
  AddTo(of_statements_, table);
}

void ResultTables::KeepForJob(const TablePtr& table) {
  const std::lock_guard lock(mutex_);
  std::deque<TablePtr>& queue = of_statements_.QueueOf(*table);
  if (const auto found = std::find(queue.rbegin(), queue.rend(), table); found != queue.rend()) {
    queue.erase(std::next(found).base());
    of_statements_.memory_bytes -= table->result->memory_bytes();
  }
  AddTo(of_jobs_, table);
}

TablePtr ResultTables::Find(const TableName& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = tables_.find(name);
  return found == tables_.end() ? nullptr : found->second;
}

void ResultTables::Clear() {
  const std::lock_guard lock(mutex_);
  tables_.clear();
  of_statements_ = of_jobs_ = {};
}

void ResultTables::AddTo(Pool& pool, const TablePtr& table) {
  tables_[table->name] = table;
  pool.QueueOf(*table).push_back(table);
  pool.memory_bytes += table->result->memory_bytes();
  const auto drop_oldest = [&](std::deque<TablePtr>& queue) {
    pool.memory_bytes -= queue.front()->result->memory_bytes();
    tables_.erase(queue.front()->name);
    queue.pop_front();
  };
  while (pool.in_memory.size() > limits::kJobHistory || pool.memory_bytes > limits::kRetainedResultMemory)
    drop_oldest(pool.in_memory);
  while (pool.on_disk.size() > limits::kRetainedResultFiles) drop_oldest(pool.on_disk);
}

}  // namespace nq::catalog
