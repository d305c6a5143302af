#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/notices.h"
#include "base/text.h"
#include "formats/bytes/text_blocks.h"
#include "formats/csv/csv_detect.h"
#include "formats/format.h"

namespace nq::formats {
namespace {

// Which field of a file's rows each column takes.
struct ColumnMap {
  std::vector<std::optional<size_t>> positions;
  size_t width = 0;  // fields in a row
};

// What all of a job's blocks share.
struct CsvJob {
  const ReadOptions& options;
  const CellParser parser;
  const CsvLayout layout;
  const CsvSplitter splitter;
  mutable std::atomic_flag reported_encoding;
};

// Turns one block of records into one batch.
class BlockParser {
 public:
  BlockParser(const CsvJob& job, const ColumnMap& map, const TextBlock& text, engine::Batch& batch)
      : job_(job),
        csv_(job.layout.options),
        columns_(job.layout.columns),
        map_(map),
        text_(text),
        is_utf8_(IsValidUtf8(text.text())),
        has_nul_(!csv_.preserve_control_characters && text.text().find('\0') != std::string_view::npos) {
    for (size_t i = 0; i < columns_.size(); ++i) writers_.push_back(batch.writer(i));
    batch.Keep(text.bytes);
    if (!is_utf8_ && !job.reported_encoding.test_and_set()) {
      Notify("The CSV file is not UTF-8, so some characters load as U+FFFD, as in BigQuery. Set encoding.");
    }
  }

  // Returns the number of rows.
  size_t Parse(std::vector<std::string>& bad_rows) {
    size_t row = 0;
    for (const TextBlock::Record& record : text_.records) {
      // In a table of one column, an empty line is how a NULL is written.
      if (record.begin == record.end && map_.width > 1) continue;
      record_ = &record;
      if (ParseRow(row)) {
        ++row;
        continue;
      }
      bad_rows.push_back(std::move(fault_));
      if (static_cast<int64_t>(bad_rows.size()) > job_.options.max_bad_records) break;
    }
    return row;
  }

 private:
  bool ParseRow(size_t row) {
    if (has_nul_ && text_.text(*record_).find('\0') != std::string_view::npos) {
      return Refuse(
          "Bad character (ASCII 0) encountered.", "",
          " If the file is UTF-16, set encoding; to keep the character, set preserveAsciiControlCharacters.");
    }
    const CsvFault fault =
        job_.splitter.Split(&text_.bytes[record_->begin], &text_.bytes[record_->end], fields_);
    if (fault != CsvFault::kNone) return RefuseQuoting(fault);
    if (fields_.size() != map_.width && !CheckWidth()) return false;
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (!ParseCell(column, row)) return false;
    }
    return true;
  }

  bool ParseCell(size_t column, size_t row) {
    const Field& field = columns_[column];
    engine::VectorWriter& out = writers_[column];
    const std::optional<size_t> position = map_.positions[column];
    const bool present = position && *position < fields_.size();
    if (!present || IsNull(field, fields_[*position])) {
      out.SetNull(row);
      return field.mode != Mode::kRequired || Refuse("Required column value is missing", Place(column), "");
    }
    const std::string_view text = fields_[*position].text;
    if (!is_utf8_) return job_.parser.Parse(field, RepairUtf8(text), out, row) || RefuseValue(column, text);
    if (field.kind == TypeKind::kString && !field.max_length) {
      out.SetBorrowed(row, text);
      return true;
    }
    return job_.parser.Parse(field, text, out, row) || RefuseValue(column, text);
  }

  bool IsNull(const Field& field, const CsvField& cell) const {
    if (cell.quoted && (field.kind == TypeKind::kString || field.kind == TypeKind::kBytes)) return false;
    for (const std::string& marker : csv_.null_markers) {
      if (cell.text == marker) return true;
    }
    return false;
  }

