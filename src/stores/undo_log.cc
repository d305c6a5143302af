#include "stores/undo_log.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "base/abandoned.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "platform/chance.h"

// A record is a line of fields in hexadecimal, as a file's name may hold any byte.
namespace nq::stores {
namespace {

// Closing renames the log, which a full disk allows.
constexpr std::string_view kClosedSuffix = "-closed";

}  // namespace

UndoLog::UndoLog(const std::filesystem::path& folder, std::string_view prefix) {
  // Between its making and its locking, another process may take the empty file for abandoned and remove it.
  for (struct stat status{}; status.st_nlink == 0; ::fstat(descriptor_, &status)) {
    if (descriptor_ >= 0) ::close(descriptor_);
    path_ = folder / (std::string(prefix) + RandomHex(16));
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor_ < 0)
      throw std::system_error(errno, std::generic_category(), "Cannot write in " + folder.string());
    ::flock(descriptor_, LOCK_EX);
  }
}

UndoLog::UndoLog(std::filesystem::path abandoned) : path_(std::move(abandoned)) {
  std::ifstream file(path_);
  if (!file) throw std::system_error(errno, std::generic_category(), "Cannot read " + path_.string());
  // A line with no end was cut short, before what it announces was done.
  for (std::string line; std::getline(file, line) && !file.eof();) {
    Record& record = records_.emplace_back();
    for (const std::string& field : Split(line, ' ')) record.push_back(HexDecode(field).value_or(""));
  }
}

UndoLog::~UndoLog() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void UndoLog::ForEachAbandoned(const std::filesystem::path& folder, std::string_view prefix,
                               const std::function<void(UndoLog&)>& settle) {
  nq::ForEachAbandoned(folder, prefix, [&](const std::filesystem::path& path) {
    try {
      UndoLog abandoned(path);
      settle(abandoned);
    } catch (...) {
      log::Warning("An export that was killed is not taken back yet: " + CurrentError().message);
    }
  });
}

void UndoLog::Append(Record record) {
  std::string line;
  for (const std::string& field : record) line += HexEncode(field) + ' ';
  line.back() = '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t count = ::write(descriptor_, rest.data(), rest.size());
    if (count < 0) throw std::system_error(errno, std::generic_category(), "Cannot write " + path_.string());
    rest.remove_prefix(count);
  }
  records_.push_back(std::move(record));
}

void UndoLog::Close() {
  if (closed()) return;
  const std::filesystem::path renamed = path_.string().append(kClosedSuffix);
  std::filesystem::rename(path_, renamed);
  path_ = renamed;
}

bool UndoLog::closed() const { return path_.native().ends_with(kClosedSuffix); }

void UndoLog::Remove() const { ::unlink(path_.c_str()); }

}  // namespace nq::stores
