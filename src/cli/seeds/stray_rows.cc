#include "cli/seeds/stray_rows.h"

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "types/text_form.h"

namespace nq::cli {
namespace {

Error Stray(const SeedRow& row, const std::string& what) {
  return row.Fault("the row looks like " + what +
                   ". Remove it or, if it is data, declare the table in an earlier seed");
}

// 0 for what is no number.
double NumberIn(const SeedCell& cell) {
  const std::string_view text = TrimSpace(cell.text);
  if (text.find_first_of("0123456789") > 1) return 0;
  std::optional<std::string> plain = PlainNumber(text, '.');
  if (!plain) plain = PlainNumber(text, ',');
  return plain ? ParseFloat64(*plain).value_or(0) : 0;
}

bool IsRowOfNames(const SeedRow& row, size_t width) {
  // In a single column, "A1" above numbers is likelier a code.
  if (width == 1 && row.cells[0].text.find_first_of("0123456789") != std::string::npos) return false;
  return std::ranges::none_of(row.cells, [](const SeedCell& cell) {
    const std::string_view text = TrimSpace(cell.text);
    return text.find_first_of("0123456789") == 0 || IsValue(text);
  });
}

}  // namespace

bool IsValue(std::string_view text) {
  SeedColumn alone;
  alone.See(text, 1);
  return alone.is_typed() ||
         (!text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos);
}

void StrayRows::See(const SeedRow& row) {
  const size_t width = sums_.size();
  if ((rows_++ == 0 || row.follows_empty_row) && IsRowOfNames(row, width)) {
    CheckSuspect();
    suspect_ = row;
    below_.assign(width, {});
    rows_below_ = 0;
  } else if (suspect_ && rows_below_++ < limits::kAutodetectRows) {
    for (size_t i = 0; i < width; ++i) below_[i].See(TrimSpace(row.cells[i].text), row.line);
  }
  if (last_) {
    for (size_t i = 1; i < width; ++i) sums_[i] += NumberIn(last_->cells[i]);
    first_column_.See(TrimSpace(last_->cells[0].text), last_->line);
    first_column_has_gaps_ = first_column_has_gaps_ || last_->cells[0].value().empty();
  }
  last_ = row;
}

void StrayRows::Finish() {
  CheckSuspect();
  if (rows_ > 2) CheckLastRow();
}

void StrayRows::CheckSuspect() const {
  for (size_t i = 0; suspect_ && i < below_.size(); ++i) {
    if (below_[i].is_typed() && !below_[i].Takes(TrimSpace(suspect_->cells[i].text)))
      throw Stray(*suspect_, "a second header");
  }
}

// Two of three signs make totals: the word, a first cell unlike those above it, and a sum.
void StrayRows::CheckLastRow() const {
  const std::string label = AsciiLower(TrimSpace(last_->cells[0].text));
  const bool says_so = label.starts_with("total") || label.ends_with(" total") || label == "sum";
  const bool stands_out =
      label.empty() ? !first_column_has_gaps_ : first_column_.is_typed() && !first_column_.Takes(label);
  bool adds_up = false;
  for (size_t i = 1; i < sums_.size(); ++i) {
    constexpr double kRounding = 1e-9;
    adds_up = adds_up || (sums_[i] != 0 && std::abs(NumberIn(last_->cells[i]) / sums_[i] - 1) < kRounding);
  }
  if ((says_so && stands_out) || (adds_up && (says_so || stands_out))) throw Stray(*last_, "totals");
}

}  // namespace nq::cli
