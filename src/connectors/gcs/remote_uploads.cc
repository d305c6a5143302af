#include "connectors/gcs/remote_uploads.h"

#include <absl/crc/crc32c.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <ranges>
#include <set>
#include <utility>

#include "base/json_fields.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "stores/store_errors.h"
#include "stores/undo_log.h"
#include "stores/uri.h"

// Each step is logged before it is taken:
//   server ADDRESS
//   keep FILE                               an object's bytes are copied to that file, beside the log
//   upload URI SIZE CRC32C FILE SETTINGS    the last two are empty unless an object is replaced
//   refused URI                             somebody else made that object first
namespace nq::connectors {
namespace {

const std::string kUploadsPrefix = std::string(stores::kHiddenPrefix) + "uploads-";

// Taking back must not hold up a cancel or a start. What it cannot do now, it does before the next export.
RemoteStorage ForUndoing(const std::string& address) {
  return {address, {.silence = std::chrono::seconds(2)}};
}

// Not every server gives the checksum.
bool HasContent(const Json& object, const std::string& size, const std::string& checksum) {
  return std::to_string(FindInt(object, "size").value_or(0)) == size &&
         FindString(object, "crc32c").value_or(checksum) == checksum;
}

// What an upload of bare bytes would not give the object again; empty if nothing.
std::string SettingsOf(const Json& object) {
  Json settings;
  for (const char* key : {"contentType", "contentEncoding", "contentDisposition", "contentLanguage",
                          "cacheControl", "metadata"}) {
    if (const Json* value = FindMember(object, key); value != nullptr && *value != "application/octet-stream")
      settings[key] = *value;
  }
  return settings.is_null() ? "" : Dump(settings);
}

std::filesystem::path BesideLog(const stores::UndoLog& log, const std::string& file) {
  return log.path().parent_path() / std::filesystem::path(file).filename();
}

void Restore(const RemoteStorage& storage, const std::string& uri, const std::filesystem::path& copy,
             const std::string& settings) {
  std::ifstream file(copy, std::ios::binary);
  TempFile bytes;
  for (std::string piece(limits::kMiB, '\0'); file.read(piece.data(), std::ssize(piece)).gcount() > 0;)
    bytes.Append({piece.data(), static_cast<size_t>(file.gcount())});
  if (!file.eof()) throw errors::StorageFailure("write", uri, "its copy cannot be read");
  storage.Upload(uri, {&bytes, 0, bytes.size()}, stores::IfExists::kReplace);
  if (!settings.empty()) storage.Patch(uri, settings);
}

// Takes back all that an open log records, and removes the copies. An object that somebody has since replaced
// stays.
void SettleUploads(const std::string& address, stores::UndoLog& log) {
  const RemoteStorage storage = ForUndoing(address);
  std::set<std::string> refused;
  for (const stores::UndoLog::Record& step : std::views::reverse(log.records())) {
    if (step.at(0) == "refused") refused.insert(step.at(1));
    if (log.closed() || step[0] != "upload" || refused.contains(step.at(1))) continue;
    const Json object = storage.Describe(step[1]);
    if (object.is_null() || !HasContent(object, step.at(2), step.at(3))) continue;
    step.at(4).empty() ? storage.Delete(step[1])
                       : Restore(storage, step[1], BesideLog(log, step[4]), step.at(5));
  }
  log.Close();
  for (const stores::UndoLog::Record& step : log.records()) {
    if (step[0] == "keep") ::unlink(BesideLog(log, step.at(1)).c_str());
  }
  log.Remove();
}

class RemoteUploads final : public stores::ObjectWriter {
 public:
  RemoteUploads(RemoteStorage storage, std::filesystem::path log_folder, stores::IfExists if_exists)
      : storage_(std::move(storage)), log_folder_(std::move(log_folder)), if_exists_(if_exists) {}

