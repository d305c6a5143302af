#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "transfer/stores/object.h"

namespace nq::transfer {

class Buckets;
class RemoteStorage;

struct StoreOptions {
  std::string gcs_root;                      // empty turns Cloud Storage off; made when first written to
  std::vector<std::string> allowed_folders;  // for file:// and bare paths, as the root is
  std::string data_folder;                   // out of every URI's reach, but for a GCS root inside it
  bool strict = false;                       // only gs:// is accepted
  std::string emulator_host;                 // STORAGE_EMULATOR_HOST: gs:// goes to that server
};

// Everything that a URI can name: gs://bucket/object, file:///path or a bare path. No URI leaves the
// allowed folders, by `..` or by a link. Thread-safe.
//
// Every call throws Error: kInvalid for a malformed URI, an unknown scheme or gs:// with Cloud Storage off,
// and kAccessDenied for a place out of bounds.
class ObjectStore {
 public:
  // Takes back the exports that were under way when a process was killed.
  explicit ObjectStore(StoreOptions options);

  // The same store, whose calls to another server end when the token is cancelled. Copies are cheap.
  ObjectStore Until(std::shared_ptr<CancelToken> cancel) const;

  const StoreOptions& options() const;

  // Throws what any use of the URI or pattern would, and touches nothing.
  void CheckUri(const std::string& pattern) const;
  // The objects that match, sorted by name; there may be none. A `*` matches anything, `/` included.
  // Throws kNotFound if the pattern has a `*` and its bucket does not exist.
  std::vector<ObjectInfo> List(const std::string& pattern) const;
  std::optional<ObjectInfo> Stat(const std::string& uri) const;
  // Throws kNotFound: "Not found: URI gs://...".
  std::shared_ptr<ObjectReader> Open(const std::string& uri) const;
  // With kFail, Start() and Commit() throw errors::DestinationExists. The store must outlive the writer.
  std::unique_ptr<ObjectWriter> NewWriter(IfExists if_exists) const;

  // The GCS root, whatever `emulator_host` says. Throws if Cloud Storage is off.
  const Buckets& buckets() const;

 private:
  struct State;
  bool IsRemote(const std::string& uri) const;
  RemoteStorage Remote() const;

  std::shared_ptr<const State> state_;
  std::shared_ptr<CancelToken> cancel_ = std::make_shared<CancelToken>();
};

}  // namespace nq::transfer
