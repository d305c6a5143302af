#include "sql/functions/geography/cells.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "sql/functions/geography/arguments.h"

namespace nq::sql {
namespace {

// The bits below a cell's lowest set one are those that differ among the cells in it.
int64_t HalfWidth(int64_t cell) { return (cell & -cell) - 1; }

std::vector<int64_t> Cells(Wkb wkb, double distance) {
  constexpr double kAroundTheEarth = 2.1e7;
  // Empty geographies equal each other, so they share a cell.
  if (IsEmpty(wkb)) return {1};
  // The margin is for distances on the spheroid, and for what rounding has parted.
  const double reach = distance > 0 ? std::min(distance * 1.01, kAroundTheEarth) + 0.001 : 0.001;
  const std::optional<geo::Point> point = AsPoint(wkb);
  return point ? geo::TheSphere().CellsAround(*point, reach) : RegionOf(wkb)->CellsAround(reach);
}

int64_t FirstShared(List<int64_t> cells, List<int64_t> others) {
  int64_t first = INT64_MAX;
  for (size_t i = 0; i < cells.size(); ++i) {
    for (size_t j = 0; j < others.size(); ++j) {
      const int64_t start = std::max(cells[i] - HalfWidth(cells[i]), others[j] - HalfWidth(others[j]));
      const int64_t end = std::min(cells[i] + HalfWidth(cells[i]), others[j] + HalfWidth(others[j]));
      if (start <= end) first = std::min(first, start);
    }
  }
  return first;
}

const Kernel kCells("cells_within", {kGeography, kFloat64}, Type::Array(kInt64), EachRow(Cells));
const Kernel kFirstShared("first_shared_cell", {Type::Array(kInt64), Type::Array(kInt64)}, kInt64,
                          EachRow(FirstShared));

}  // namespace

std::string CellsWithin(const std::string& geography, const std::string& distance, bool may_fail) {
  std::string cells = kCells({geography, distance});
  if (!may_fail) return cells;
  std::vector<int64_t> faces;
  for (uint64_t face = 0; face < 6; ++face) faces.push_back(static_cast<int64_t>((2 * face + 1) << 60));
  return fmt::format("coalesce(TRY(coalesce({}, [])), [{}]::BIGINT[])", cells, fmt::join(faces, ", "));
}

std::string CellStart(const std::string& cell) { return fmt::format("({0} - (({0} & -{0}) - 1))", cell); }
std::string CellEnd(const std::string& cell) { return fmt::format("({0} + (({0} & -{0}) - 1))", cell); }

std::string FirstSharedStart(const std::string& cells, const std::string& others) {
  return kFirstShared({cells, others});
}

}  // namespace nq::sql
