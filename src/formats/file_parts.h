#pragma once

#include <compare>
#include <cstddef>
#include <vector>

#include "formats/format.h"

namespace nq::formats {

// Where one of a format's tasks starts among the files.
struct TaskPosition {
  size_t file = 0;
  size_t task = 0;

  auto operator<=>(const TaskPosition&) const = default;
};

// Where to cut the files into at most `count` parts of about one size, in order. Nowhere, if the parts would
// be too small or too uneven to gain from a thread each. A file that is looked into stays open in `files`, as
// opening it may be a download.
std::vector<TaskPosition> CutIntoParts(std::vector<InputFile>& files, const IndexedFormat& format,
                                       size_t count);

}  // namespace nq::formats
