#include "formats/storage_api/appended_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "formats/bytes/text_stream.h"
#include "formats/cells/typed_values.h"

namespace nq::formats {
namespace {

// Kept: row errors of an append, the first ones
constexpr size_t kListedRowFaults = 1'000;

}  // namespace

std::optional<engine::Batch> AppendedRows::Next() {
  while (next_ < rows_ && faults_.size() < kListedRowFaults) {
    const int64_t first = next_;
    next_ = std::min<int64_t>(rows_, first + engine::Batch::kCapacity);
    std::optional<engine::Batch> batch = Decode(first, next_ - first);
    for (int64_t row = first; batch && check_ && row < next_; ++row)
      TryRow(row, [&] { check_(*batch, row - first); });
    if (faults_.empty()) return batch;
  }
  if (faults_.empty()) return std::nullopt;
  throw Invalid(
      "Errors found while processing rows. Please refer to the row_errors field for details. The list may "
      "not "
      "be complete because of the size limitations.");
}

void AppendedRows::TryRow(int64_t index, const std::function<void()>& decode) {
  if (faults_.size() == kListedRowFaults) return;
  try {
    decode();
  } catch (const Error& error) {
    if (error.reason != Reason::kInvalid) throw;
    faults_.push_back({index, error.message});
  }
}

ExtraFields::ExtraFields(const std::vector<std::string>& paths)
    : Error(Invalid(fmt::format("Input schema has more fields than BigQuery schema, extra fields: '{}'",
                                Excerpt(Join(paths, ","))))) {}

Schema ColumnsNamed(const Schema& table, const std::vector<std::string>& names, const std::string& parent) {
  std::unordered_map<std::string, const Field*> unmatched;
  for (const Field& field : table) unmatched.emplace(AsciiLower(field.name), &field);
  Schema columns;
  std::vector<std::string> extra;
  for (const std::string& name : names) {
    if (const auto match = unmatched.extract(AsciiLower(name))) {
      columns.push_back(*match.mapped());
    } else {
      extra.push_back(ChildPath(parent, name));
    }
  }
  if (!extra.empty()) throw ExtraFields(extra);
  for (const auto& [name, field] : unmatched) {
    if (field->mode == Mode::kRequired && field->default_expression.empty())
      throw Invalid("Input schema lacks the required field " + ChildPath(parent, field->name));
  }
  if (columns.empty())
    throw Invalid(fmt::format("Input schema has no fields{}{}", parent.empty() ? "" : " in ", parent));
  return columns;
}

void CheckRange(const engine::VectorReader& ranges, size_t row, TypeKind element, const std::string& path) {
  const Value start = ranges.field(0).GetValue(row, element);
  const Value end = ranges.field(1).GetValue(row, element);
  if (!start.is_null() && !end.is_null() && start.int64() >= end.int64())
    throw Invalid(fmt::format("Field '{}': the start of a RANGE must be before its end.", path));
}

Error RequiredFieldMissing(const std::string& path) {
  return Invalid(fmt::format("Field value of {} cannot be empty.", path));
}

}  // namespace nq::formats
