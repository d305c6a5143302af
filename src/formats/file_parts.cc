#include "formats/file_parts.h"

#include <algorithm>
#include <numeric>

namespace nq::formats {
namespace {

// The engine copies a part once more unless it fills one of its row groups, of 122,880 rows.
constexpr double kLeastRows = 150'000;
// Storing rows is about this share of a load's work, and one thread does no more than that without parts.
constexpr double kLargestShare = 0.6;

// The files as one run of bytes, in which a task's share of its file is its share of the rows.
class Ruler {
 public:
  struct Mark {
    TaskPosition position;
    double offset;
    double rows_per_byte;
  };

  Ruler(std::vector<InputFile>& files, const IndexedFormat& format) : files_(files), format_(format) {
    for (const InputFile& file : files) ends_.push_back(total_ += static_cast<double>(file.size));
  }

  double total() const { return total_; }

  // The start of the task that is nearest to `offset`, which is less than total().
  Mark Nearest(double offset) {
    const size_t index = std::ranges::upper_bound(ends_, offset) - ends_.begin();
    InputFile& file = files_[index];
    const std::vector<int64_t> tasks = InFile(file, [&] {
      file.open = [reader = file.open()] { return reader; };
      return format_.RowsOfTasks(file);
    });
    const auto size = static_cast<double>(file.size);
    Mark mark{{index, 0}, ends_[index] - size, std::accumulate(tasks.begin(), tasks.end(), 0.0) / size};
    if (mark.rows_per_byte <= 0) return mark;
    for (const int64_t rows : tasks) {
      const double bytes = static_cast<double>(rows) / mark.rows_per_byte;
      if (mark.offset + bytes / 2 > offset) break;
      mark.offset += bytes;
      ++mark.position.task;
    }
    return mark;
  }

 private:
  std::vector<InputFile>& files_;
  const IndexedFormat& format_;
  std::vector<double> ends_;
  double total_ = 0;
};

}  // namespace

std::vector<TaskPosition> CutIntoParts(std::vector<InputFile>& files, const IndexedFormat& format,
                                       size_t count) {
  Ruler ruler(files, format);
  const double total = ruler.total();
  if (count < 2 || total == 0) return {};
  const double least_bytes = kLeastRows / std::max(ruler.Nearest(total / 2).rows_per_byte, 1 / total);
  const auto parts = static_cast<size_t>(std::min(static_cast<double>(count), total / least_bytes));
  std::vector<TaskPosition> cuts;
  double start = 0;
  double largest = 0;
  for (size_t part = 1; part < parts; ++part) {
    const Ruler::Mark mark = ruler.Nearest(total * static_cast<double>(part) / static_cast<double>(parts));
    if (mark.offset <= start || (!cuts.empty() && mark.position <= cuts.back())) continue;
    cuts.push_back(mark.position);
    largest = std::max(largest, mark.offset - start);
    start = mark.offset;
  }
  if (std::max(largest, total - start) > kLargestShare * total) cuts.clear();
  return cuts;
}

}  // namespace nq::formats
