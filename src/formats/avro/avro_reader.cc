#include <fmt/format.h>
#include <algorithm>
#include <deque>

#include "base/limits.h"
#include "formats/avro/avro_decoder.h"
#include "formats/bytes/compression.h"
#include "formats/bytes/text_stream.h"
#include "formats/format.h"

namespace nq::formats {
namespace {

constexpr std::string_view kMagic = "Obj\x01";
constexpr size_t kSyncBytes = 16;
constexpr size_t kLongBytes = 10;
// A task takes blocks until it has this many rows or bytes.
constexpr size_t kTaskRows = 4 * engine::Batch::kCapacity;
constexpr size_t kTaskFileBytes = limits::kMiB;

struct AvroBlock {
  size_t rows;
  std::string bytes;
};

// Reads an object container file: its header, and then its blocks in order.
class Container {
 public:
  explicit Container(const InputFile& file) : file_(file.open()) {
    if (file_->Read(0, kMagic.size()) != kMagic) {
      throw Invalid("The Apache Avro library failed to parse the header: the file is not an Avro file.");
    }
    offset_ = kMagic.size();
    std::string schema;
    while (int64_t entries = Long()) {
      if (entries < 0) Long();
      for (; entries != 0; entries += entries < 0 ? 1 : -1) {
        const std::string key = Bytes();
        const std::string value = Bytes();
        if (key == "avro.schema") schema = value;
        if (key == "avro.codec") SetCodec(value);
      }
    }
    sync_ = Take(kSyncBytes);
    type_ = AvroType::Parse(schema);
  }

  const AvroType& type() const { return type_; }
  Compression codec() const { return codec_; }

  std::optional<AvroBlock> Next() {
    if (offset_ == file_->size()) return std::nullopt;
    AvroBlock block{static_cast<size_t>(Long()), Bytes()};
    if (block.rows > limits::kAvroBlockBytes || Take(kSyncBytes) != sync_) throw AvroCursor::Corrupt();
    return block;
  }

 private:
  void SetCodec(const std::string& name) {
    const std::optional<Compression> codec = AvroCodecNamed(name);
    if (!codec) throw Invalid(fmt::format("The Avro codec '{}' is not supported.", Excerpt(name)));
    codec_ = *codec;
  }

  int64_t Long() {
    const std::string bytes = file_->Read(offset_, kLongBytes);
    AvroCursor cursor(bytes);
    const int64_t value = cursor.Long();
    offset_ += static_cast<int64_t>(bytes.size() - cursor.left());
    return value;
  }

  std::string Take(int64_t count) {
    if (count < 0 || count > file_->size() - offset_) throw AvroCursor::Corrupt();
    if (static_cast<size_t>(count) > limits::kAvroBlockBytes) {
      throw Invalid(
          fmt::format("An Avro block is larger than the limit of {} bytes.", limits::kAvroBlockBytes));
    }
    return file_->Read(std::exchange(offset_, offset_ + count), count);
  }

  std::string Bytes() { return Take(Long()); }

  std::shared_ptr<stores::ObjectReader> file_;
  int64_t offset_ = 0;
  Compression codec_ = Compression::kNone;
  std::string sync_;
  AvroType type_;
};

struct AvroFile {
  AvroFile(const InputFile& file, const Schema& columns, const AvroDefaults& defaults,
           const ReadOptions& options)
      : container(file), decoder(container.type(), columns, defaults, options) {}

  Container container;
  const AvroRowDecoder decoder;
};

// Some blocks of a file, and how far they have been decoded.
class Stretch {
 public:
  Stretch(std::shared_ptr<const AvroFile> file, std::deque<AvroBlock> blocks, const std::vector<Type>& types)
      : file_(std::move(file)), blocks_(std::move(blocks)), types_(types) {}

  static Block Decode(const std::shared_ptr<Stretch>& stretch) {
    Block block;
    for (size_t bytes = 0; bytes < kTaskBytes && stretch->HasRow();) {
      bytes += stretch->Fill(block.batches.emplace_back(stretch->types_));
    }
    if (stretch->HasRow()) block.rest = [stretch] { return Decode(stretch); };
    return block;
  }

