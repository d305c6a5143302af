#include "engine/stored_rows.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "base/limits.h"

// A block is its columns one after another. A column is a flag and, if that is set, a NULL mark a row, and
// then: its values, if they have a fixed width; a length and bytes for each string; the columns of a struct's
// fields; or the entries of an array, the number of elements, and their column.
namespace nq::engine {
namespace {

size_t FixedWidth(TypeKind kind) {
  switch (kind) {
    case TypeKind::kBool:
      return sizeof(bool);
    case TypeKind::kDate:
      return sizeof(int32_t);
    case TypeKind::kInt64:
    case TypeKind::kFloat64:
    case TypeKind::kTime:
    case TypeKind::kDatetime:
    case TypeKind::kTimestamp:
      return sizeof(int64_t);
    case TypeKind::kNumeric:
      return sizeof(Numeric);
    case TypeKind::kInterval:
      return sizeof(Interval);
    default:
      return 0;
  }
}

std::vector<Type> PartsOf(const Type& type) {
  if (type.is(TypeKind::kRange)) return {type.element(), type.element()};
  std::vector<Type> parts;
  for (const StructField& field : type.fields()) parts.push_back(field.type);
  return parts;
}

bool HasParts(const Type& type) { return type.is(TypeKind::kStruct) || type.is(TypeKind::kRange); }

template <typename T>
void Put(T value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string_view TakeBytes(std::string_view& in, size_t count) {
  const std::string_view bytes = in.substr(0, count);
  in.remove_prefix(count);
  return bytes;
}

template <typename T>
T Take(std::string_view& in) {
  T value;
  std::memcpy(&value, TakeBytes(in, sizeof value).data(), sizeof value);
  return value;
}

// Packs the rows in `runs`. Elements that no array refers to may be uninitialised, so they are never read.
void Pack(const VectorReader& vector, const Type& type, const std::vector<ListEntry>& runs,
          std::string& out) {
  const auto each_row = [&runs](auto visit) {
    for (const ListEntry& run : runs) {
      for (size_t row = run.offset; row < run.offset + run.length; ++row) visit(row);
    }
  };
  Put(vector.may_have_nulls(), out);
  if (vector.may_have_nulls()) each_row([&](size_t row) { Put(vector.IsNull(row), out); });
  if (const size_t width = FixedWidth(type.kind())) {
    for (const ListEntry& run : runs)
      out.append(static_cast<const char*>(vector.data()) + run.offset * width, run.length * width);
  } else if (HasParts(type)) {
    size_t index = 0;
    for (const Type& part : PartsOf(type)) Pack(vector.field(index++), part, runs, out);
  } else if (type.is(TypeKind::kArray)) {
    std::vector<ListEntry> lists;
    size_t elements = 0;
    each_row([&](size_t row) {
      const size_t length =
          lists.emplace_back(vector.IsNull(row) ? ListEntry{} : vector.Get<ListEntry>(row)).length;
      Put(ListEntry{std::exchange(elements, elements + length), length}, out);
    });
    Put(elements, out);
    if (elements > 0) Pack(vector.elements(), type.element(), lists, out);
  } else {
    each_row([&](size_t row) {
      const std::string_view text = vector.IsNull(row) ? "" : vector.Get<std::string_view>(row);
      Put(static_cast<uint32_t>(text.size()), out);
      out += text;
    });
  }
}

// Of a column of `rows` rows, writes `count` from `first`.
void Unpack(std::string_view& in, const Type& type, size_t rows, size_t first, size_t count,
            VectorWriter vector) {
  const std::string_view nulls = TakeBytes(in, Take<bool>(in) ? rows : 0);
  if (const size_t width = FixedWidth(type.kind())) {
    TakeBytes(in, rows * width).copy(static_cast<char*>(vector.data()), count * width, first * width);
  } else if (HasParts(type)) {
    size_t index = 0;
    for (const Type& part : PartsOf(type)) Unpack(in, part, rows, first, count, vector.field(index++));
    for (size_t row = 0; index == 0 && row < count; ++row) vector.field(0).SetNull(row);
  } else if (type.is(TypeKind::kArray)) {
    const std::string_view entries = TakeBytes(in, rows * sizeof(ListEntry));
    const auto elements = Take<size_t>(in);
    vector.AppendList(0, elements);
    entries.copy(static_cast<char*>(vector.data()), count * sizeof(ListEntry), first * sizeof(ListEntry));
    if (elements > 0) Unpack(in, type.element(), elements, 0, elements, vector.elements());
  } else {
    for (size_t row = 0; row < rows; ++row) {
      const std::string_view text = TakeBytes(in, Take<uint32_t>(in));
      if (row >= first && row < first + count) vector.SetBorrowed(row - first, text);
    }
  }
  for (size_t row = first; !nulls.empty() && row < first + count; ++row) {
    if (nulls[row] != 0) vector.SetNull(row - first);
  }
}

}  // namespace

class StoredRows::Reader final : public BatchSource {
 public:
  Reader(std::shared_ptr<const StoredRows> stored, int64_t first, int64_t end)
      : stored_(std::move(stored)), types_(TypesOf(stored_->schema_)), next_(first), end_(end) {}

