#include "transfer/stores/object_store.h"

#include <utility>

#include "transfer/stores/buckets.h"
#include "transfer/stores/folders.h"
#include "transfer/stores/remote_uploads.h"
#include "transfer/stores/staged_files.h"
#include "transfer/stores/store_errors.h"
#include "transfer/stores/uri.h"

namespace nq::transfer {
namespace {

// Sends each object to where its URI says.
class RoutingWriter final : public ObjectWriter {
 public:
  RoutingWriter(std::unique_ptr<ObjectWriter> local, std::unique_ptr<ObjectWriter> remote)
      : local_(std::move(local)), remote_(std::move(remote)) {}

  void Start(const std::string& uri) override {
    if (uri.ends_with('/')) throw errors::BadUri(uri, "it names a folder, not a file");
    current_ = remote_ && IsGcsUri(uri) ? remote_.get() : local_.get();
    current_->Start(CollapseSlashes(uri));
  }
  void Append(std::string_view bytes) override { current_->Append(bytes); }
  void Commit() override {
    if (remote_) remote_->Commit();
    local_->Commit();
  }

 private:
  std::unique_ptr<ObjectWriter> local_;
  std::unique_ptr<ObjectWriter> remote_;
  ObjectWriter* current_ = nullptr;
};

}  // namespace

struct ObjectStore::State {
  explicit State(StoreOptions given) : options(std::move(given)), folders(options), buckets(folders) {
    SettleAbandonedFiles(folders);
  }

  std::filesystem::path UploadsFolder() const {
    return options.data_folder.empty() ? std::filesystem::temp_directory_path()
                                       : std::filesystem::absolute(options.data_folder);
  }

  StoreOptions options;
  Folders folders;
  Buckets buckets;
};

ObjectStore::ObjectStore(StoreOptions options) : state_(std::make_shared<State>(std::move(options))) {
  if (!state_->options.emulator_host.empty())
    SettleAbandonedUploads(Remote().address(), state_->UploadsFolder());
}

ObjectStore ObjectStore::Until(std::shared_ptr<CancelToken> cancel) const {
  ObjectStore copy = *this;
  copy.cancel_ = std::move(cancel);
  return copy;
}

bool ObjectStore::IsRemote(const std::string& uri) const {
  return !state_->options.emulator_host.empty() && IsGcsUri(uri);
}

RemoteStorage ObjectStore::Remote() const { return {state_->options.emulator_host, {cancel_}}; }

const StoreOptions& ObjectStore::options() const { return state_->options; }

std::vector<ObjectInfo> ObjectStore::List(const std::string& pattern) const {
  const std::string collapsed = CollapseSlashes(pattern);
  const size_t star = collapsed.find('*');
  if (star == std::string::npos) {
    auto object = Stat(pattern);
    return object ? std::vector{*std::move(object)} : std::vector<ObjectInfo>();
  }
  CheckUri(pattern);
  const std::string prefix = collapsed.substr(0, star);
  if (IsGcsUri(prefix) && !IsRemote(prefix)) {
    const std::string bucket = GcsName::Parse(prefix).bucket;
    if (!state_->buckets.FindBucket(bucket)) throw errors::BucketNotFound(pattern);
  }
  auto found = IsRemote(prefix) ? Remote().List(prefix) : state_->folders.List(prefix);
  std::erase_if(found, [&](const ObjectInfo& object) {
    return object.uri.ends_with('/') || !MatchesPattern(collapsed, object.uri);
  });
  return found;
}

std::optional<ObjectInfo> ObjectStore::Stat(const std::string& uri) const {
  return IsRemote(uri) ? Remote().Stat(CollapseSlashes(uri)) : state_->folders.Stat(uri);
}

std::shared_ptr<ObjectReader> ObjectStore::Open(const std::string& uri) const {
  return IsRemote(uri) ? Remote().Open(CollapseSlashes(uri)) : state_->folders.Open(uri);
}

void ObjectStore::CheckUri(const std::string& pattern) const {
  if (IsRemote(pattern)) {
    GcsName::Parse(pattern);
  } else {
    state_->folders.ResolveObject(pattern);
  }
}

std::unique_ptr<ObjectWriter> ObjectStore::NewWriter(IfExists if_exists) const {
  return std::make_unique<RoutingWriter>(NewStagedFiles(state_->folders, if_exists),
                                         IsRemote(std::string(kGcsScheme))
                                             ? NewRemoteUploads(Remote(), state_->UploadsFolder(), if_exists)
                                             : nullptr);
}

const Buckets& ObjectStore::buckets() const {
  state_->folders.root();
  return state_->buckets;
}

}  // namespace nq::transfer
