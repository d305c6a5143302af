#include "formats/csv/csv_detect.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/limits.h"
#include "base/notices.h"
#include "base/text.h"
#include "formats/bytes/text_blocks.h"
#include "formats/cells/type_guess.h"
#include "formats/format.h"

namespace nq::formats {
namespace {

using Row = std::vector<CsvField>;

// The first rows of a file, from the one that may be its header, as one delimiter cuts them.
struct Sample {
  Sample(const InputFile& file, const ReadOptions& options, std::string separator, bool quoted_newlines);
  // How well the delimiter fits: the number of rows that it cuts into the usual number of fields.
  size_t score() const { return width > 1 ? rows_of_width : 0; }

  std::string delimiter;
  std::vector<TextBlock> blocks;
  std::vector<Row> rows;               // those without faults
  bool starts_with_candidate = false;  // whether rows[0] is the row that may be the header
  bool has_quoted_newline = false;
  bool has_open_quote = false;
  size_t width = 0;  // the most common one
  size_t rows_of_width = 0;
};

Sample::Sample(const InputFile& file, const ReadOptions& options, std::string separator, bool quoted_newlines)
    : delimiter(std::move(separator)) {
  const CsvOptions& csv = options.csv;
  TextBlockReader reader(
      file.open(), options.encoding,
      quoted_newlines && csv.quote ? std::optional(QuotedFields{*csv.quote, delimiter}) : std::nullopt);
  const CsvSplitter splitter(delimiter, csv.quote);
  const int64_t candidate = std::max<int64_t>(csv.skip_leading_rows.value_or(0) - 1, 0);
  std::map<size_t, size_t> widths;
  size_t bytes = 0;
  for (int64_t index = 0; rows.size() <= limits::kAutodetectRows && bytes < limits::kValueBytes;) {
    std::optional<TextBlock> block = reader.Next(limits::kAutodetectRows + 1);
    if (!block) break;
    for (const TextBlock::Record& record : block->records) {
      if (index++ < candidate || record.begin == record.end || rows.size() > limits::kAutodetectRows)
        continue;
      const bool spans_lines = block->text(record).find_first_of("\r\n") != std::string_view::npos;
      Row row;
      const CsvFault fault = splitter.Split(&block->bytes[record.begin], &block->bytes[record.end], row);
      has_open_quote |= fault == CsvFault::kMissingCloseQuote;
      if (fault != CsvFault::kNone) continue;
      if (row.size() > limits::kColumns) {
        throw Invalid(fmt::format("Line {} has more than {} columns.", record.line, limits::kColumns));
      }
      has_quoted_newline |= spans_lines;
      starts_with_candidate |= index == candidate + 1;
      ++widths[row.size()];
      rows.push_back(std::move(row));
    }
    if (index <= candidate) continue;
    bytes += block->text().size();
    blocks.push_back(std::move(*block));
  }
  for (const auto& [fields, count] : widths) {
    if (count >= rows_of_width) std::tie(width, rows_of_width) = std::pair(fields, count);
  }
}

Sample SampleWith(const InputFile& file, const ReadOptions& options, const std::string& delimiter) {
  Sample sample(file, options, delimiter, options.csv.allow_quoted_newlines);
  if (!sample.has_open_quote || options.csv.allow_quoted_newlines) return sample;
  Sample joined(file, options, delimiter, true);
  return joined.has_quoted_newline ? std::move(joined) : std::move(sample);
}

Sample BestSample(const InputFile& file, const ReadOptions& options) {
  Sample best = SampleWith(file, options, options.csv.delimiter.value_or(","));
  if (options.csv.delimiter) return best;
  const auto fits_better = [&best](const Sample& other) {
    return other.score() > best.score() && 2 * other.score() > other.rows.size();
  };
  for (const char* delimiter : {"\t", "|"}) {
    if (Sample other = SampleWith(file, options, delimiter); fits_better(other)) best = std::move(other);
  }
  if (fits_better(SampleWith(file, options, ";"))) {
    Notify(
        "The CSV file looks separated by semicolons, which BigQuery does not detect. Set fieldDelimiter to "
        "';'.");
  }
  return best;
}

// BigQuery takes a row for a header if it is all text while the rows below it are not.
bool IsHeader(const Row& row, const std::vector<TypeGuess>& below, const CellParser& parser) {
  bool differs = false;
  for (size_t i = 0; i < row.size(); ++i) {
    if (row[i].text.empty()) continue;
    const TypeKind kind = GuessKind(row[i].text, parser);
    // Words such as "y", "no" and "inf" are names as well as values.
    if (kind != TypeKind::kString && row[i].text.find_first_of("0123456789") != std::string_view::npos)
      return false;
    if (i >= below.size() || below[i].kind() == TypeKind::kString) continue;
    TypeGuess with_row = below[i];
    with_row.See(kind);
    differs |= with_row.kind() == TypeKind::kString;
  }
  return differs;
}

void ReportDoubts(const Sample& sample, const Schema& columns, bool has_header) {
  const auto is_blank = [](const Row& row) {
    return row.size() > 1 &&
           std::all_of(row.begin(), row.end(), [](const CsvField& field) { return field.text.empty(); });
  };
  if (std::any_of(sample.rows.begin(), sample.rows.end(), is_blank)) {
    Notify("The CSV file has rows of empty fields, which load as rows of NULL, as in BigQuery.");
  }
  const bool all_text = std::all_of(columns.begin(), columns.end(),
                                    [](const Field& field) { return field.kind == TypeKind::kString; });
  if (!has_header && all_text) {
    Notify(
        "Every column of the CSV file holds text, so BigQuery finds no header in it. If it has one, give a "
        "schema "
        "and set skipLeadingRows; if a title stands above it, set skipLeadingRows to the header's line.");
  }
}

void Detect(const InputFile& file, const ReadOptions& options, const CellParser& parser, CsvLayout& layout) {
  const Sample sample = BestSample(file, options);
  CsvOptions& csv = layout.options;
  csv.delimiter = sample.delimiter;
  csv.allow_quoted_newlines |= sample.has_quoted_newline;
  if (sample.rows.empty()) return;

  std::vector<TypeGuess> guesses(sample.width);
  const auto see = [&](const Row& row) {
    if (csv.allow_jagged_rows && row.size() > guesses.size()) guesses.resize(row.size());
    for (size_t i = 0; i < std::min(row.size(), guesses.size()); ++i) {
      const std::string_view text = row[i].text;
      const bool is_null =
          text.empty() || std::count(csv.null_markers.begin(), csv.null_markers.end(), text) > 0;
      if (!is_null) guesses[i].SeeText(text, parser);
    }
  };
  std::for_each(sample.rows.begin() + (sample.starts_with_candidate ? 1 : 0), sample.rows.end(), see);
  const bool has_header =
      sample.starts_with_candidate && csv.skip_leading_rows != 0 &&
      (csv.column_match == ColumnMatch::kName || IsHeader(sample.rows[0], guesses, parser));
  if (has_header && !csv.skip_leading_rows) csv.skip_leading_rows = 1;
  if (!layout.columns.empty()) return;

  if (sample.starts_with_candidate && csv.skip_leading_rows.value_or(0) == 0) see(sample.rows[0]);
  std::vector<std::string> names;
  if (has_header) names = HeaderNames(sample.rows[0], options.character_map);
  if (has_header && !csv.column_match) csv.column_match = ColumnMatch::kName;
  guesses.resize(std::max(guesses.size(), names.size()));
  names.resize(guesses.size());
  for (size_t i = 0; i < guesses.size(); ++i) {
    const TypeKind kind = guesses[i].kind();
    layout.columns.push_back(
        {.name = names[i].empty() ? GenericColumnName(kind, i) : names[i], .kind = kind});
    guesses[i].Report(layout.columns.back().name);
  }
  ReportDoubts(sample, layout.columns, has_header);
}

}  // namespace

std::string GenericColumnName(TypeKind kind, size_t position) {
  return fmt::format("{}_field_{}", kind == TypeKind::kFloat64 ? "double" : AsciiLower(KindName(kind)),
                     position);
}

std::vector<std::string> HeaderNames(const std::vector<CsvField>& header, CharacterMap map) {
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  for (const CsvField& cell : header) {
    std::string name = MapColumnName(TrimSpace(cell.text), map);
    if (const int earlier = uses[AsciiLower(name)]++; earlier > 0 && !name.empty())
      name += fmt::format("_{}", earlier);
    names.push_back(std::move(name));
  }
  return names;
}

CsvLayout DetectCsvLayout(const InputFiles& input, const ReadOptions& options, const CellParser& parser) {
  CsvLayout layout{options.csv, options.schema};
  if (options.autodetect || options.schema.empty()) {
    // A file of at most a header shows no types, so the largest is the safest to sample.
    const auto file =
        std::max_element(input.files.begin(), input.files.end(),
                         [](const InputFile& a, const InputFile& b) { return a.size < b.size; });
    if (file != input.files.end()) InFile(*file, [&] { Detect(*file, options, parser, layout); });
    if (layout.columns.empty())
      throw Invalid("Schema has no fields: the CSV file has no row to detect them from");
  }
  CsvOptions& csv = layout.options;
  csv.delimiter = csv.delimiter.value_or(",");
  csv.skip_leading_rows = csv.skip_leading_rows.value_or(0);
  csv.column_match = csv.column_match.value_or(ColumnMatch::kPosition);
  if (csv.column_match == ColumnMatch::kName && csv.skip_leading_rows == 0) {
    throw Invalid("sourceColumnMatch NAME needs a header: set skipLeadingRows to its line");
  }
  return layout;
}

}  // namespace nq::formats
