#include "transfer/formats/readers/input_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "transfer/formats/readers/datastore_entity.h"
#include "transfer/formats/readers/format.h"
#include "transfer/formats/readers/text_blocks.h"
#include "transfer/stores/object_store.h"
#include "transfer/stores/store_errors.h"

namespace nq::transfer {
namespace {

InputFile FileOf(const ObjectStore& store, const ObjectInfo& object) {
  return {object.uri, object.size, [store, uri = object.uri] { return store.Open(uri); }};
}

InputFile FindOne(const ObjectStore& store, const std::string& uri) {
  const std::optional<ObjectInfo> object = store.Stat(uri);
  if (!object) throw errors::UriNotFound(uri);
  return FileOf(store, *object);
}

void AddMatches(const ObjectStore& store, const std::string& uri, bool may_be_empty,
                std::vector<InputFile>& files) {
  if (uri.starts_with("https://googleapis.com/bigtable/")) throw Unsupported("Reading from Cloud Bigtable");
  const auto wildcards = std::count(uri.begin(), uri.end(), '*');
  if (wildcards == 0) {
    files.push_back(FindOne(store, uri));
    return;
  }
  if (wildcards > 1) {
    throw Invalid(
        fmt::format("Using multiple asterisks in Google Cloud Storage source URI is not supported: {}", uri));
  }
  const std::vector<ObjectInfo> objects = store.List(uri);
  if (objects.empty() && !may_be_empty)
    throw Error(Reason::kNotFound, fmt::format("Not found: Uris {}", uri));
  for (const ObjectInfo& object : objects) {
    if (!object.uri.ends_with('/')) files.push_back(FileOf(store, object));
  }
}

void AddListed(const ObjectStore& store, const InputFile& manifest, std::vector<InputFile>& files) {
  TextBlockReader lines(manifest.open(), "UTF-8");
  while (const std::optional<TextBlock> block = InFile(manifest, [&] { return lines.Next(); })) {
    for (const TextBlock::Record& record : block->records) {
      const std::string_view uri = TrimSpace(block->text(record));
      if (!uri.empty()) files.push_back(FindOne(store, std::string(uri)));
    }
  }
}

std::vector<InputFile> BackupFiles(const ObjectStore& store, const std::vector<std::string>& uris) {
  if (uris.size() != 1 || uris[0].find('*') != std::string::npos || !uris[0].ends_with("_metadata")) {
    throw Invalid(
        "A DATASTORE_BACKUP source is exactly one URI, with no wildcard, that ends in .export_metadata");
  }
  const InputFile metadata = FindOne(store, uris[0]);
  const std::string folder = uris[0].substr(0, uris[0].rfind('/') + 1);
  std::vector<InputFile> files;
  for (const std::string& name : InFile(metadata, [&] { return DatastoreOutputNames(*metadata.open()); })) {
    files.push_back(FindOne(store, folder + name));
  }
  return files;
}

}  // namespace

InputFiles InputFiles::Find(const ObjectStore& store, const ReadOptions& options, bool may_be_empty) {
  if (options.uris.empty()) throw Invalid("Load configuration must specify at least one source URI");
  InputFiles input;
  if (options.format == SourceFormat::kDatastoreBackup) {
    input.files = BackupFiles(store, options.uris);
    return input;
  }
  for (const std::string& uri : options.uris) {
    if (options.uris_are_manifests) {
      AddListed(store, FindOne(store, uri), input.files);
    } else {
      AddMatches(store, uri, may_be_empty, input.files);
    }
  }
  if (!options.reference_schema_uri.empty()) input.reference = FindOne(store, options.reference_schema_uri);
  return input;
}

InputFiles InputFiles::Uploaded(const std::shared_ptr<const TempFile>& upload) {
  return {{{"", upload->size(), [upload] { return ReaderOf(upload); }}}};
}

const InputFile& InputFiles::schema_file() const {
  if (reference) return *reference;
  const InputFile* last = nullptr;
  for (const InputFile& file : files) {
    if (file.size > 0 && (last == nullptr || last->uri < file.uri)) last = &file;
  }
  if (last == nullptr) throw Invalid("The schema cannot be read, as there is no file that is not empty");
  return *last;
}

}  // namespace nq::transfer
