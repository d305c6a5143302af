#pragma once

#include <optional>
#include <vector>

#include "cli/seeds/column.h"
#include "cli/seeds/csv_rows.h"

namespace nq::cli {

// Finds rows of a CSV seed that are as wide as its data but are none: another header, or totals. Either would
// load as a row, and may turn columns into text. The calls throw Invalid, naming the line.
class StrayRows {
 public:
  explicit StrayRows(size_t width) : sums_(width) {}

  // Takes the rows below the header, in order.
  void See(const SeedRow& row);
  void Finish();

 private:
  void CheckSuspect() const;
  void CheckLastRow() const;

  int64_t rows_ = 0;
  // A row of words at the top or after an empty row, and the first rows below it.
  std::optional<SeedRow> suspect_;
  std::vector<SeedColumn> below_;
  size_t rows_below_ = 0;
  // These leave out the last row.
  std::optional<SeedRow> last_;
  std::vector<double> sums_;
  SeedColumn first_column_;
  bool first_column_has_gaps_ = false;
};

// Whether the text alone would give a column a type, or is a code of digits.
bool IsValue(std::string_view text);

}  // namespace nq::cli
