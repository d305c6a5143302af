#include "formats/orc/orc_timestamps.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <list>
#include <orc/OrcFile.hh>
#include <stdexcept>
#include <utility>

#include "base/limits.h"
#include "types/civil.h"

namespace nq::formats {
namespace {

class OrcInput final : public orc::InputStream {
 public:
  explicit OrcInput(std::shared_ptr<stores::ObjectReader> file) : file_(std::move(file)) {}
  uint64_t getLength() const override { return file_->size(); }
  uint64_t getNaturalReadSize() const override { return limits::kMiB; }
  const std::string& getName() const override { return name_; }
  void read(void* out, uint64_t length, uint64_t offset) override {
    if (file_->ReadAt(static_cast<int64_t>(offset), length, static_cast<char*>(out)) != length)
      throw std::runtime_error("the file ends early");
  }

 private:
  const std::shared_ptr<stores::ObjectReader> file_;
  const std::string name_;
};

// These three list the timestamps of a type or a batch in the same order.
void ListTimestamps(const orc::Type& type, std::list<uint64_t>& ids) {
  if (type.getKind() == orc::TIMESTAMP || type.getKind() == orc::TIMESTAMP_INSTANT)
    ids.push_back(type.getColumnId());
  for (uint64_t i = 0; i < type.getSubtypeCount(); ++i) ListTimestamps(*type.getSubtype(i), ids);
}

void ListTimestamps(const orc::ColumnVectorBatch* batch,
                    std::vector<const orc::TimestampVectorBatch*>& found) {
  if (const auto* times = dynamic_cast<const orc::TimestampVectorBatch*>(batch)) {
    found.push_back(times);
  } else if (const auto* record = dynamic_cast<const orc::StructVectorBatch*>(batch)) {
    for (const orc::ColumnVectorBatch* field : record->fields) ListTimestamps(field, found);
  } else if (const auto* list = dynamic_cast<const orc::ListVectorBatch*>(batch)) {
    ListTimestamps(list->elements.get(), found);
  } else if (const auto* map = dynamic_cast<const orc::MapVectorBatch*>(batch)) {
    ListTimestamps(map->keys.get(), found);
    ListTimestamps(map->elements.get(), found);
  }
}

void ListTimestamps(const arrow::ArrayDataVector& arrays, std::vector<arrow::ArrayData*>& found) {
  for (const auto& array : arrays) {
    if (array->type->id() == arrow::Type::TIMESTAMP) found.push_back(array.get());
    ListTimestamps(array->child_data, found);
  }
}

std::shared_ptr<arrow::DataType> TypeWithMicroseconds(const std::shared_ptr<arrow::DataType>& type) {
  switch (type->id()) {
    case arrow::Type::TIMESTAMP:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case arrow::Type::STRUCT:
      return arrow::struct_(WithMicroseconds(type->fields()));
    case arrow::Type::LIST:
      return arrow::list(WithMicroseconds(type->fields())[0]);
    case arrow::Type::MAP:
      return std::make_shared<arrow::MapType>(WithMicroseconds(type->fields())[0]);
    default:
      return type;
  }
}

}  // namespace

arrow::FieldVector WithMicroseconds(const arrow::FieldVector& fields) {
  arrow::FieldVector changed;
  for (const auto& field : fields) changed.push_back(field->WithType(TypeWithMicroseconds(field->type())));
  return changed;
}

struct OrcTimestamps::State {
  std::unique_ptr<orc::Reader> file;
  std::unique_ptr<orc::RowReader> rows;  // null if the file has no timestamps
  std::unique_ptr<orc::ColumnVectorBatch> batch;
};

OrcTimestamps::OrcTimestamps(std::shared_ptr<stores::ObjectReader> file, int64_t batch_rows)
    : state_(std::make_unique<State>()) {
  state_->file = orc::createReader(std::make_unique<OrcInput>(std::move(file)), orc::ReaderOptions());
  std::list<uint64_t> ids;
  ListTimestamps(state_->file->getType(), ids);
  if (ids.empty()) return;
  state_->rows = state_->file->createRowReader(orc::RowReaderOptions().includeTypes(ids));
  state_->batch = state_->rows->createRowBatch(batch_rows);
}

OrcTimestamps::~OrcTimestamps() = default;

void OrcTimestamps::Correct(const arrow::RecordBatch& rows) {
  if (!state_->rows || rows.num_rows() == 0) return;
  std::vector<const orc::TimestampVectorBatch*> exact;
  std::vector<arrow::ArrayData*> wrapped;
  if (state_->rows->next(*state_->batch)) ListTimestamps(state_->batch.get(), exact);
  ListTimestamps(rows.column_data(), wrapped);
  const auto same_length = [](const auto* from, const auto* to) {
    return static_cast<int64_t>(from->numElements) >= to->length;
  };
  if (static_cast<int64_t>(state_->batch->numElements) != rows.num_rows() ||
      !std::ranges::equal(exact, wrapped, same_length))
    throw std::runtime_error("its timestamps do not line up with its rows");

  constexpr int64_t kFarSeconds = 1'000'000'000'000;  // out of range, and no overflow
  for (size_t column = 0; column < exact.size(); ++column) {
    const orc::TimestampVectorBatch& from = *exact[column];
    auto* micros = wrapped[column]->GetMutableValues<int64_t>(1);
    for (int64_t i = 0; i < wrapped[column]->length; ++i) {
      if (from.hasNulls && from.notNull.data()[i] == 0) continue;
      micros[i] = std::clamp(from.data.data()[i], -kFarSeconds, kFarSeconds) * kMicrosPerSecond +
                  from.nanoseconds.data()[i] / 1000;
    }
  }
}

}  // namespace nq::formats
