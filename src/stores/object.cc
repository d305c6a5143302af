#include "stores/object.h"

#include <algorithm>
#include <utility>

namespace nq::stores {
namespace {

class TempFileReader final : public ObjectReader {
 public:
  explicit TempFileReader(std::shared_ptr<const TempFile> file) : file_(std::move(file)) {}
  int64_t size() const override { return file_->size(); }
  size_t ReadAt(int64_t offset, size_t length, char* out) const override {
    return file_->Read(offset, length).copy(out, length);
  }

 private:
  std::shared_ptr<const TempFile> file_;
};

}  // namespace

std::string ObjectReader::Read(int64_t offset, size_t length) const {
  std::string bytes(std::min<size_t>(length, std::max<int64_t>(size() - offset, 0)), '\0');
  bytes.resize(ReadAt(offset, bytes.size(), bytes.data()));
  return bytes;
}

std::shared_ptr<ObjectReader> ReaderOf(std::shared_ptr<const TempFile> file) {
  return std::make_shared<TempFileReader>(std::move(file));
}

}  // namespace nq::stores