  bool CheckWidth() {
    if (fields_.size() > map_.width) {
      return job_.options.ignore_unknown_values ||
             Refuse(fmt::format("Too many values in line. Found {} column(s) when expecting {}.",
                                fields_.size(), map_.width),
                    "", DelimiterAdvice(" To drop the extra values, set ignoreUnknownValues."));
    }
    return csv_.allow_jagged_rows ||
           Refuse(fmt::format("CSV table references column position {}, but line contains only {} columns.",
                              map_.width - 1, fields_.size()),
                  "",
                  DelimiterAdvice(
                      NearTop() ? " To pass over a title, set skipLeadingRows; to read missing columns as "
                                  "NULL, set allowJaggedRows."
                                : " To read missing columns as NULL, set allowJaggedRows."));
  }

  bool NearTop() const { return record_->line <= *csv_.skip_leading_rows + 5; }

  std::string DelimiterAdvice(std::string_view otherwise) const {
    const std::string_view line = text_.text(*record_);
    for (const char* other : {";", "\t", "|", ","}) {
      const auto fields = static_cast<size_t>(std::count(line.begin(), line.end(), *other)) + 1;
      if (other != csv_.delimiter && fields >= std::max<size_t>(map_.width, 2)) {
        return fmt::format(" If the fields are separated by {:?}, set fieldDelimiter.",
                           std::string_view(other));
      }
    }
    return std::string(otherwise);
  }

  bool RefuseQuoting(CsvFault fault) {
    const std::string place = fmt::format(" column_index: {}", fields_.size());
    if (fault == CsvFault::kMissingCloseQuote) {
      return Refuse(
          fmt::format("Missing close quote character ({}).", *csv_.quote), place,
          csv_.allow_quoted_newlines ? "" : " If a value holds a line break, set allowQuotedNewlines.");
    }
    return Refuse(
        fmt::format("Data between close quote character ({}) and field separator.", *csv_.quote), place,
        DelimiterAdvice(" A quote within a value must be doubled; to turn quoting off, set quote to ''."));
  }

  bool RefuseValue(size_t column, std::string_view text) {
    const Field& field = columns_[column];
    const bool is_header = NearTop() && (record_->line == 1 || EqualsIgnoreCase(TrimSpace(text), field.name));
    std::string advice = job_.parser.Advice(field, text);
    if (is_header) advice += " If this line is a header, set skipLeadingRows.";
    return Refuse(job_.parser.Complaint(field, text),
                  fmt::format("{} value: \"{}\"", Place(column), Excerpt(text)), advice);
  }

  std::string Place(size_t column) const {
    const Field& field = columns_[column];
    return fmt::format(" column_index: {} column_name: \"{}\" column_type: {}",
                       map_.positions[column].value_or(column), field.name,
                       field.kind == TypeKind::kFloat64 ? "DOUBLE" : KindName(field.kind));
  }

  bool Refuse(std::string_view cause, std::string_view place, std::string_view advice) {
    fault_ = fmt::format("{}; line_number: {} byte_offset_to_start_of_line: {}{}{}", cause, record_->line,
                         text_.offset + record_->begin, place, advice);
    return false;
  }

