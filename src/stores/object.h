#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/temp_file.h"

namespace nq::stores {

struct ObjectInfo {
  std::string uri;  // spelled as it was asked for: "gs://b/o", "file:///tmp/o" or "/tmp/o"
  int64_t size = 0;
  int64_t modified_micros = 0;
  std::string path;  // of its file; empty if another server holds it
};

// The bytes of one object, as they were when it was opened. Thread-safe. Failures throw Error.
class ObjectReader {
 public:
  virtual ~ObjectReader() = default;
  virtual int64_t size() const = 0;
  // Returns the number of bytes read, which is less than `length` only at the end of the object.
  virtual size_t ReadAt(int64_t offset, size_t length, char* out) const = 0;
  std::string Read(int64_t offset, size_t length) const;
};

// Reads an upload, which must not change any more.
std::shared_ptr<ObjectReader> ReaderOf(std::shared_ptr<const TempFile> file);

enum class IfExists { kFail, kReplace };

// Writes objects one after another, under names that no listing shows. Destroyed before Commit() has
// succeeded, it leaves no new object or folder and harms no old one. Not thread-safe.
class ObjectWriter {
 public:
  virtual ~ObjectWriter() = default;
  // Ends the object before, and starts an empty one.
  virtual void Start(const std::string& uri) = 0;
  virtual void Append(std::string_view bytes) = 0;
  // Gives every object its name, or none.
  virtual void Commit() = 0;
};

}  // namespace nq::stores