  void Start(const std::string& uri) override {
    if (objects_.empty()) SettleAbandonedUploads(storage_.address(), log_folder_);
    if (if_exists_ == stores::IfExists::kFail && storage_.Stat(uri)) throw errors::DestinationExists(uri);
    objects_.push_back({uri, {&spool_, spool_.size(), spool_.size()}});
  }

  void Append(std::string_view bytes) override {
    spool_.Append(bytes);
    objects_.back().bytes.end = spool_.size();
    objects_.back().checksum = absl::ExtendCrc32c(objects_.back().checksum, bytes);
  }

  void Commit() override {
    if (objects_.empty()) return;
    stores::UndoLog undo(log_folder_, kUploadsPrefix);
    try {
      undo.Append({"server", storage_.address()});
      for (const Spooled& object : objects_) Upload(object, undo);
      undo.Close();
    } catch (...) {
      try {
        SettleUploads(storage_.address(), undo);
      } catch (...) {
        log::Warning("A failed export is not taken back yet: " + CurrentError().message);
      }
      throw;
    }
    SettleUploads(storage_.address(), undo);
  }

 private:
  struct Spooled {
    std::string uri;
    FileRange bytes;
    absl::crc32c_t checksum{0};
  };

  // Returns the name of the copy.
  std::string KeepCopy(const std::string& uri, stores::UndoLog& undo) const {
    std::string name = fmt::format("{}.{}", undo.path().filename().string(), undo.records().size());
    undo.Append({"keep", name});
    const std::shared_ptr<stores::ObjectReader> old = storage_.Open(uri, /*as_stored=*/true);
    const std::filesystem::path path = BesideLog(undo, name);
    const bool made =
        ::close(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)) == 0;
    std::ofstream copy;
    if (made) copy.open(path, std::ios::binary);
    for (int64_t offset = 0; offset < old->size(); offset += limits::kMiB)
      copy << old->Read(offset, limits::kMiB);
    copy.close();
    if (!copy)
      throw errors::StorageFailure("write", uri, "no copy of the object that it replaces can be kept");
    return name;
  }

  void Upload(const Spooled& object, stores::UndoLog& undo) const {
    const std::string size = std::to_string(object.bytes.end - object.bytes.offset);
    const std::string checksum =
        Base64Encode(*HexDecode(fmt::format("{:08x}", static_cast<uint32_t>(object.checksum))));
    const Json old = if_exists_ == stores::IfExists::kReplace ? storage_.Describe(object.uri) : Json();
    const std::string copy = old.is_null() ? "" : KeepCopy(object.uri, undo);
    undo.Append({"upload", object.uri, size, checksum, copy, old.is_null() ? "" : SettingsOf(old)});
    const StorageReply reply = storage_.Upload(object.uri, object.bytes, if_exists_);
    if (reply.status != StorageReply::kPreconditionFailed) return;
    // An earlier try may have got through, and only its reply was lost.
    if (reply.tries > 1 && HasContent(storage_.Describe(object.uri), size, checksum)) return;
    undo.Append({"refused", object.uri});
    throw errors::DestinationExists(object.uri);
  }

  const RemoteStorage storage_;
  const std::filesystem::path log_folder_;
  const stores::IfExists if_exists_;
  TempFile spool_;
  std::vector<Spooled> objects_;
};

}  // namespace

std::unique_ptr<stores::ObjectWriter> NewRemoteUploads(RemoteStorage storage,
                                                       std::filesystem::path log_folder,
                                                       stores::IfExists if_exists) {
  return std::make_unique<RemoteUploads>(std::move(storage), std::move(log_folder), if_exists);
}

void SettleAbandonedUploads(const std::string& address, const std::filesystem::path& log_folder) {
  stores::UndoLog::ForEachAbandoned(log_folder, kUploadsPrefix, [&](stores::UndoLog& log) {
    if (log.records().empty() || log.records()[0].at(1) == address) SettleUploads(address, log);
  });
}

}  // namespace nq::connectors
