#pragma once

#include <yaml-cpp/yaml.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json_bag.h"
#include "cli/testing/comparison.h"
#include "cli/testing/rows.h"
#include "types/schema.h"

// A file of tests, as docs/testing.md describes it.
namespace nq::cli {

// Rows that are listed, or those of a query.
struct RowSource {
  WrittenRows listed;
  std::string query;
};

// The rows that a table has when a test starts.
struct Given {
  int line = 0;
  std::string table;  // as SQL would name it
  Schema columns;     // empty for those that the seeds give it
  RowSource rows;
};

// Where an answer stands in the file, so that another can take its place.
struct AnswerPlace {
  size_t key = 0;  // byte offsets
  size_t value = 0;
  size_t column = 0;     // of the key
  bool in_flow = false;  // within braces
};

struct Expected {
  enum class Of { kResult, kTable, kFiles };

  int line = 0;
  Of subject = Of::kResult;
  std::string name;  // of the table, or the URI of the files
  RowSource rows;
  std::optional<std::string> text;  // of the files, in place of rows
  Comparison how;
  std::optional<AnswerPlace> place;  // unless it is in another format, or an alias shares it
};

struct TestCase {
  int line = 0;
  std::string name;
  // One of these three is set.
  std::string file;  // relative to the folder of the test's own
  std::string sql;
  std::string model;

  std::vector<Given> given;
  JsonBag options;  // of the query job
  std::optional<int64_t> now_micros;
  std::string caller;                // an address
  std::optional<std::string> error;  // a part of its message
  std::vector<Expected> expected;
};

// Limit: a file of tests
inline constexpr size_t kMostTestFileBytes = size_t{16} << 20;

// Throws Invalid, with a message that starts "line 3: ".
std::vector<TestCase> ParseTests(const std::string& text);

// The keys `ordered`, `partial` and `tolerance` of a mapping. Throws Invalid.
Comparison ComparisonIn(const YAML::Node& mapping);

}  // namespace nq::cli
