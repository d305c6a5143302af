#include "cli/seeds/csv.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/seeds/column.h"
#include "cli/seeds/csv_rows.h"
#include "transfer/formats/readers/csv_detect.h"
#include "transfer/formats/readers/text_stream.h"

namespace nq::cli {
namespace {

Error AtRow(const SeedRow& row, std::string_view problem) {
  return Invalid(fmt::format("line {}: {}.", row.line, problem));
}

Error NoHeader(const SeedRow& row, std::string_view evidence) {
  return AtRow(row,
               fmt::format("the file has no header: {}. Put the columns' names on its first line", evidence));
}

bool HasDigit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

// Whether the text alone would give a column a type, or is a code of digits.
bool IsValue(std::string_view text) {
  SeedColumn alone;
  alone.See(text, 1);
  return alone.is_typed() ||
         (HasDigit(text) && text.find_first_not_of("0123456789") == std::string_view::npos);
}

class SeedTable {
 public:
  SeedTable(const std::shared_ptr<const TempFile>& file, const Schema& declared)
      : file_(transfer::ReaderOf(file)), declared_(declared), separator_(SeparatorOf(file_)) {
    FindHeader();
    SeeRows();
    CheckHeader();
    if (declared_.empty()) CheckFirstAndLastRows();
  }

  CleanCsv Clean() {
    CleanCsv clean{
        .schema = SettleColumns(), .header_line = header_.line, .text = std::make_shared<TempFile>()};
    std::string text;
    int64_t line = 1;
    const auto write = [&](int64_t at, const std::vector<std::string>& cells) {
      text.append(std::max<int64_t>(at - line, 0), '\n');
      const std::string row = Join(cells, ",");
      text += (row.empty() ? "\"\"" : row) + '\n';
      line = std::max(line, at) + 1 + std::ranges::count(row, '\n');
      if (text.size() >= limits::kMiB) clean.text->Append(std::exchange(text, {}));
    };
    std::vector<std::string> cells;
    for (const Field& field : clean.schema) cells.push_back(Quoted(field.name));
    write(header_.line, cells);
    ForEachRow([&](const SeedRow& row) {
      for (size_t i = 0; i < cells.size(); ++i) cells[i] = CellText(row.cells[i], i, clean.schema[i].kind);
      write(row.line, cells);
    });
    clean.text->Append(text);
    return clean;
  }

 private:
  static std::string Quoted(std::string_view text) {
    return '"' + absl::StrReplaceAll(text, {{"\"", "\"\""}}) + '"';
  }

  // Rows above the header are narrower than the table, or are padded out from their first cell.
  void FindHeader() {
    const std::vector<SeedRow> rows = FirstRows(file_, separator_);
    if (rows.empty()) throw Invalid("the file is empty. It needs at least a header.");
    const size_t usual = UsualWidth(rows).cells;
    size_t width = 0;
    for (const SeedRow& row : rows)
      width = std::max(width, row.cells.size() == usual ? row.filled_width() : 0);
    const auto header = std::ranges::find_if(rows, [&](const SeedRow& row) {
      return row.cells.size() >= width && (width < 2 || row.filled_width() > 1);
    });
    header_ = header == rows.end() ? rows[0] : *header;
    if (header_.line != rows[0].line) title_ = rows[0];
    if (!header_.fault.empty()) throw AtRow(header_, header_.fault);
    // A separator at the end of each line makes no column.
    header_.cells.resize(std::max({header_.filled_width(), width, size_t{1}}));
    columns_.resize(header_.cells.size());
    const auto is_padded = [](const SeedCell& cell) { return !cell.quoted && cell.value() != cell.text; };
    header_is_padded_ = std::ranges::any_of(header_.cells, is_padded);
    always_padded_.assign(columns_.size(), true);
  }

  void ForEachRow(const std::function<void(const SeedRow&)>& visit) const {
    for (SeedRows rows(file_, separator_); const std::optional<SeedRow> row = rows.Next();) {
      if (row->line <= header_.line) continue;
      if (!row->fault.empty()) throw AtRow(*row, row->fault);
      if (row->filled_width() == 0 && columns_.size() > 1) continue;
      if (row->cells.size() < columns_.size() || row->filled_width() > columns_.size()) {
        throw AtRow(*row, fmt::format("the row has {} cells, but the header on line {} has {}. Put quotes "
                                      "around a value that holds {:?}, and remove any row that is no data",
                                      row->cells.size(), header_.line, columns_.size(), separator_));
      }
      visit(*row);
    }
  }

  // The columns do not see the first row yet, as it may be a second header.
  void SeeRows() {
    ForEachRow([this](const SeedRow& row) {
      const auto same = [](const SeedCell& a, const SeedCell& b) {
        return EqualsIgnoreCase(a.value(), b.value());
      };
      if (std::equal(header_.cells.begin(), header_.cells.end(), row.cells.begin(), same)) {
        throw AtRow(
            row,
            fmt::format(
                "the row repeats the header on line {}. Remove it or, if the file has no header, add one",
                header_.line));
      }
      for (size_t i = 0; i < columns_.size(); ++i) {
        const SeedCell& cell = row.cells[i];
        if (!cell.quoted && !cell.text.empty() && !cell.text.starts_with(' ')) always_padded_[i] = false;
        if (first_) columns_[i].See(TrimSpace(cell.text), row.line);
      }
      (first_ ? last_ : first_) = row;
    });
    below_first_ = columns_;
    for (size_t i = 0; first_ && i < columns_.size(); ++i)
      columns_[i].See(TrimSpace(first_->cells[i].text), first_->line);
  }

