#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "engine/batch.h"
#include "engine/vector.h"
#include "types/schema.h"
#include "types/value.h"

namespace nq::warehouse {

// Rows that are at hand one value at a time.
class BoxedRows final : public engine::BatchSource {
 public:
  using Cell = std::function<Value(size_t row, size_t column)>;

  BoxedRows(Schema schema, size_t count, Cell cell)
      : schema_(std::move(schema)), count_(count), cell_(std::move(cell)) {}

  const Schema& schema() const override { return schema_; }

  std::optional<engine::Batch> Next() override {
    const size_t count = std::min(count_ - next_, engine::Batch::kCapacity);
    if (count == 0) return std::nullopt;
    engine::Batch batch(TypesOf(schema_));
    for (size_t column = 0; column < schema_.size(); ++column) {
      engine::VectorWriter writer = batch.writer(column);
      for (size_t row = 0; row < count; ++row) writer.SetValue(row, cell_(next_ + row, column));
    }
    batch.set_rows(count);
    next_ += count;
    return batch;
  }

 private:
  Schema schema_;
  size_t count_;
  Cell cell_;
  size_t next_ = 0;
};

}  // namespace nq::warehouse
