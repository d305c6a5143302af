#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>

#include "stores/object.h"

// Arrow reads ORC's timestamps as 64 bits of nanoseconds, which wrap round outside the years 1677 to 2262. So
// they are read a second time, with the ORC library itself. Its exceptions pass through.
namespace nq::formats {

// The fields, with timestamps in microseconds at every depth.
arrow::FieldVector WithMicroseconds(const arrow::FieldVector& fields);

class OrcTimestamps {
 public:
  // For batches of the same size as Arrow's.
  OrcTimestamps(std::shared_ptr<stores::ObjectReader> file, int64_t batch_rows);
  ~OrcTimestamps();

  // Overwrites the timestamps of Arrow's next batch with microseconds.
  void Correct(const arrow::RecordBatch& rows);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nq::formats
