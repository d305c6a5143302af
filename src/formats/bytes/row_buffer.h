#pragma once

#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

namespace nq::formats {

// Encoded rows, one after another. Unlike a string, it lends room to write in without clearing it first.
class RowBuffer {
 public:
  explicit RowBuffer(size_t capacity = 256) { Grow(capacity); }

  // Room for `bytes` more, valid until the next call. Advance() keeps what was written there.
  char* Reserve(size_t bytes) {
    if (static_cast<size_t>(limit_ - end_) < bytes) Grow(bytes);
    return end_;
  }
  void Advance(char* end) { end_ = end; }

  void Append(char byte) {
    *Reserve(1) = byte;
    ++end_;
  }
  void Append(std::string_view bytes) {
    std::memcpy(Reserve(bytes.size()), bytes.data(), bytes.size());
    end_ += bytes.size();
  }
  void EndRow() { starts_.push_back(end_ - data_.get()); }

  size_t rows() const { return starts_.size() - 1; }
  std::string_view view() const { return {data_.get(), end_}; }
  std::string_view Rows(size_t begin, size_t end) const {
    return {data_.get() + starts_[begin], starts_[end] - starts_[begin]};
  }

 private:
  [[gnu::noinline]] void Grow(size_t more) {
    const size_t size = end_ - data_.get();
    const size_t capacity = 2 * size + more;
    auto grown = std::make_unique_for_overwrite<char[]>(capacity);
    if (size > 0) std::memcpy(grown.get(), data_.get(), size);
    data_ = std::move(grown);
    end_ = data_.get() + size;
    limit_ = data_.get() + capacity;
  }

  std::unique_ptr<char[]> data_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
  std::vector<size_t> starts_ = {0};
};

}  // namespace nq::formats
