#include "cli/seeds/csv_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/client/files.h"

namespace nq::cli {
namespace {

std::string EncodingOfFile(const stores::ObjectReader& file) {
  return EncodingOf(file.Read(0, sizeof(char32_t)));
}

// Excel's way to name the separator.
std::optional<char> NamedSeparator(std::string_view line) {
  if (line.size() != 5 || !EqualsIgnoreCase(line.substr(0, 4), "sep=")) return std::nullopt;
  return line.back();
}

// Takes a cell's text from after its opening quote, and returns false if there is no closing one.
bool TakeQuoted(std::string_view& rest, std::string& text) {
  for (size_t quote = 0; (quote = rest.find('"')) != std::string_view::npos; rest.remove_prefix(1)) {
    text += rest.substr(0, quote);
    rest.remove_prefix(quote + 1);
    if (!rest.starts_with('"')) return true;
    text += '"';
  }
  return false;
}

// Unlike a load, allows spaces around quotes.
void CutIntoCells(std::string_view rest, char separator, SeedRow& row) {
  for (; row.cells.size() <= limits::kColumns; rest.remove_prefix(1)) {
    SeedCell& cell = row.cells.emplace_back();
    const size_t start = rest.find_first_not_of(' ');
    cell.quoted = start != std::string_view::npos && rest[start] == '"';
    if (cell.quoted) rest.remove_prefix(start + 1);
    if (cell.quoted && !TakeQuoted(rest, cell.text)) {
      row.fault = "a quote is not closed";
      return;
    }
    const std::string_view bare = rest.substr(0, rest.find(separator));
    if (cell.quoted && !TrimSpace(bare).empty()) {
      row.fault = "text follows a closing quote; within quotes, write a quote as two";
      return;
    }
    if (!cell.quoted) cell.text = bare;
    rest.remove_prefix(bare.size());
    if (rest.empty()) return;
  }
  row.fault = fmt::format("there are more than {} cells", limits::kColumns);
}

}  // namespace

std::string_view SeedCell::value() const { return quoted ? text : TrimSpace(text); }

size_t SeedRow::filled_width() const {
  size_t width = cells.size();
  while (width > 0 && cells[width - 1].value().empty()) --width;
  return width;
}

Error SeedRow::Fault(std::string_view problem) const {
  return Invalid(fmt::format("line {}: {}.", line, problem));
}

SeedRows::SeedRows(const std::shared_ptr<stores::ObjectReader>& file, char separator)
    : separator_(separator),
      reader_(file, EncodingOfFile(*file), formats::QuotedFields{'"', std::string(1, separator)}) {}

std::optional<SeedRow> SeedRows::Next() {
  for (bool follows_empty_row = false;; follows_empty_row = true) {
    if (!block_ || next_ == block_->records.size()) {
      block_ = reader_.Next();
      next_ = 0;
      if (!block_) return std::nullopt;
    }
    const formats::TextBlock::Record& record = block_->records[next_++];
    std::string_view text = block_->text(record);
    // Files that were joined end to end have a mark each.
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    if (!IsValidUtf8(text) || text.find('\0') != std::string_view::npos)
      throw Invalid(
          fmt::format("line {}: the text is not UTF-8. Save the file with the encoding UTF-8.", record.line));
    if (record.line == 1 && NamedSeparator(text)) continue;
    SeedRow row{.line = record.line, .follows_empty_row = follows_empty_row};
    CutIntoCells(text, separator_, row);
    // A lone pair of quotes is how a file of one column says that a value is missing.
    if (row.filled_width() > 0 || !row.fault.empty() || (row.cells.size() == 1 && row.cells[0].quoted))
      return row;
  }
}

UsualWidth::UsualWidth(const std::vector<SeedRow>& all) {
  std::map<size_t, size_t> counts;
  for (const SeedRow& row : all) counts[row.cells.size()] += row.fault.empty() ? 1 : 0;
  for (const auto& [width, count] : counts) {
    if (count > 0 && count >= rows) std::tie(cells, rows) = std::pair(width, count);
  }
}

std::vector<SeedRow> FirstRows(const std::shared_ptr<stores::ObjectReader>& file, char separator) {
  SeedRows all(file, separator);
  std::vector<SeedRow> rows;
  while (rows.size() < limits::kAutodetectRows) {
    std::optional<SeedRow> row = all.Next();
    if (!row) break;
    rows.push_back(*std::move(row));
  }
  return rows;
}

bool HasOnlyColumn(const std::shared_ptr<stores::ObjectReader>& file, const std::string& name) {
  const std::optional<SeedRow> first = SeedRows(file, kNoSeparator).Next();
  return first && EqualsIgnoreCase(first->cells[0].value(), name);
}

char SeparatorOf(const std::shared_ptr<stores::ObjectReader>& file) {
  if (const auto first = formats::TextBlockReader(file, EncodingOfFile(*file)).Next(1)) {
    if (const std::optional<char> named = NamedSeparator(first->text())) return *named;
  }
  // By the number of rows that each cuts alike, less those that it cuts into more.
  std::multimap<int64_t, char, std::greater<>> fitting;
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<SeedRow> rows = FirstRows(file, separator);
    const UsualWidth usual(rows);
    if (usual.cells < 2) continue;
    const auto is_wider = [&](const SeedRow& row) { return row.filled_width() > usual.cells; };
    fitting.emplace(static_cast<int64_t>(usual.rows) - std::ranges::count_if(rows, is_wider), separator);
  }
  if (fitting.empty()) return ',';
  const auto best = fitting.begin();
  if (const auto second = std::next(best); second != fitting.end() && second->first == best->first) {
    throw Invalid(
        fmt::format("its cells may be separated by {:?} or by {:?}. Say which in a first line such as sep={}",
                    best->second, second->second, best->second));
  }
  return best->second;
}

}  // namespace nq::cli