  void CheckHeader() const {
    bool proven = false;
    std::optional<std::string_view> value;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::string_view name = TrimSpace(header_.cells[i].text);
      const bool is_declared = FindField(declared_, name).has_value();
      proven =
          proven || is_declared || (columns_[i].is_typed() && !columns_[i].Takes(name) && !IsValue(name));
      if (!value && !is_declared && IsValue(name)) value = name;
    }
    if (proven) return;
    if (value) throw NoHeader(header_, fmt::format("'{}' is a value, not a name", transfer::Excerpt(*value)));
    if (!declared_.empty()) throw NoHeader(header_, "no cell names a column of the table");
    if (!title_ || header_.follows_empty_row) return;
    throw AtRow(*title_,
                fmt::format("this may be a title, or a header with fewer cells than line {}. Remove a title, "
                            "or put an empty line below it; put quotes around values that hold {:?}",
                            header_.line, separator_));
  }

  // Either would load as a row, and turn every column into text.
  void CheckFirstAndLastRows() const {
    constexpr std::string_view kCure = "Remove it or, if it is data, declare the table in an earlier seed";
    if (!last_) return;
    bool has_word_above_values = false;
    bool has_value = false;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::string_view text = TrimSpace(first_->cells[i].text);
      has_word_above_values =
          has_word_above_values || (below_first_[i].is_typed() && !below_first_[i].Takes(text));
      has_value = has_value || HasDigit(text) || IsValue(text);
    }
    if (has_word_above_values && !has_value)
      throw AtRow(*first_, fmt::format("the row looks like a second header. {}", kCure));
    const auto label =
        std::ranges::find_if(last_->cells, [](const SeedCell& cell) { return !cell.value().empty(); });
    for (const char* word : {"total", "totals", "total:", "grand total"}) {
      if (columns_.size() > 1 && label != last_->cells.end() && EqualsIgnoreCase(label->value(), word))
        throw AtRow(*last_, fmt::format("the row looks like totals. {}", kCure));
    }
  }

  std::vector<std::string> Names() const {
    std::vector<transfer::CsvField> cells;
    for (const SeedCell& cell : header_.cells) {
      try {
        transfer::HeaderNames({cells.emplace_back(cell.text, cell.quoted)}, transfer::CharacterMap::kStrict);
      } catch (const Error&) {
        throw AtRow(
            header_,
            fmt::format("'{}' cannot be a column's name. Change it or, if the file has no header, add one",
                        transfer::Excerpt(cell.value())));
      }
    }
    return transfer::HeaderNames(cells, transfer::CharacterMap::kStrict);
  }

  Schema SettleColumns() {
    const SeedColumn::Hints hints{
        .commas_separate = separator_ == ',',
        .decimal_comma =
            separator_ != ',' && std::ranges::any_of(columns_, &SeedColumn::needs_decimal_comma)};
    Schema schema;
    for (std::string& name : Names()) {
      const std::optional<size_t> place = FindField(declared_, name);
      if (!place && !declared_.empty())
        throw AtRow(header_, fmt::format("the table has no column '{}'", name));
      const TypeKind kind = columns_[schema.size()].Settle(
          name, place ? std::optional(declared_[*place].kind) : std::nullopt, hints);
      if (name.empty()) name = transfer::GenericColumnName(kind, schema.size());
      schema.push_back({.name = std::move(name), .kind = kind});
    }
    return schema;
  }

  std::string CellText(const SeedCell& cell, size_t column, TypeKind kind) const {
    if (kind != TypeKind::kString) {
      const std::string text = columns_[column].Respell(TrimSpace(cell.text));
      return text.empty() ? "" : Quoted(text);
    }
    // Spaces are padding where the file is laid out with them, and otherwise belong to the value.
    const std::string_view text = header_is_padded_ || always_padded_[column] ? cell.value() : cell.text;
    return text.empty() && !cell.quoted ? "" : Quoted(text);
  }

  const std::shared_ptr<transfer::ObjectReader> file_;
  const Schema& declared_;
  const char separator_;
  std::optional<SeedRow> title_;
  SeedRow header_;
  std::optional<SeedRow> first_;
  std::optional<SeedRow> last_;  // if there are two rows or more
  std::vector<SeedColumn> columns_;
  std::vector<SeedColumn> below_first_;
  bool header_is_padded_ = false;
  std::vector<bool> always_padded_;
};

}  // namespace

CleanCsv CleanSeedCsv(const std::shared_ptr<const TempFile>& file, const Schema& declared) {
  return SeedTable(file, declared).Clean();
}

}  // namespace nq::cli
