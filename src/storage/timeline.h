#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

namespace nq::storage {

// When the versions of one table's rows were committed. A row is marked with a version as it is written, long
// before that time is known, so time travel looks the version up here. Thread-safe.
class Timeline {
 public:
  explicit Timeline(int64_t id) : id_(id) {}

  int64_t id() const { return id_; }
  bool empty() const;

  // In order. Past limits::kTableCommits the oldest is forgotten.
  void Add(int64_t version, int64_t committed_micros);
  // The greatest version that may have been committed by then.
  int64_t VersionAt(int64_t micros) const;
  // VersionAt knows no earlier time.
  int64_t earliest_micros() const;

 private:
  struct Commit {
    int64_t version;
    int64_t micros;
  };

  const int64_t id_;
  mutable std::mutex mutex_;
  std::vector<Commit> commits_;
  size_t forgotten_ = 0;  // at its front
};

}  // namespace nq::storage
