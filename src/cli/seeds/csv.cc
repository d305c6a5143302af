#include "cli/seeds/csv.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/seeds/column.h"
#include "cli/seeds/csv_rows.h"
#include "cli/seeds/stray_rows.h"
#include "cli/seeds/value_check.h"
#include "formats/bytes/text_stream.h"
#include "formats/csv/csv_detect.h"

namespace nq::cli {
namespace {

class SeedTable {
 public:
  SeedTable(const std::shared_ptr<const TempFile>& file, const Schema& declared)
      : file_(stores::ReaderOf(file)),
        declared_(declared),
        separator_(declared.size() == 1 && HasOnlyColumn(file_, declared[0].name) ? kNoSeparator
                                                                                  : SeparatorOf(file_)) {
    FindHeader();
    SeeRows();
    CheckHeader();
  }

  CleanCsv Clean() {
    CleanCsv clean{.schema = SettleColumns(), .text = std::make_shared<TempFile>()};
    std::vector<std::string> cells;
    std::deque<ValueCheck> checks;
    for (const Field& field : clean.schema) {
      cells.push_back(Quoted(field.name));
      if (!declared_.empty()) checks.emplace_back(field);
    }
    std::string text = Join(cells, ",") + '\n';
    ForEachRow([&](const SeedRow& row) {
      for (size_t i = 0; i < cells.size(); ++i) {
        const Field& field = clean.schema[i];
        const std::optional<std::string> value = ValueOf(row.cells[i], i, field.kind);
        try {
          if (!value && field.mode == Mode::kRequired)
            throw Invalid(fmt::format("the required column {} has no value", field.name));
          if (value && !checks.empty()) checks[i].Check(*value, row.cells[i].value());
        } catch (const Error& error) {
          throw row.Fault(error.message);
        }
        cells[i] = value ? Quoted(*value) : "";
      }
      text += Join(cells, ",") + '\n';
      if (text.size() >= limits::kMiB) clean.text->Append(std::exchange(text, {}));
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
    if (!header_.fault.empty()) throw header_.Fault(header_.fault);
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
      if (!row->fault.empty()) throw row->Fault(row->fault);
      if (row->filled_width() == 0 && columns_.size() > 1) continue;
      if (row->cells.size() < columns_.size() || row->filled_width() > columns_.size()) {
        throw row->Fault(
            fmt::format("the row has {} cells, but the header on line {} has {}. Put quotes "
                        "around a value that holds {:?}, and remove any row that is no data",
                        row->cells.size(), header_.line, columns_.size(), separator_));
      }
      visit(*row);
    }
  }

  void SeeRows() {
    StrayRows strays(columns_.size());
    ForEachRow([&](const SeedRow& row) {
      const auto same = [](const SeedCell& a, const SeedCell& b) {
        return EqualsIgnoreCase(a.value(), b.value());
      };
      if (std::equal(header_.cells.begin(), header_.cells.end(), row.cells.begin(), same)) {
        throw row.Fault(fmt::format(
            "the row repeats the header on line {}. Remove it or, if the file has no header, add one",
            header_.line));
      }
      if (declared_.empty()) strays.See(row);
      for (size_t i = 0; i < columns_.size(); ++i) {
        const SeedCell& cell = row.cells[i];
        if (!cell.quoted && !cell.text.empty() && !cell.text.starts_with(' ')) always_padded_[i] = false;
        columns_[i].See(TrimSpace(cell.text), row.line);
      }
      if (!first_) {
        first_ = row;
      } else if (!row.follows_empty_row) {
        rows_touch_ = true;
      }
    });
    strays.Finish();
  }

  void CheckHeader() const {
    bool proven = false;
    std::optional<std::string> value;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::string_view name = TrimSpace(header_.cells[i].text);
      const bool is_declared = FindField(declared_, name).has_value();
      proven =
          proven || is_declared || (columns_[i].is_typed() && !columns_[i].Takes(name) && !IsValue(name));
      if (!value && !is_declared && IsValue(name)) value = formats::Excerpt(name);
    }
    if (proven) return;
    if (title_ && !header_.follows_empty_row) {
      throw title_->Fault(
          fmt::format("this may be a title, or a header with fewer cells than line {}. Remove a title, "
                      "or put an empty line below it; put quotes around values that hold {:?}",
                      header_.line, separator_));
    }
    constexpr std::string_view kCure = "Put the columns' names on its first line";
    if (!declared_.empty())
      throw header_.Fault(
          fmt::format("the file has no header: no cell names a column of the table. {}", kCure));
    if (value) {
      throw header_.Fault(
          fmt::format("the file has no header: '{}' is a value. {} or, if these are the names, declare the "
                      "table in an earlier seed",
                      *value, kCure));
    }
    if (first_ && first_->follows_empty_row && rows_touch_) {
      throw header_.Fault(fmt::format(
          "this may be a title above a header on line {}. Remove a title, or the empty row below a header",
          first_->line));
    }
  }

