#pragma once

#include <cstdint>
#include <vector>

#include "engine/batch.h"
#include "model/names.h"
#include "storage/table.h"
#include "types/schema.h"
#include "warehouse/operation.h"

namespace nq::warehouse {

// The rows of a write stream that are not in its table yet. They are in physical tables that the catalog does
// not name, and so go with the last copy of this object, or with the server. A copy may be changed and then
// dropped with its transaction.
class HeldRows {
 public:
  // Adds rows from `offset` on, with the table's defaults and rules applied, and returns their number.
  int64_t Add(Operation& operation, const Table& table, engine::BatchSource& rows, int64_t offset);
  // Moves the rows from `begin` up to `end` into the table.
  void Release(Operation& operation, const TableName& table, int64_t begin, int64_t end);

 private:
  struct Segment {
    Schema columns;
    Table rows;  // the columns, and then each row's offset
    int64_t begin = 0;
    int64_t end = 0;
  };

  std::vector<Segment> segments_;
};

}  // namespace nq::warehouse
