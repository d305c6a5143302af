#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/options/read_options.h"
#include "stores/object.h"
#include "stores/object_store.h"

namespace nq::formats {

struct InputFile {
  std::string uri;  // empty for an upload
  int64_t size = 0;
  std::function<std::shared_ptr<stores::ObjectReader>()> open;
};

struct InputFiles {
  // The files that the options' URIs name, in order. Throws kNotFound if a URI names none, unless it has a
  // wildcard and `may_be_empty`. The store must outlive the result.
  static InputFiles Find(const stores::ObjectStore& store, const ReadOptions& options,
                         bool may_be_empty = false);
  static InputFiles Uploaded(const std::shared_ptr<const TempFile>& upload);

  // The file that gives a self-describing format its schema: the reference file, or the last by name.
  const InputFile& schema_file() const;

  std::vector<InputFile> files;
  std::optional<InputFile> reference;
};

}  // namespace nq::formats
