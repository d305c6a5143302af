#pragma once

#include <string>
#include <vector>

#include "formats/cells/cell_parser.h"
#include "formats/csv/csv_fields.h"
#include "formats/input_files.h"

namespace nq::formats {

// How a job's CSV files are laid out.
struct CsvLayout {
  CsvOptions options;  // with the delimiter, the rows to skip and the column match all set
  Schema columns;
};

// Settles what the options leave open, from the start of one file if they ask for autodetection or have no
// schema. Logs a notice where BigQuery's guess, which we follow, is likely wrong.
CsvLayout DetectCsvLayout(const InputFiles& input, const ReadOptions& options, const CellParser& parser);

// For a column that has no name: "int64_field_0".
std::string GenericColumnName(TypeKind kind, size_t position);

// The column names that a header gives; empty for an empty cell.
std::vector<std::string> HeaderNames(const std::vector<CsvField>& header, CharacterMap map);

}  // namespace nq::formats
