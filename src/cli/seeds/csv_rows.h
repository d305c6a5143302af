#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "formats/bytes/text_blocks.h"
#include "stores/object.h"

namespace nq::cli {

struct SeedCell {
  // What the cell holds, without the spaces around it unless they are within quotes.
  std::string_view value() const;

  std::string text;
  bool quoted = false;
};

struct SeedRow {
  // The number of cells up to the last that holds anything.
  size_t filled_width() const;
  // "line 3: <problem>."
  Error Fault(std::string_view problem) const;

  int64_t line = 0;
  bool follows_empty_row = false;
  std::vector<SeedCell> cells;
  std::string fault;  // why the line could not be cut into cells, if so
};

// The rows of a CSV file as people type it, without the empty ones and a first line of "sep=;".
class SeedRows {
 public:
  SeedRows(const std::shared_ptr<stores::ObjectReader>& file, char separator);

  // Throws Invalid for text that is not in the file's encoding.
  std::optional<SeedRow> Next();

 private:
  const char separator_;
  formats::TextBlockReader reader_;
  std::optional<formats::TextBlock> block_;
  size_t next_ = 0;
};

// The most common number of cells among rows that have no fault, and how many have it.
struct UsualWidth {
  explicit UsualWidth(const std::vector<SeedRow>& rows);
  size_t cells = 0;
  size_t rows = 0;
};

std::vector<SeedRow> FirstRows(const std::shared_ptr<stores::ObjectReader>& file, char separator);

// Whether the file's first line is this name, with nothing beside it.
bool HasOnlyColumn(const std::shared_ptr<stores::ObjectReader>& file, const std::string& name);
// For such a file, whose lines are not to be cut.
inline constexpr char kNoSeparator = '\x1F';

// The one that a "sep=" line names, or else the one that cuts the first rows most evenly. Throws Invalid if
// two do so equally well.
char SeparatorOf(const std::shared_ptr<stores::ObjectReader>& file);

}  // namespace nq::cli
