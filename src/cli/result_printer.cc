#include "cli/result_printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/json_fields.h"
#include "base/terminal_text.h"
#include "base/text.h"
#include "cli/client/terminal.h"
#include "types/text_form.h"

namespace nq::cli {
namespace {

Json Record(const Schema& schema, const Json& row);

Json Element(const Field& field, const Json& value) {
  if (value.is_null()) return value;
  if (field.kind == TypeKind::kStruct) return Record(field.fields, value);
  const std::string text = value;
  if (field.kind == TypeKind::kTimestamp) return Spell(WriteTimestampUtc, ParseInt64(text).value_or(0));
  const bool bare = field.kind == TypeKind::kInt64 || field.kind == TypeKind::kFloat64 ||
                    field.kind == TypeKind::kBool || field.kind == TypeKind::kJson;
  return bare && Json::accept(text) ? Json::parse(text) : value;
}

Json Record(const Schema& schema, const Json& row) {
  Json record = Json::object();
  for (size_t i = 0; i < schema.size(); ++i) {
    const Json& value = row.at("f").at(i).at("v");
    Json& cell = record[schema[i].name] =
        schema[i].mode == Mode::kRepeated ? Json::array() : Element(schema[i], value);
    if (schema[i].mode != Mode::kRepeated) continue;
    for (const Json& item : value) cell.push_back(Element(schema[i], item.at("v")));
  }
  return record;
}

std::string CsvCell(const std::string& text) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return '"' + Join(Split(text, '"'), "\"\"") + '"';
}

bool IsNumber(const Field& field) {
  return field.mode != Mode::kRepeated &&
         (field.kind == TypeKind::kInt64 || field.kind == TypeKind::kFloat64 ||
          field.kind == TypeKind::kNumeric || field.kind == TypeKind::kBigNumeric);
}

}  // namespace

ResultPrinter::ResultPrinter(std::string format, Schema schema)
    : format_(std::move(format)), schema_(std::move(schema)) {
  if (format_ == "json") return;
  std::vector<std::string> names;
  for (const Field& field : schema_)
    names.push_back(format_ == "csv" ? CsvCell(field.name) : EscapeControls(field.name));
  AddLine(std::move(names));
}

void ResultPrinter::Add(const Json& row) {
  const Json record = Record(schema_, row);
  if (format_ == "json") return fmt::print("{}\n", Dump(record));
  std::vector<std::string> cells;
  for (const Json& value : record) {
    const std::string text = value.is_string() ? value.get<std::string>() : Dump(value);
    if (value.is_null()) {
      cells.emplace_back(format_ == "csv" ? "" : "NULL");
    } else {
      cells.push_back(format_ == "csv" ? CsvCell(text) : EscapeControls(text));
    }
  }
  AddLine(std::move(cells));
}

void ResultPrinter::AddLine(std::vector<std::string> cells) {
  if (format_ == "csv") return fmt::print("{}\n", Join(cells, ","));
  table_.push_back(std::move(cells));
}

void ResultPrinter::Finish() const {
  if (format_ != "table") return;
  std::vector<size_t> widths(schema_.size());
  for (const auto& line : table_) {
    for (size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], DisplayWidth(line[i]));
  }
  std::string rule = "+";
  for (const size_t width : widths) rule += std::string(width + 2, '-') + "+";
  fmt::print("{}\n", rule);
  for (const auto& line : table_) {
    for (size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - DisplayWidth(line[i]), ' ');
      fmt::print("| {} ", IsNumber(schema_[i]) ? padding + line[i] : line[i] + padding);
    }
    fmt::print("|\n");
    if (&line == &table_.front() || &line == &table_.back()) fmt::print("{}\n", rule);
  }
}

}  // namespace nq::cli
