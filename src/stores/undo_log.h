#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace nq::stores {

// What a writer of several objects is about to do, on disk, so that a later process can take it back if this
// one is killed. The file is private, and locked while its writer lives. Not thread-safe.
class UndoLog {
 public:
  using Record = std::vector<std::string>;

  // Starts a log in the folder, under the prefix and a random suffix. Failures throw std::system_error.
  UndoLog(const std::filesystem::path& folder, std::string_view prefix);
  // The file stays unless Remove() was called.
  ~UndoLog();
  UndoLog(const UndoLog&) = delete;
  UndoLog& operator=(const UndoLog&) = delete;

  // Calls `settle` with each log in the folder whose writer has died.
  static void ForEachAbandoned(const std::filesystem::path& folder, std::string_view prefix,
                               const std::function<void(UndoLog&)>& settle);

  const std::filesystem::path& path() const { return path_; }
  const std::vector<Record>& records() const { return records_; }
  void Append(Record record);

  // Once closed, there is nothing to take back, and only files of the writer's own are left to remove.
  void Close();
  bool closed() const;
  void Remove() const;

 private:
  explicit UndoLog(std::filesystem::path abandoned);

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::vector<Record> records_;
};

}  // namespace nq::stores
