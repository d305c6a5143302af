#pragma once

#include <memory>

#include "base/temp_file.h"
#include "types/schema.h"

namespace nq::cli {

// A CSV file as a load reads it: commas, UTF-8, and the header on its first line.
struct CleanCsv {
  Schema schema;
  std::shared_ptr<TempFile> text;
};

// Reads a CSV seed as its author meant it; docs/seeds.md has the rules. `declared` is the schema of its
// table, or empty to find one. Throws Invalid, with the line and the cure, where the file can be read in more
// ways than one.
CleanCsv CleanSeedCsv(const std::shared_ptr<const TempFile>& file, const Schema& declared);

}  // namespace nq::cli