  std::vector<std::string> Names() const {
    std::vector<formats::CsvField> cells;
    for (const SeedCell& cell : header_.cells) {
      try {
        formats::HeaderNames({cells.emplace_back(cell.text, cell.quoted)}, formats::CharacterMap::kStrict);
      } catch (const Error&) {
        throw header_.Fault(
            fmt::format("'{}' cannot be a column's name. Change it or, if the file has no header, add one",
                        formats::Excerpt(cell.value())));
      }
    }
    return formats::HeaderNames(cells, formats::CharacterMap::kStrict);
  }

  Schema SettleColumns() {
    const SeedColumn::Hints hints{
        .separator = separator_,
        .decimal_comma = separator_ != ',' && std::ranges::any_of(columns_, &SeedColumn::needs_decimal_comma),
        .decimal_point = std::ranges::any_of(columns_, &SeedColumn::needs_decimal_point)};
    Schema schema;
    for (std::string& name : Names()) {
      const std::optional<size_t> place = FindField(declared_, name);
      if (!place && !declared_.empty())
        throw header_.Fault(fmt::format("the table has no column '{}'", name));
      const TypeKind kind = columns_[schema.size()].Settle(
          name, place ? std::optional(declared_[*place].kind) : std::nullopt, hints);
      if (name.empty()) name = formats::GenericColumnName(kind, schema.size());
      schema.push_back(place ? declared_[*place] : Field{.name = name, .kind = kind});
      if (schema.back().kind == TypeKind::kStruct || schema.back().mode == Mode::kRepeated)
        throw header_.Fault(fmt::format("CSV cannot hold the nested or repeated column {}. Use JSON lines",
                                        schema.back().name));
    }
    return schema;
  }

  // Nothing for NULL.
  std::optional<std::string> ValueOf(const SeedCell& cell, size_t column, TypeKind kind) const {
    // Spaces are padding where the file is laid out with them, and otherwise belong to a text.
    std::string text =
        kind != TypeKind::kString
            ? columns_[column].Respell(TrimSpace(cell.text))
            : std::string(header_is_padded_ || always_padded_[column] ? cell.value() : cell.text);
    if (text.empty() && !(cell.quoted && kind == TypeKind::kString)) return std::nullopt;
    return text;
  }

  const std::shared_ptr<stores::ObjectReader> file_;
  const Schema& declared_;
  const char separator_;
  std::optional<SeedRow> title_;
  SeedRow header_;
  std::optional<SeedRow> first_;
  bool rows_touch_ = false;  // as they do not if an empty row follows every line
  std::vector<SeedColumn> columns_;
  bool header_is_padded_ = false;
  std::vector<bool> always_padded_;
};

}  // namespace

CleanCsv CleanSeedCsv(const std::shared_ptr<const TempFile>& file, const Schema& declared) {
  return SeedTable(file, declared).Clean();
}

}  // namespace nq::cli