  const Schema& schema() const override { return stored_->schema_; }

  std::optional<Batch> Next() override {
    if (next_ >= end_) return std::nullopt;
    const std::vector<Block>& blocks = stored_->blocks_;
    const auto after = std::partition_point(blocks.begin(), blocks.end(),
                                            [this](const Block& block) { return block.first_row <= next_; });
    const Block& block = after[-1];
    const int64_t block_end = block.first_row + block.rows;
    const auto bytes = std::make_shared<const std::string>(
        stored_->file_ ? stored_->file_->Read(block.offset, block.length)
                       : stored_->memory_.substr(block.offset, block.length));
    Batch batch(types_);
    batch.Keep(bytes);
    batch.set_rows(std::min(block_end, end_) - next_);
    std::string_view in = *bytes;
    for (size_t i = 0; i < types_.size(); ++i) {
      Unpack(in, types_[i], block_end - block.first_row, next_ - block.first_row, batch.rows(),
             batch.writer(i));
    }
    next_ += static_cast<int64_t>(batch.rows());
    return batch;
  }

 private:
  std::shared_ptr<const StoredRows> stored_;
  std::vector<Type> types_;
  int64_t next_;
  int64_t end_;
};

std::string PackBlock(std::span<const VectorReader> columns, const std::vector<Type>& types, size_t rows) {
  std::string packed;
  for (size_t i = 0; i < types.size(); ++i) Pack(columns[i], types[i], {{0, rows}}, packed);
  return packed;
}

StoredRows::StoredRows(Schema schema, size_t bytes_in_memory)
    : schema_(std::move(schema)), bytes_in_memory_(bytes_in_memory) {}

StoredRows::StoredRows(BatchSource& source) : StoredRows(source.schema(), limits::kResultBytesInMemory) {
  const std::vector<Type> types = TypesOf(schema_);
  while (const auto batch = source.Next()) {
    std::vector<VectorReader> columns;
    for (size_t i = 0; i < types.size(); ++i) columns.push_back(batch->reader(i));
    AddBlock(PackBlock(columns, types, batch->rows()), batch->rows());
  }
  memory_.shrink_to_fit();
}

int64_t StoredRows::AddBlock(std::string_view packed, size_t rows) {
  if (!file_ && memory_.size() + packed.size() > bytes_in_memory_) {
    auto file = std::make_unique<TempFile>();
    file->Append(memory_);
    file_ = std::move(file);
    std::string().swap(memory_);
  }
  const Block block{rows_, static_cast<int64_t>(rows), file_ ? file_->size() : std::ssize(memory_),
                    packed.size()};
  if (file_) {
    file_->Append(packed);
  } else {
    memory_ += packed;
  }
  blocks_.push_back(block);
  rows_ += block.rows;
  return std::ssize(blocks_) - 1;
}

void StoredRows::Reorder(const std::vector<int64_t>& order) {
  if (order.size() != blocks_.size()) throw Internal("a block of rows has no place in the result");
  const std::vector<Block> arrived = std::exchange(blocks_, {});
  for (int64_t row = 0; const int64_t number : order) {
    Block& block = blocks_.emplace_back(arrived.at(number));
    block.first_row = std::exchange(row, row + block.rows);
  }
  memory_.shrink_to_fit();
}

std::unique_ptr<BatchSource> StoredRows::Read(int64_t first, int64_t count) const {
  first = std::min(first, rows_);
  return std::make_unique<Reader>(shared_from_this(), first, first + std::min(count, rows_ - first));
}

}  // namespace nq::engine
