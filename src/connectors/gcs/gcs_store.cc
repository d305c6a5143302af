// gs:// is the GCS root or, if STORAGE_EMULATOR_HOST is set, that server.
#include <filesystem>
#include "connectors/gcs/remote_storage.h"
#include "connectors/gcs/remote_uploads.h"
#include "connectors/local/local_store.h"
#include "stores/uri.h"

namespace nq::connectors {
namespace {

class RemoteStore final : public stores::Store {
 public:
  explicit RemoteStore(const stores::StoreOptions& options)
      : host_(options.emulator_host),
        log_folder_(options.data_folder.empty() ? std::filesystem::temp_directory_path()
                                                : std::filesystem::absolute(options.data_folder)) {
    SettleAbandonedUploads(RemoteStorage(host_, {}).address(), log_folder_);
  }

  bool is_local() const override { return false; }

  void CheckUri(const std::string& pattern) const override { stores::GcsName::Parse(pattern); }

  std::vector<stores::ObjectInfo> List(const std::string& prefix, const Cancel& cancel) const override {
    return Server(cancel).List(prefix);
  }

  std::optional<stores::ObjectInfo> Stat(const std::string& uri, const Cancel& cancel) const override {
    return Server(cancel).Stat(uri);
  }

  std::shared_ptr<stores::ObjectReader> Open(const std::string& uri, const Cancel& cancel) const override {
    return Server(cancel).Open(uri);
  }

  std::unique_ptr<stores::ObjectWriter> NewWriter(stores::IfExists if_exists,
                                                  const Cancel& cancel) const override {
    return NewRemoteUploads(Server(cancel), log_folder_, if_exists);
  }

 private:
  RemoteStorage Server(const Cancel& cancel) const { return {host_, {cancel}}; }

  const std::string host_;
  const std::filesystem::path log_folder_;
};

const stores::Store& OpenCloudStorage(const stores::StoreOptions& options, SharedState& shared) {
  return options.emulator_host.empty() ? OpenLocalStore(options, shared) : shared.Of<RemoteStore>(options);
}

const Registered<stores::Scheme> kCloudStorage({"gs", OpenCloudStorage});

}  // namespace
}  // namespace nq::connectors
