#include "formats/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace nq::formats {
namespace {

constexpr std::string_view kDataErrorLead = "Error while reading data";

}  // namespace

const ReadableFormat& ReadableFormat::Of(SourceFormat format) {
  const std::vector<ReadableFormat>& all = Registered<ReadableFormat>::All();
  return all.at(std::ranges::find(all, format, &ReadableFormat::format) - all.begin());
}

void FillDefaults(const Schema& schema, const std::vector<Block::Cell>& cells, const DefaultValues& defaults,
                  engine::Batch& batch) {
  std::map<size_t, std::vector<size_t>> rows_by_column;
  for (const Block::Cell& cell : cells) rows_by_column[cell.column].push_back(cell.row);
  for (const auto& [column, rows] : rows_by_column) {
    const std::vector<Value> values = defaults(schema[column], rows.size());
    engine::VectorWriter writer = batch.writer(column);
    for (size_t i = 0; i < rows.size(); ++i) writer.SetValue(rows[i], values[i]);
  }
}

Error DataError(std::string_view message, const std::string& uri) {
  return {
      Reason::kInvalid,
      fmt::format("{}, error message: {}{}{}", kDataErrorLead, message, uri.empty() ? "" : " File: ", uri),
      uri};
}

std::string_view AfterDataErrorLead(std::string_view message) {
  return message.substr(kDataErrorLead.size());
}

}  // namespace nq::formats
