#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <vector>

#include "jobs/job.h"
#include "types/schema.h"
#include "types/value.h"
#include "warehouse/services.h"

// Rows as tests write them, in YAML's mappings, and as values.
namespace nq::cli {

// Limit: rows that are given to a table, or compared
inline constexpr size_t kMostTestRows = 10'000;

using Row = std::vector<Value>;

struct TypedRows {
  Schema schema;
  std::vector<Row> rows;
};

// Rows before they have types.
struct WrittenRows {
  std::vector<YAML::Node> rows;
  bool have_lines = true;  // false if they were not read as YAML from the test's file
};

// A header of names, and then rows, in which an empty cell is NULL. Throws Invalid.
WrittenRows RowsOfCsv(const std::string& text);
WrittenRows AsWritten(const TypedRows& typed);

// What a row leaves out is NULL. Throws Invalid for an unknown column, or a value that is not of its type.
TypedRows WithTypes(const WrittenRows& written, const Schema& schema);
// Leaves out the columns that none of the written rows names.
TypedRows WithNamedColumns(const TypedRows& all, const WrittenRows& written);

// The rows of a query that has succeeded. Throws Invalid if it has no result, or too large a one.
TypedRows ResultOf(const jobs::Job& job, warehouse::Services& services);

// YAML on one line, which WithTypes reads back exactly.
std::string CellText(const Value& value);
std::string RowText(const Schema& schema, const Row& row);
// A string, in quotes unless it is a plain word or phrase.
std::string StringText(const std::string& text);

}  // namespace nq::cli