  const CsvJob& job_;
  const CsvOptions& csv_;
  const Schema& columns_;
  const ColumnMap& map_;
  const TextBlock& text_;
  const bool is_utf8_;
  const bool has_nul_;
  std::vector<engine::VectorWriter> writers_;
  std::vector<CsvField> fields_;
  const TextBlock::Record* record_ = nullptr;
  std::string fault_;
};

ColumnMap MapByPosition(const Schema& columns) {
  ColumnMap map{.width = columns.size()};
  for (size_t i = 0; i < columns.size(); ++i) map.positions.emplace_back(i);
  return map;
}

ColumnMap MapByName(const CsvJob& job, const TextBlock& block) {
  const Schema& columns = job.layout.columns;
  const TextBlock::Record& record = block.records.back();
  std::vector<CsvField> header;
  if (job.splitter.Split(&block.bytes[record.begin], &block.bytes[record.end], header) != CsvFault::kNone) {
    throw Invalid(fmt::format("The header on line {} has a misplaced quote.", record.line));
  }
  const std::vector<std::string> names = HeaderNames(header, job.options.character_map);
  ColumnMap map{std::vector<std::optional<size_t>>(columns.size()), names.size()};
  for (size_t position = 0; position < names.size(); ++position) {
    const std::string& name = names[position];
    const bool in_place = position < columns.size() &&
                          (name.empty() ? !map.positions[position] : name == columns[position].name);
    if (const std::optional<size_t> column = in_place ? position : FindField(columns, name)) {
      map.positions[*column] = position;
    } else if (!job.options.ignore_unknown_values) {
      throw Invalid(
          fmt::format("The header on line {} names '{}', which is no column of the schema. To drop it, set "
                      "ignoreUnknownValues; "
                      "to go by position, set sourceColumnMatch to POSITION.",
                      record.line, Excerpt(name)));
    }
  }
  if (std::all_of(map.positions.begin(), map.positions.end(), std::logical_not())) {
    throw Invalid(fmt::format("The header on line {} names no column of the schema.", record.line));
  }
  return map;
}

class Csv final : public Format {
 public:
  Csv(const ReadOptions& options, const CellParser& parser, const CsvLayout& layout)
      : job_{options, parser, layout, CsvSplitter(*layout.options.delimiter, layout.options.quote)} {
    for (const Field& field : layout.columns) {
      if (field.kind == TypeKind::kStruct || field.mode == Mode::kRepeated) {
        throw Invalid(fmt::format("Cannot load CSV data with a {} field. Field: {}",
                                  field.mode == Mode::kRepeated ? "repeated" : "nested", field.name));
      }
    }
  }

  const Schema& columns() const override { return job_.layout.columns; }

  BlockCutter Open(const InputFile& file, const std::vector<Type>& types) override {
    const CsvOptions& csv = job_.layout.options;
    std::shared_ptr<stores::ObjectReader> bytes = file.open();
    compression_.Add(*bytes);
    const auto reader = std::make_shared<TextBlockReader>(
        std::move(bytes), job_.options.encoding,
        csv.allow_quoted_newlines && csv.quote ? std::optional(QuotedFields{*csv.quote, *csv.delimiter})
                                               : std::nullopt);
    const std::optional<TextBlock> skipped = SkipLeadingRows(*reader);
    const auto map = std::make_shared<const ColumnMap>(csv.column_match == ColumnMatch::kName && skipped
                                                           ? MapByName(job_, *skipped)
                                                           : MapByPosition(columns()));

    return [this, reader, map, &types]() -> BlockTask {
      std::optional<TextBlock> text = reader->Next();
      if (!text) return {};
      return [this, map, &types, text = std::move(*text)] {
        Block block;
        engine::Batch& batch = block.batches.emplace_back(types);
        batch.set_rows(BlockParser(job_, *map, text, batch).Parse(block.bad_rows));
        return block;
      };
    };
  }

 private:
  // Returns the block that ends with the last of them, if the file has that many.
  std::optional<TextBlock> SkipLeadingRows(TextBlockReader& reader) const {
    std::optional<TextBlock> block;
    for (auto left = static_cast<size_t>(*job_.layout.options.skip_leading_rows); left > 0;) {
      block = reader.Next(std::min(left, engine::Batch::kCapacity));
      if (!block) break;
      left -= block->records.size();
    }
    return block;
  }

  const CsvJob job_;
  CompressionCheck compression_;
};

std::unique_ptr<Format> CsvFormat(const InputFiles& input, const ReadOptions& options) {
  const CellParser parser(options.times, TextDialect::kCsv);
  return std::make_unique<Csv>(options, parser, DetectCsvLayout(input, options, parser));
}

const Registered<ReadableFormat> kCsvReading({SourceFormat::kCsv, CsvFormat});

}  // namespace

}  // namespace nq::formats