 private:
  // Unpacks the next block if need be.
  bool HasRow() {
    for (; rows_left_ == 0; blocks_.pop_front()) {
      if (cursor_.left() > 0) throw AvroCursor::Corrupt();
      if (blocks_.empty()) return false;
      auto bytes = DecompressAvroBlock(file_->container.codec(), blocks_.front().bytes, limits::kValueBytes);
      if (!bytes) {
        throw Invalid(
            fmt::format("An Avro block is corrupt, or unpacks to more than {} bytes.", limits::kValueBytes));
      }
      rows_left_ = blocks_.front().rows;
      if (rows_left_ > bytes->size()) throw AvroCursor::Corrupt();
      bytes_ = std::make_shared<const std::string>(*std::move(bytes));
      cursor_ = AvroCursor(*bytes_);
    }
    return true;
  }

  // Returns about how much memory the rows take.
  size_t Fill(engine::Batch& batch) {
    std::vector<engine::VectorWriter> writers;
    writers.reserve(types_.size());
    for (size_t column = 0; column < types_.size(); ++column) writers.push_back(batch.writer(column));
    batch.Keep(file_);
    size_t rows = 0;
    size_t bytes = 0;
    for (const std::string* kept = nullptr; rows < engine::Batch::kCapacity && bytes < kTaskBytes && HasRow();
         --rows_left_) {
      if (std::exchange(kept, bytes_.get()) != bytes_.get()) batch.Keep(bytes_);
      const size_t before = cursor_.left();
      file_->decoder.Decode(cursor_, writers, rows++);
      bytes += before - cursor_.left();
    }
    batch.set_rows(rows);
    return bytes + rows * types_.size() * sizeof(int64_t);
  }

  const std::shared_ptr<const AvroFile> file_;
  std::deque<AvroBlock> blocks_;
  const std::vector<Type>& types_;
  std::shared_ptr<const std::string> bytes_;
  AvroCursor cursor_{""};
  size_t rows_left_ = 0;
};

AvroDefaults DefaultsOf(const InputFiles& input) {
  const auto has_bytes = [](const InputFile& file) { return file.size > 0; };
  if (!input.reference && std::ranges::count_if(input.files, has_bytes) < 2) return {};
  const InputFile& file = input.schema_file();
  return InFile(file, [&] { return AvroDefaults(Container(file).type()); });
}

class Avro final : public Format {
 public:
  Avro(const InputFiles& input, const ReadOptions& options)
      : options_(options),
        columns_(ColumnsToRead(options,
                               [&] {
                                 const InputFile& file = input.schema_file();
                                 return InFile(
                                     file, [&] { return SchemaFromAvro(Container(file).type(), options); });
                               })),
        defaults_(DefaultsOf(input)) {}

  const Schema& columns() const override { return columns_; }

  BlockCutter Open(const InputFile& file, const std::vector<Type>& types) override {
    return [avro = std::make_shared<AvroFile>(file, columns_, defaults_, options_), &types]() -> BlockTask {
      std::deque<AvroBlock> blocks;
      for (size_t rows = 0, bytes = 0; rows < kTaskRows && bytes < kTaskFileBytes;) {
        std::optional<AvroBlock> block = avro->container.Next();
        if (!block) break;
        rows += block->rows;
        bytes += block->bytes.size() + kSyncBytes;
        blocks.push_back(std::move(*block));
      }
      if (blocks.empty()) return {};
      return [stretch = std::make_shared<Stretch>(avro, std::move(blocks), types)] {
        return Stretch::Decode(stretch);
      };
    };
  }

 private:
  const ReadOptions& options_;
  const Schema columns_;
  const AvroDefaults defaults_;
};

std::unique_ptr<Format> AvroFormat(const InputFiles& input, const ReadOptions& options) {
  return std::make_unique<Avro>(input, options);
}

const Registered<ReadableFormat> kAvroReading({SourceFormat::kAvro, AvroFormat});

}  // namespace

}  // namespace nq::formats
